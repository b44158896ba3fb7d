"""Portuguese words that do not exist without their accents.

A word belongs here only if its bare spelling is no word at all. That rules out every noun or
adjective that is also a verb: número, página, válido, inválido, público, análise, título, último.
"""

import re
import unicodedata

_INVARIABLE = """não você vocês são estão então também já após além através alguém ninguém será
serão estará poderá poderão deverá haverá terá três mês atrás amanhã parabéns possível possíveis
impossível disponível disponíveis indisponível indisponíveis responsável responsáveis variável
variáveis compatível incompatível visível nível níveis útil úteis fácil difícil móvel imóvel padrão
padrões botão botões cartão cartões versão versões sessão sessões permissão permissões conexão
conexões exclusão inclusão conclusão revisão emissão impressão transmissão extensão conversão
expressão decisão previsão comissão questão questões sugestão sugestões gestão razão região regiões
reunião órgão ação ações seção seções"""
_WITH_PLURALS = """usuário usuária código endereço serviço preço relatório formulário horário
calendário comentário funcionário diretório repositório obrigatório obrigatória necessário
necessária temporário temporária próximo próxima máximo máxima mínimo mínima único única próprio
própria histórico período método conteúdo saída parâmetro critério domínio município benefício
automático automática básico básica numérico numérica eletrônico eletrônica técnico técnica jurídico
jurídica físico física rápido rápida concluído concluída excluído excluída incluído incluída memória
ocorrência transferência preferência experiência frequência existência pendência segurança licença
mudança cobrança diferença presença espaço cabeçalho orçamento lançamento índice
saúde veículo"""

_ENDING = re.compile(r"(?P<stem>[a-z]+[aiunp]|[a-z]{2,}e)c(?P<ending>ao|oes)")
_ENDINGS = {"ao": "ção", "oes": "ções"}
# After one of these comes a name from the code, which is rightly written bare.
_NAMING = "campo coluna tabela parametro parâmetro variavel variável chave atributo propriedade"


def _bare(word: str) -> str:
    return unicodedata.normalize("NFD", word).encode("ascii", "ignore").decode()


WORDS = [*_INVARIABLE.split(), *(w + end for w in _WITH_PLURALS.split() for end in ("", "s"))]
_ACCENTED = {_bare(word): word for word in WORDS}


def accented(word: str) -> str | None:
    """The right spelling of a lower-case word, if it lacks an accent."""
    if found := _ENDING.fullmatch(word):
        return found["stem"] + _ENDINGS[found["ending"]]
    return _ACCENTED.get(word)


def introduces_a_name(word: str) -> bool:
    return word.lower().removesuffix("s") in _NAMING.split()
