"""Text from models and users stays text."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from bot.core.events import command_in
from bot.core.text import code_span, escape, escape_line, fenced, inert
from bot.flows.score_card import cell, table

FRAGMENTS = [
    *("`", "``", "```", "```\n", "\n```\n", "```suggestion\n", "~~~", "\\", "\n", "\n\n", "\r"),
    *(" ", "    ", "- ", "> ", "1. ", "|", "*", "_", "x", "&#64;x", "\x1b"),
    *("x\n:-\n", "x\n -: \n", "`<img src=x> @someone |`"),
    *("@someone", "Closes #1", "GH-2", "/gatecrew fix", "https://example.com/a", "www.example.com"),
    *("\n/lgtm\n", "[skip ci]", "[No CI]", "skip-checks: true", "<!--\n\x00gatecrew ", "(y)"),
    f"ghp_{'aB3' * 12}",
    *("<!-- gatecrew x -->", "<img src=x>", "![x](y)", "[x]: y", "<https://example.com>"),
]
hostile = st.lists(st.sampled_from(FRAGMENTS), max_size=12).map("".join)
LIVE = re.compile(r"@\w|#\d|GH-\d|://|www\.|/gatecrew")


def assert_inert(markdown):
    blocks = MarkdownIt("commonmark").enable("table").parse(f"{markdown}\n\nOurs.")
    for token in (part for block in blocks for part in (block, *(block.children or ()))):
        assert token.type not in ("html_block", "html_inline", "image", "link_open")
        assert "suggestion" not in token.info
        assert token.type != "text" or not LIVE.search(token.content)
    assert blocks[-2].content == "Ours."
    assert "<!-- gatecrew" not in markdown


@settings(max_examples=1500)
@given(hostile, hostile)
def test_escaped_text_has_no_live_markup_and_swallows_nothing_after_it(text, path):
    assert_inert(escape(text))
    assert_inert(f"**Blocking** {code_span(f'p{path}')} {escape_line(text)}")


@given(hostile)
def test_a_quoted_log_and_a_table_cell_are_as_inert(text):
    assert_inert(fenced(text))
    assert_inert(escape(f"It failed.\n{fenced(text)}"))
    assert_inert(table(("A", "B"), [(cell(text, 40), cell(text))]))


@given(hostile)
def test_a_title_or_commit_message_orders_nothing(text):
    assert not LIVE.search(inert(text))
    assert not re.search(r"(?im)^/lgtm$|\[(skip|no) ci\]|skip-checks:", inert(text))


def test_no_table_can_cut_through_a_code_span():
    assert escape("x\n:-\n`<img src=x> |`") == "x\n:\\-\n`<img src=x> |`"


def test_a_diagram_is_shown_as_its_text():
    assert escape("```mermaid\nclick a b\n```") == "```\nclick a b\n```"


def test_code_is_kept_as_it_was_written():
    text = "Use `@cache` on `a[0] < b`:\n- `x`\n\n```python\n@cache\ndef f(): ...  #1\n```"

    assert escape(text) == text


@pytest.mark.parametrize(
    ("comment", "verb"),
    [
        ("/gatecrew fix", "fix"),
        ("/gatecrew\xa0fix", "fix"),
        ("\r\n /GateCrew  Retry.\r\nplease", "retry"),
        ("/gatecrew review when you can", "review"),
        ("/gatecrew fixture", "help"),
        ("/gatecrew", "help"),
        ("/gatecrew status?", "status"),
        ("/gatecrewed fix", None),
        ("@Our-App[bot], FIX", "fix"),
        ("@acme/team fix", None),
        ("> /gatecrew fix", None),
        ("    /gatecrew fix", None),
        ("```\n/gatecrew fix\n```", None),
        ("Do not say /gatecrew fix", None),
    ],
)
def test_a_command_must_open_its_comment(comment, verb):
    assert (command_in(comment) or [None])[0] == verb
