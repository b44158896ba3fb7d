"""Characters that take up no room on the page, and so can spell what no reader sees."""

import html
import re

_SELECTORS = "\u180b-\u180f\ufe00-\ufe0f\U000e0100-\U000e01ef"  # each picks a form of a glyph
_JOINERS = "\u200c\u200d"
# Control characters, and those that Unicode calls default-ignorable.
_UNSEEN = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f"
    "\u200b-\u200f\u202a-\u202e\u2060-\u206f\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufffb"
    "\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff]+"
)
_ALPHABETS = re.compile("[\U000e0000-\U000e0fff]+")  # these have a character for every letter
_SHAPING = re.compile(f"[{_SELECTORS}]?[{_JOINERS}]?")
_ENTITY = re.compile(r"&#?\w{1,32};?")
_BLACK_FLAG = "\U0001f3f4"
_FLAG_TAGS = {
    "".join(chr(0xE0000 + ord(letter)) for letter in f"{region}\x7f")
    for region in ("gbeng", "gbsct", "gbwls")
}


def seen_in_prose(text: str) -> str:
    return _UNSEEN.sub(_if_it_shapes, _ENTITY.sub(_decoded_if_unseen, text))


def seen_in_code(text: str) -> str:
    """A stray zero-width space may be the very bug in question. A hidden sentence never is."""
    return _ALPHABETS.sub(_if_it_shapes, text)


def _decoded_if_unseen(entity: re.Match[str]) -> str:
    decoded = html.unescape(entity[0])
    return decoded if _UNSEEN.fullmatch(decoded) else entity[0]


def _if_it_shapes(run: re.Match[str]) -> str:
    """Emoji and many scripts need one selector or joiner at a time. ASCII needs none."""
    text, start, end = run.string, run.start(), run.end()
    before, after = text[start - 1 : start], text[end : end + 1]
    is_flag = before == _BLACK_FLAG and run[0] in _FLAG_TAGS
    shapes = _SHAPING.fullmatch(run[0]) and not (before + after).isascii()
    return run[0] if is_flag or shapes else ""
