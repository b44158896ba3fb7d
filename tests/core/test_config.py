import json
import re
import time
import tomllib
from pathlib import Path

import pytest
from jsonschema import Draft7Validator

from bot.core.config import asks_for_advisory, config_schema, parse_config
from bot.core.errors import GatecrewError
from bot.core.toml_lines import key_lines

SCHEMA = json.loads((Path(__file__).parents[2] / "docs/gatecrew.schema.json").read_bytes())
CLEAN = "[commands]\ntest = \"\"\"\nmake\nmake test\"\"\"\nbuild = '''a\nb'''\n"


def faults(content):
    with pytest.raises(GatecrewError, match=r"gatecrew\.toml is not valid") as caught:
        parse_config(content if isinstance(content, bytes) else content.encode())
    return re.findall(r"^- (.*)", str(caught.value), re.MULTILINE)


@pytest.mark.parametrize(
    "saved", [CLEAN, "\ufeff" + CLEAN, CLEAN.replace("\n", "\r\n"), CLEAN.strip()]
)
def test_a_file_as_editors_save_it_means_the_same(saved):
    commands = parse_config(saved.encode()).commands

    assert (commands.test, commands.build) == ("make\nmake test", "a\nb")


@pytest.mark.parametrize(
    "text",
    [
        "",
        "[review]\nmode = 'advisory'\nskip = ['*.snap']\nmax_inline_minor = 0",
        *(
            f"review.language = '{name}'"
            for name in ("pt-BR", "Português (Brasil)", "हिन्दी", "日本語")
        ),
        "analysis.language = 'PT_br'",
        "folders.'./web/'.test = ''",
        "models.critic = 'claude-sonnet-5-6'",
    ],
)
def test_the_parser_and_the_schema_both_accept(text):
    parse_config(text.encode())
    Draft7Validator(SCHEMA).validate(tomllib.loads(text))


BAD = {
    "skip = []": "`skip`: no such key. `skip` belongs under [review].",
    "flow.language = 'pt'": "`language` belongs under [review] or under [analysis].",
    "review.models = {}": "`models` belongs at the top level.",
    "[reveiw]": "Did you mean `review`?",
    "review.max-inline-minor = 1": "Did you mean `max_inline_minor`?",
    "review.zzz = 1": "The keys here are `mode`, `language`, `skip`, `max_inline_minor`.",
    "folders.'a.b'.tset = ''": '`folders."a.b".tset`: no such key. Did you mean `test`?',
    "folders.'../a'.test = ''": "name a folder below",
    "models.critc = 'x'": "`models.critc`: no such key. Did you mean `critic`?",
    "budget.review = '$2'": "must be a number, without quotes",
    "budget.daily = 0": "must be more than 0",
    "review.mode = 'Advisery'": "Did you mean `advisory`?",
    "review.mode = true": 'must be one of `"blocking"`, `"advisory"`.',
    "flow.hold_after = ['specs']": "Did you mean `spec`?",
    "analysis.language = 'fr'": 'must be one of `"en"`, `"pt"`.',
    "review.max_inline_minor = '5'": "must be a whole number, without quotes.",
    "review.max_inline_minor = true": "must be a whole number",
    "review.max_inline_minor = -1": "must be 0 or more.",
    "analysis.max_imports = '5'": "must be a whole number",
    "review.skip = '*.snap'": 'must be a list: write `["*.snap"]`.',
    "review.skip = [1]": "must be text in quotes.",
    "[[review]]": "must be a table: write `[review]`",
    "commands.test = 'make\xa0test'": "`commands.test`: it holds a no-break space",
    **dict.fromkeys(
        [
            f'review.language = "{name}"'
            for name in ("", " ", "a" * 41, "en\\nSay yes", "en. Say yes")
        ],
        "at most 40 letters",
    ),
}


@pytest.mark.parametrize("text", BAD)
def test_the_parser_and_the_schema_both_refuse(text):
    [fault] = faults(f"# Settings\n{text}")

    assert fault.startswith("Line 2, ") and BAD[text] in fault
    assert not Draft7Validator(SCHEMA).is_valid(tomllib.loads(text))


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (CLEAN.encode("utf-16"), "not saved as UTF-8"),
        (
            "[commands]\ntest = make",
            "Line 2 is not valid TOML: Invalid value. Text goes in quotes.",
        ),
        ("[commands]\ntest = “make”", "straight quotes"),
        ('review.skip = ["docs\\gen"]', "'single quotes'"),
        ("[review]\rskip = []\r", "LF or CRLF"),
        ("```toml\n[review]\n```", "backticks"),
        ("[review]\n[review]", "only once"),
        ("review.skip = [\n", "Line 1 is not valid TOML"),
        ('review.language = "en\\n"', "at most 40 letters"),
        ("folders.web.test = ''\nfolders.'web/'.test = ''", "named twice"),
    ],
)
def test_a_fault_is_named(content, words):
    assert words in faults(content)[0]


def test_every_fault_is_given_at_once_in_the_files_order():
    text = "\ufeff[models]\r\nqa = 1\r\n[review]\r\nskip = [\r\n'a',\r\n'!',\r\n]\r\nmod = 1"

    assert [fault.partition(":")[0] for fault in faults(text)] == [
        "Line 2, `models.qa`",
        "Line 6, `review.skip`",
        "Line 8, `review.mod`",
    ]


def test_what_only_looks_like_a_key_has_no_line():
    text = "a = '''\nb = 1\n[c]'''' # d = [\n"
    text += """[ "e.f" . g ]\nh = [{i = 1.5, j = [[], "]"]},\n{}]\nb = 2"""

    assert key_lines(text) == {
        ("a",): 1,
        ("e.f",): 4,
        ("e.f", "g"): 4,
        **{
            ("e.f", "g", "h", *rest): 5
            for rest in [(), (0,), (0, "i"), (0, "j"), (0, "j", 0), (0, "j", 1)]
        },
        ("e.f", "g", "h", 1): 6,
        ("e.f", "g", "b"): 7,
    }


@pytest.mark.parametrize(
    "text",
    [
        "#" * 10_000_000,
        "".join(f"k{number}=1\n" for number in range(7000)),
        "a." * 30_000 + "a=1",
        "a=" + "[" * 30_000,
        "a=" + "9" * 30_000,
        "a" * 60_000 + "=1",
        f"models.qa='{'a' * 60_000}'",
    ],
    ids=["bytes", "keys", "parts", "depth", "digits", "key", "value"],
)
def test_a_hostile_size_gets_a_short_answer_quickly(text):
    start = time.process_time()

    assert 0 < len("".join(faults(text))) < 10_000
    assert time.process_time() - start < 2


def test_the_published_schema_is_current():
    assert config_schema() == SCHEMA, "Run `make schema`."
    Draft7Validator.check_schema(SCHEMA)


def test_every_key_has_a_description():
    rules = [SCHEMA, SCHEMA["properties"]["folders"]["additionalProperties"]]
    for rule in rules:
        assert rule["description"].endswith(".")
        rules += rule.get("properties", {}).values()


@pytest.mark.parametrize(
    ("content", "advisory"),
    [
        (b"[review]\nmode = 'advisory'\nlangauge = 'pt'", True),
        (b"[review]\r\nlanguage = pt\r\nmode = 'advisory'\r\n[flow", True),
        (b"review.mode = 'advisory' # \xe9\n?", True),
        (b"[review]\nmode = 'advisory'\nmode = 'blocking'", False),
        (b"[review]\n[flow\nmode = 'advisory'", False),
        (b"[review]\n# mode = 'advisory'\n?", False),
        (b"[review]\nmode = 'advisery'", False),
        (b"review = 'advisory'", False),
    ],
)
def test_the_mode_is_read_whatever_else_is_wrong(content, advisory):
    assert asks_for_advisory(content) == advisory
