"""What an edit leaves as it was."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.core.diff import plain_text
from bot.core.errors import GatecrewError
from bot.core.text_file import TextFile

STYLES = [("utf-8", ""), ("utf-8", "\ufeff"), ("latin-1", "")]
STYLES += [("utf-16-le", "\ufeff"), ("utf-16-be", "\ufeff")]
lines = st.tuples(st.sampled_from(["", "same", "olá", "a\fb"]), st.sampled_from(["\n", "\r\n"]))
stretches = st.lists(lines, max_size=6).map(lambda pairs: "".join(map("".join, pairs)))


@given(st.sampled_from(STYLES), stretches, st.sampled_from(["\n", "\r\n"]), stretches, st.data())
def test_only_the_edited_text_changes(style, before, end, after, data):
    encoding, mark = style
    last = data.draw(st.sampled_from(["", "no newline"]))
    old, new = (
        f"{mark}{before}café = {value}{end}{after}{last}".encode(encoding) for value in ("1", "é")
    )
    seen = plain_text(old)

    assert TextFile(old).edited("= 1", "= é") == new
    assert TextFile(old).edited(seen, seen.replace("= 1", "= é")) == new
    assert TextFile(old).rewritten(seen.replace("= 1", "= é") + "\n" * bool(last)) == new


@pytest.mark.parametrize(
    ("content", "old", "new", "result"),
    [
        (b"a\nb\r\nc\n", "b", "b\nb2", b"a\nb\r\nb2\r\nc\n"),
        (b"a\r\nb\nc\r\n", "a\nb\nc", "A\nb\nC", b"A\r\nb\nC\r\n"),
        (b"a\r\nb", "b", "b\nc\n", b"a\r\nb\r\nc\r\n"),
        (b"caf\xe9 = '\\xe9' + 1", "1", "2", b"caf\xe9 = '\\xe9' + 2"),
        (b"caf\xe9\n", "café", "thé", b"th\xe9\n"),
        (b"caf\xe9 \xc3\xa9 x\n", "x", "€", b"caf\xe9 \xc3\xa9 \xe2\x82\xac\n"),
    ],
)
def test_new_text_is_written_like_its_neighbours(content, old, new, result):
    assert TextFile(content).edited(old, new) == result


def test_a_passage_is_counted_whatever_its_line_ends():
    assert TextFile(b"a\r\nb\na\nb\n").count("a\nb") == 2


def test_a_character_that_the_encoding_lacks_is_refused():
    with pytest.raises(GatecrewError, match="Latin-1 has no →"):
        TextFile(b"caf\xe9 x").edited("x", "→")
