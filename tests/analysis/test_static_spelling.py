"""Spelling, in the messages that users see and nowhere else."""

import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.analysis.static.accents import WORDS, accented
from tests.analysis.test_static_support import scanner as scanner


def misspelt(scanner, files, **settings):
    hits = scanner.scan(files, **settings).hits
    return [(hit.path, hit.line, hit.title.split('"')[1]) for hit in hits]


def printing(*texts):
    return "".join(f"print({text!r})\n" for text in texts)


def test_messages_are_found_wherever_they_live(scanner):
    files = {
        "a.go": '\nvar s = "Order recieved"\n',
        "a.html": "<p>{% if a < b %}\n<b>recieved</b> {{ recieved }}{% endif %}</p>",
        "a.java": '\nclass A { String s = "Order recieved"; }\n',
        "a.py": 'say(f"""Dear {name},\nwe recieved it.""")\n',
        "a.tsx": '<p className="the recieved">\n  recieved {count}</p>\n',
        "b.js": "\nsay(`${count} were recieved`)\n",
        "locales/en.json": '{\n"recieved": "recieved"}\n',
        "locales/en.yml": "recieved:\n  order: It was recieved\n",
        "messages.properties": "# recieved\norder = It was recieved\n",
        "po/en_GB.po": 'msgid "recieved"\nmsgstr "It was recieved"\n',
        "search.vue": '<template>\n<input placeholder="Date recieved" name="recieved"></template>',
    }

    hits = scanner.scan(files).hits

    assert [(hit.path, hit.line) for hit in hits[:10]] == [(path, 2) for path in list(files)[:10]]
    assert (len(hits), hits[-1].path) == (11, "search.vue")
    assert (hits[0].title, hits[0].remedy) == ('"recieved" is misspelt', 'Write "received".')


def test_names_comments_and_tests_are_not_messages(scanner):
    code = '"""We recieved it."""\n# We recieved it.\nrecieved = row["recieved"]\n' + printing(
        "See https://acme.io/recieved for the {recieved} list",
        "Pass `recieved`, 'recieved' or --recieved to the is_recieved call",
        "SELECT recieved FROM orders",
    )
    files = {
        "a.py": code,
        "test_a.py": printing("We recieved it"),
        "a.html": "<!-- recieved --><script>recieved()</script><pre>we recieved</pre>",
        "data.json": '["We recieved it"]',
    }

    assert misspelt(scanner, files) == []


@pytest.mark.parametrize("settings", [{}, {"language": "pt"}])
def test_missing_accents(scanner, settings):
    code = printing("Usuario nao encontrado", "Informe a descricao", "Opcoes disponiveis")

    hits = scanner.scan({"a.py": code}, **settings).hits

    assert [hit.remedy.split('"')[1] for hit in hits] == [
        *("usuário", "não", "descrição", "opções", "disponíveis")
    ]


@pytest.mark.parametrize("settings", [{}, {"language": "pt"}])
def test_correct_portuguese_has_no_hits_in_either_language(scanner, settings):
    code = printing(
        "Esta lista eu numero, valido e publico; ele pagina, e pede que eu analise.",
        "Não foi possível salvar o endereço do usuário.",
        unicodedata.normalize("NFD", "Você não tem permissão"),
        "Autor principal",
        "Momento atual",
        "O campo descricao é obrigatório",
        "Veja https://loja.com.br/usuario/nao ou {usuario}, %(codigo)s e codigo_postal",
        "select codigo, descricao from usuario",
        "codigo, descricao, preco",
        "Eu veiculo a notícia e me beneficio",
        "Espero que tu ecoes a ideia",
    )

    assert misspelt(scanner, {"a.py": code}, **settings) == []


@pytest.mark.parametrize("readme", ["", "This is the shop, and it is for you to use."])
def test_short_portuguese_is_not_taken_for_misspelt_english(scanner, readme):
    messages = """Limite atual excedido, Comando executado, Autor do livro, Cliente inativo,
    Processo iniciado, Itens selecionados, Foto do perfil, Tema escuro, Fase inicial, Editar curso,
    Validade expirada, Controle remoto, Download opcional, Softwares instalados, Total anual,
    Quando for importante, Sinal fraco, Termo aceito, Datas livres, Ative o plano, Ver contextos"""
    scanner.given({"README.md": readme})
    files = {f"m{n}.py": printing(text.strip()) for n, text in enumerate(messages.split(","))}

    assert misspelt(scanner, files) == []


def test_a_word_that_could_be_portuguese_is_misspelt_where_english_is_certain(scanner):
    files = {"a.py": printing("Unknown autor", "Autor name")}

    assert misspelt(scanner, files) == [("a.py", 1, "autor")]
    assert len(misspelt(scanner, files, language="en")) == 2


def test_only_a_noun_is_taken_for_the_name_of_a_field(scanner):
    code = printing("Campo obrigatorio", "Chave nao encontrada", "Campo descricao vazio")

    hits = misspelt(scanner, {"a.py": code}, language="pt")

    assert [word for _, _, word in hits] == ["obrigatorio", "nao"]


def test_the_readme_tells_the_language_of_a_message_that_does_not(scanner):
    scanner.given({"README.md": "Um cadastro de fornecedores, com validação do CNPJ.\n"})

    assert misspelt(scanner, {"a.py": printing("Autor principal")}) == []


def test_other_languages_are_left_alone(scanner):
    files = {
        "a.py": printing("El usuario no puede ver los datos", "Adresse ist nicht gültig"),
        "locales/es.json": '{"user": "Usuario", "author": "Autor"}',
        "locales/pt-BR.json": '{"user": "Usuario", "author": "Autor"}',
    }

    assert misspelt(scanner, files, language="en") == [("locales/pt-BR.json", 1, "Usuario")]


@given(st.sampled_from(WORDS))
def test_each_listed_word_is_right_as_it_stands_and_restored_when_bare(word):
    bare = "".join(c for c in unicodedata.normalize("NFD", word) if c.isascii())

    assert (accented(word), accented(bare)) == (None, word)
