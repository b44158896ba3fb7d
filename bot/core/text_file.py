"""Changing a file's text while its encoding, its byte order mark and its line ends stay."""

import codecs
import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import takewhile
from operator import eq

from bot.core.diff import decode, encoding_of
from bot.core.errors import GatecrewError

_MARK = "\ufeff"
_ESCAPE = re.compile(r"\\x([89a-f][0-9a-f])")
_STRAY = re.compile("[\udc80-\udcff]")
_BEYOND_ASCII = re.compile("[^\0-\x7f\udc80-\udcff]")


class TextFile:
    """A model sees no mark and no line ends, and a byte that is not UTF-8 as an escape."""

    def __init__(self, content: bytes) -> None:
        self._codec = ("utf-8", "surrogateescape")
        if encoding_of(content) == "UTF-16":
            order = "le" if content.startswith(codecs.BOM_UTF16_LE) else "be"
            self._codec = (f"utf-16-{order}", "surrogatepass")
        whole = content.decode(*self._codec)
        self._mark = _MARK if whole.startswith(_MARK) else ""
        pieces = re.split(r"(\r?\n)", whole.removeprefix(_MARK))
        self._lines, self._ends = pieces[::2], pieces[1::2]
        self._text = "\n".join(self._lines)

    def count(self, passage: str) -> int:
        spelt = self._spelt(passage)
        return len(re.findall(f"(?={re.escape(spelt)})", self._text))  # overlapping ones too

    def edited(self, old: str, new: str) -> bytes:
        return self._saved(self._text.replace(self._spelt(old), self._spelt(new), 1))

    def rewritten(self, text: str) -> bytes:
        spelt = self._spelt(text)
        return self._saved(spelt.removesuffix("\n") if self._lines[-1] else spelt)

    def _spelt(self, text: str) -> str:
        """As this file would have it. One with stray bytes and no UTF-8 is taken for Latin-1."""
        text = text.removeprefix(_MARK).replace("\r\n", "\n")
        if self._codec[0] != "utf-8" or not _STRAY.search(self._text):
            return text
        if not self._mark and not _BEYOND_ASCII.search(self._text):
            text = _BEYOND_ASCII.sub(_as_latin_1, text)
        return _ESCAPE.sub(self._unescaped, text)

    def _unescaped(self, escape: re.Match[str]) -> str:
        stray = _stray(int(escape[1], 16))
        return stray if stray in self._text and escape[0] not in self._text else escape[0]

    def _saved(self, text: str) -> bytes:
        lines = text.split("\n")
        usual = "\r\n" if self._ends.count("\r\n") * 2 > len(self._ends) else "\n"
        ends = [usual] * len(lines)
        for new, old, is_same in _counterparts(self._lines, lines):
            lines[new] = self._lines[old] if is_same else lines[new]
            ends[new] = self._ends[old] if old < len(self._ends) else usual
        ends[-1] = ""
        return (self._mark + "".join(map(str.__add__, lines, ends))).encode(*self._codec)


def _counterparts(old: list[str], new: list[str]) -> Iterator[tuple[int, int, bool]]:
    """Each new line, the old one that it keeps, replaces or follows, and whether it keeps it."""
    before, after = ([_seen(line) for line in lines] for lines in (old, new))
    # Matching is slow, and among equal lines arbitrary, so it is kept to the part that differs.
    head = _alike(before, after)
    tail = _alike(before[head:][::-1], after[head:][::-1])
    yield from ((at, at, True) for at in range(head))
    yield from ((len(new) - back, len(old) - back, True) for back in range(1, tail + 1))
    middle = SequenceMatcher(None, before[head : len(old) - tail], after[head : len(new) - tail])
    for tag, start, stop, first, last in middle.get_opcodes():
        for step in range(last - first):
            yield head + first + step, max(head + min(start + step, stop - 1), 0), tag == "equal"


def _alike(old: list[str], new: list[str]) -> int:
    """How many lines they start with in common."""
    return sum(takewhile(bool, map(eq, old, new)))


def _seen(line: str) -> str:
    return _STRAY.sub(lambda stray: decode(bytes([ord(stray[0]) & 0xFF])), line)


def _stray(byte: int) -> str:
    return chr(0xDC00 + byte)


def _as_latin_1(character: re.Match[str]) -> str:
    if (code := ord(character[0])) > 0xFF:
        raise GatecrewError(
            f"This file is not UTF-8, and Latin-1 has no {character[0]}. Write it as an escape of "
            "the file's language, or convert the file with `run`."
        )
    return _stray(code)
