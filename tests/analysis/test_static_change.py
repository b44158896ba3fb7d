"""What counts as introduced, how hits are keyed and folded, and files that are hard to read."""

import codecs
import re
import time
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lizard_languages import languages

from bot.analysis.static import imports, messages, scan, script_rules
from bot.analysis.static.paths import CODE_SUFFIXES, GRAMMARS
from bot.analysis.static.python_rules import RULES
from bot.analysis.static.source import Source
from bot.core.config import parse_config
from bot.core.diff import Diff
from bot.core.errors import GatecrewError
from bot.core.scan import AnalysisConfig
from bot.core.secrets import redacted
from bot.core.values import Span
from tests.analysis.test_static_support import brief, github_token
from tests.analysis.test_static_support import scanner as scanner

UNSAFE = "import yaml\nyaml.load(text)\n"
OLD = f"""import requests
requests.get(supplier_url, timeout=3, verify=False)
print("We recieved your order")
TOKEN = "{github_token()}"
"""
NOTHING_UNREAD = {"security": (), "maintainability": ()}
PAGE = Path(__file__).parents[2] / "docs/analysis.md"


@pytest.mark.parametrize(
    "change",
    [
        {"a.py": f"import os\n\n\n{OLD}"},
        {"a.py": "if ready:\n" + "".join(f"    {line}\n" for line in OLD.splitlines())},
        {"a.py": OLD.replace('"', "'").replace(", ", ",\n    ").replace("False", "False,\n")},
        {"a.py": OLD.replace("\n", "\r\n")},
        {"a.py": OLD.replace("timeout=3", "timeout=30").replace("order", "orders")},
        {"a.py": None, "renamed.py": OLD},
        {"a.py": "import other\n", "other.py": OLD},
        {"a.py": None},
    ],
    ids=["shifted", "indented", "formatted", "CRLF", "edited", "renamed", "moved", "deleted"],
)
def test_what_the_base_had_is_not_reported(scanner, change):
    assert len(scanner.hits({"a.py": OLD})) == 3
    scanner.given({})

    assert scanner.hits(change) == []


def test_a_copy_is_new_and_is_reported_where_it_was_added(scanner):
    scanner.given({"a.py": "import yaml\nfirst()\nsecond()\nyaml.load(text)\n"})

    hits = scanner.hits({"a.py": f"{UNSAFE}first()\nsecond()\nyaml.load(text)\n"})

    assert hits == ["blocking S506 a.py:2"]


@pytest.mark.parametrize(
    "body", ["run(f'SELECT * FROM {} WHERE n = {}')", "c = f'find {} -name {}'; os.system(c)"]
)
def test_mending_one_hit_does_not_hide_a_like_one_in_another_function(scanner, body):
    def function(name, value="{request.args[0]}"):
        return f"def {name}():\n    {body.format(name, value)}\n"

    scanner.given({"a.py": "import os\n" + function("f")})

    (hit,) = scanner.scan({"a.py": "import os\n" + function("f", "?") + function("g")}).hits

    assert (hit.severity, hit.line) == ("blocking", 5)


@pytest.mark.parametrize("start", ["def renamed(host):\n", "def f(host):\n    a()\n    b()\n"])
def test_a_hit_that_is_edited_in_its_function_or_in_place_is_old(scanner, start):
    scanner.given({"a.py": "import os\ndef f(host):\n    os.system(f'ping {host}')\n"})

    assert scanner.hits({"a.py": f"import os\n{start}    os.system(f'ping -4 {{host}}')\n"}) == []


def test_an_edit_that_makes_a_hit_dangerous_is_reported(scanner):
    scanner.given({"a.py": "import os\ndef f(host): os.system(f'ping -c 1 {quote(host)}')\n"})

    hits = scanner.hits({"a.py": "import os\ndef f(host): os.system(f'ping -c 1 {host}')\n"})

    assert hits == ["blocking S605 a.py:2"]


def test_a_hit_on_an_untouched_line_is_reported_if_the_change_caused_it(scanner):
    scanner.given({"a.py": "from json import load\nload(file)\n"})

    assert scanner.hits({"a.py": "from yaml import load\nload(file)\n"}) == ["blocking S506 a.py:2"]


def test_mending_a_syntax_error_does_not_make_old_hits_new(scanner):
    scanner.given({"a.py": f"{UNSAFE}print 1\n"})

    assert scanner.hits({"a.py": f"{UNSAFE}eval(text)\n"}) == ["minor S307 a.py:3"]


def test_keys_differ_and_survive_shifts_and_silencing(scanner):
    code = f"{OLD}eval(a)\neval(a)\neval(b)\n"
    first = scanner.scan({"a.py": code, "b.py": code}).hits

    later = scanner.scan({"a.py": "\n\n" + code.replace("False)", "False)  # nosec")}).hits

    assert len({hit.key for hit in first}) == len(first) == 12
    assert {hit.key for hit in later} == {hit.key for hit in first}


def test_a_flood_of_blockers_is_folded_into_a_blocker_that_counts_them(scanner):
    def flood(count):
        code = "import yaml\n" + "".join(f"yaml.load(t{n})\n" for n in range(count))
        return scanner.scan({"a.py": code}).hits

    hits, more = flood(300), flood(301)

    assert [hit.severity for hit in hits] == ["blocking"] * 11
    assert hits[-1].title == "290 more hits of `S506`"
    assert "`a.py` (290)" in hits[-1].body
    assert hits[-1].key != more[-1].key


def test_excluded_paths_and_ignored_rules(scanner):
    files = {"old/a.py": UNSAFE, "old/keep.py": UNSAFE, "old/a.go": "", "b.py": "eval(a)\n"}

    result = scanner.scan(files, exclude=["old/*", "!keep.py"], ignore=["S307"])

    assert list(map(brief, result.hits)) == ["blocking S506 old/keep.py:2"]
    assert result.unread == NOTHING_UNREAD


def test_only_the_files_of_the_given_diff_are_analysed(scanner):
    span = Span(base=scanner.base, head=scanner.project.commit({"a.py": UNSAFE, "b.py": UNSAFE}))
    part = Diff(scanner.repository.diff(span.base, span.head).files[1:])

    result = scan(scanner.workshop, scanner.repository, span, part, span.base, AnalysisConfig())

    assert [hit.path for hit in result.hits] == ["b.py"]


def test_what_could_not_be_read_is_listed_by_aspect(scanner):
    nowhere = {
        "broken.py": "def (:\n",
        "broken.ts": "function f( {\n",
        "unclosed.js": "function f() { return 1;\n",
        "bundle.js": "var a=1;" * 2000,
        "huge.py": "a = 1\n" * 100_000,
        "old-mac.py": "# note\reval(a)\r",
        "nul.py": b"\0" * 10,
        "run": "#!/bin/sh\n",
    }
    readable = {"a.py": "", "a.ts": "", "b.js": "f('', ``);\n", "a.md": "x\n", "a.json": "{"}

    unread = scanner.scan({**nowhere, **readable, "a.go": "package a\n"}).unread

    assert unread["maintainability"] == tuple(sorted(nowhere))
    assert unread["security"] == tuple(sorted([*nowhere, "a.go"]))


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("a folder/ação {x}.py", UNSAFE),
        ("--fix.py", UNSAFE),
        ("new\nline.py", UNSAFE),
        ("bin/tool", "#!/usr/bin/env python3\nimport yaml; yaml.load(text)\n"),
        ("bom.py", codecs.BOM_UTF8 + UNSAFE.encode()),
        ("crlf.py", UNSAFE.replace("\n", "\r\n")),
        ("wide.py", UNSAFE.encode("utf-16")),
        ("latin.py", "import yaml  # ação\nyaml.load(text)".encode("latin-1")),
        ("breaks.py", "import yaml  # \f\u2028\nyaml.load(text)\n"),
    ],
)
def test_odd_files_are_read(scanner, path, content):
    result = scanner.scan({path: content})

    assert [(hit.path, hit.line) for hit in result.hits] == [(path, 2)]
    assert result.unread == NOTHING_UNREAD


def test_a_secret_is_found_in_a_file_too_large_to_parse(scanner):
    rows = "a,b\n" * 200_000
    scanner.given({"rows.csv": rows})

    hits = scanner.hits({"rows.csv": f"{rows}c,{github_token()}\n"})

    assert hits == ["blocking credential rows.csv:200001"]


def test_a_symlink_is_not_followed(scanner, tmp_path):
    (tmp_path / "outside.py").write_text(UNSAFE)
    (scanner.project.path / "link.py").symlink_to(tmp_path / "outside.py")

    result = scanner.scan({})

    assert (result.hits, result.unread) == ((), NOTHING_UNREAD)


def test_text_that_parsers_find_hard_does_not_stall_the_scan(scanner):
    files = {
        "nested.py": "a = " + "[\n" * 30_000 + "]\n" * 30_000,
        "sum.js": "q = 'SELECT * FROM t '" + " + a\n" * 60_000,
        "unclosed.c": "/* a\n" * 80_000,
    }
    started = time.monotonic()

    # In two changes, as one may have only 200,000 lines.
    scanner.scan({"page.html": "<div>a\n" * 50_000, "settings.ini": "token=" * 20_000})
    scanner.given({})
    unread = scanner.scan(files).unread

    assert time.monotonic() - started < 60
    assert unread["maintainability"] == ("nested.py", "sum.js", "unclosed.c")


PIECES = [
    *"\"'`{}()<>[]\\\n :=,.#é🙂",
    *("import ", "from ", "require(", "eval(", "msgstr ", "${", "{{", "../", "We recieved", "://"),
]


@settings(max_examples=300)
@given(st.sampled_from([*GRAMMARS, "po", "properties"]), st.lists(st.sampled_from(PIECES)))
def test_any_text_is_read_without_a_crash_and_lines_stay_inside_it(suffix, pieces):
    source = Source(f"app/locales/file.{suffix}", "".join(pieces))

    lines = [
        *(message.line for message in messages.messages_in(source)),
        *(each.lines.start for each in imports.imports_of(source)),
        *(lead.lines.start for lead in script_rules.check([source]).get(source, ())),
    ]

    assert all(1 <= line <= len(source.lines) for line in lines)
    assert imports.loaded_by(source, set()) == {}


@given(st.text(), st.text(), st.integers(0, 50))
def test_a_token_is_redacted_whatever_surrounds_it(before, after, seed):
    token = github_token(seed)

    assert token not in redacted(f"{before} {token} {after}")


def test_every_language_of_lizard_counts_as_code():
    suffixes = {suffix.lower() for reader in languages() for suffix in reader.ext}

    assert suffixes - CODE_SUFFIXES == {"feature"}  # which are tests


@pytest.mark.parametrize("tag", ["pt", "PT", "pt-BR", "pt_PT"])
def test_a_language_may_have_a_region_or_capitals(tag):
    assert parse_config(f"[analysis]\nlanguage = '{tag}'".encode()).analysis.language == "pt"


def test_a_bad_setting_is_named():
    with pytest.raises(GatecrewError, match=r"analysis\.language.*\n.*analysis\.exclude"):
        parse_config(b"[analysis]\nlanguage = 'fr'\nexclude = ['!']")


def test_the_manual_has_every_setting_and_rule():
    page = PAGE.read_text(encoding="utf-8")
    example = re.search(r"```toml\n(.*?)```", page, re.DOTALL)[1]

    assert parse_config(example.encode()).analysis.sarif
    for name in (*AnalysisConfig.model_fields, *RULES, *script_rules.RULES, "js-sql"):
        assert f"`{name}`" in page
