"""Portuguese words that do not exist without their accents.

A word belongs here only if its bare spelling is no word at all. That rules out every noun or
adjective that is also a verb: número, página, válido, inválido, público, análise, título, último.
"""

import re
import unicodedata

# Nouns may name a field or a column. The other words never do.
_NOUNS = """usuário usuária código endereço serviço preço relatório formulário horário calendário
comentário funcionário diretório repositório histórico período método conteúdo saída parâmetro
critério domínio município ocorrência transferência preferência frequência existência segurança
licença mudança cobrança diferença presença espaço cabeçalho orçamento lançamento índice saúde"""
_IRREGULAR_NOUNS = """mês responsável responsáveis variável variáveis nível níveis imóvel botão
botões cartão cartões versão versões sessão sessões permissão permissões conexão conexões exclusão
inclusão conclusão revisão emissão impressão transmissão extensão conversão expressão decisão
previsão comissão questão questões sugestão sugestões gestão razão região regiões reunião órgão ação
ações seção seções opção opções lição lições"""
_ADJECTIVES = """obrigatório obrigatória necessário necessária temporário temporária próximo próxima
máximo máxima mínimo mínima único única próprio própria automático automática básico básica numérico
numérica eletrônico eletrônica técnico técnica jurídico jurídica físico física rápido rápida
concluído concluída excluído excluída incluído incluída"""
_OTHERS = """não você vocês são estão então também já após através alguém ninguém será serão estará
poderá poderão haverá terá três atrás parabéns possível possíveis impossível disponível disponíveis
indisponível indisponíveis compatível incompatível visível útil úteis fácil difícil móvel padrão
padrões"""

_ENDING = re.compile(r"(?P<stem>[a-z]{2,}[aeinpu])c(?P<ending>ao|oes)")
_ENDINGS = {"ao": "ção", "oes": "ções"}
# After one of these comes a name from the code, which is rightly written bare.
_NAMING = "campo coluna tabela parametro parâmetro variavel variável chave atributo propriedade"


def _bare(word: str) -> str:
    return unicodedata.normalize("NFD", word).encode("ascii", "ignore").decode()


def _with_plurals(words: str) -> list[str]:
    return [word + ending for word in words.split() for ending in ("", "s")]


_NEVER_NAMES = [*_with_plurals(_ADJECTIVES), *_OTHERS.split()]
WORDS = [*_with_plurals(_NOUNS), *_IRREGULAR_NOUNS.split(), *_NEVER_NAMES]
_ACCENTED = {_bare(word): word for word in WORDS}


def accented(word: str) -> str | None:
    """The right spelling of a lower-case word, if it lacks an accent."""
    if found := _ENDING.fullmatch(word):
        return found["stem"] + _ENDINGS[found["ending"]]
    return _ACCENTED.get(word)


def may_be_a_name(word: str, previous: str) -> bool:
    """As `descricao` is in "o campo descricao", and `obrigatorio` is not in "campo obrigatorio"."""
    is_introduced = previous.lower().removesuffix("s") in _NAMING.split()
    return is_introduced and accented(word.lower()) not in _NEVER_NAMES
