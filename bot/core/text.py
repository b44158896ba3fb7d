"""How text written by models and users leaves Gatecrew: as text, and nothing more."""

import hashlib
import re
from collections.abc import Iterator

from bot.core.secrets import redacted

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_FENCE = re.compile(r"^ {0,3}(?P<ticks>`{3,}+)(?P<language>[\w+-]*+) *+$", re.MULTILINE)
_CODE_SPAN = re.compile(r"((?<!`)`[^`\n]+`(?!`))")
# A line of dashes and colons would start a table, whose pipes cut through code spans.
_MARKUP = re.compile(r"[\\`<\[\]&|~$]|^[#>=]|(?<![^\s:])-(?=[-:]*[ \t]*\n)", re.MULTILINE)
_TRIGGER = re.compile(
    r"""@(?=\w) | \#(?=\d) | gh-(?=\d) | :(?=//) | www(?=\.)  # a mention, a reference or a link
      | /(?=gatecrew) | ^\ */(?=[a-z-]+(?:\s|$))  # a command, ours or another App's
      | \[(?=(?:skip|ci|no)[\ _-](?:ci|skip|actions)) | skip-checks(?=:)  # a word that stops CI""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
# Markers are looked for in a body's source, where a code block does not hide them.
_MARKER = re.compile(r"<!--(?=\s*+gatecrew)")
# GitHub would offer such a block as a commit, or draw it, with any links that it has.
_MORE_THAN_CODE = re.compile("suggestion|mermaid|math|geojson|topojson|stl", re.I)
_ZERO_WIDTH_SPACE = "\u200b"


def without_controls(text: str) -> str:
    """Drop the characters that steer a terminal or reorder what a reader sees."""
    return _CONTROL.sub("", text)


def printable(text: str) -> str:
    """With no control character, secret or marker. All text for people passes through here."""
    return _MARKER.sub(rf"\g<0>{_ZERO_WIDTH_SPACE}", redacted(without_controls(text)))


def inert(text: str) -> str:
    """Plain text, for a title or commit message, that mentions no one and closes nothing."""
    return _TRIGGER.sub(rf"\g<0>{_ZERO_WIDTH_SPACE}", printable(text))


def escape(text: str) -> str:
    """Markdown that keeps the text's code and emphasis, and has no HTML, link or mention."""
    text, blocks, done = printable(text), [], 0
    for opening, closing in _code_blocks(text):
        language = "" if _MORE_THAN_CODE.search(opening["language"]) else opening["language"]
        code = text[opening.end() + 1 : closing.start() - 1]
        blocks += [_escape_prose(text[done : opening.start()]), fenced(code, language)]
        done = closing.end()
    return "\n\n".join(filter(None, [*blocks, _escape_prose(text[done:])]))


def _code_blocks(text: str) -> Iterator[tuple[re.Match[str], re.Match[str]]]:
    """In one pass, as a search from each fence that is never closed would be quadratic."""
    fences, opening = list(_FENCE.finditer(text)), None
    last_closing = {fence["ticks"]: fence.start() for fence in fences if not fence["language"]}
    for fence in fences:
        if not opening:
            opening = fence if last_closing.get(fence["ticks"], 0) > fence.start() else None
        elif fence["ticks"] == opening["ticks"] and not fence["language"]:
            yield opening, fence
            opening = None


def escape_line(text: str) -> str:
    return escape(one_line(text))


def _escape_prose(prose: str) -> str:
    pieces = _CODE_SPAN.split(f"{prose.strip()}\n")
    pieces[::2] = [_MARKUP.sub(r"\\\g<0>", inert(piece)) for piece in pieces[::2]]
    return "".join(pieces).removesuffix("\n")


def fenced(code: str, language: str = "") -> str:
    return fenced_for_agents(printable(code), language)


def fenced_for_agents(code: str, language: str = "") -> str:
    """Not redacted, since code has to reach them as it is."""
    fence = _backticks_longer_than_any_in(code).ljust(3, "`")
    return f"{fence}{language}\n{without_controls(code)}\n{fence}"


def code_span(code: str) -> str:
    code = one_line(code)
    ticks = _backticks_longer_than_any_in(code)
    return f"{ticks} {code} {ticks}" if "`" in code else f"`{code}`"


def _backticks_longer_than_any_in(code: str) -> str:
    return "`" * (1 + max(map(len, re.findall("`+", without_controls(code))), default=0))


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def clip(text: str, limit: int) -> str:
    """Cut out the middle of a long text: logs say the most at their two ends."""
    if len(text) > limit:
        text = redacted(text)  # half of a secret would no longer be known for one
    if len(text) <= limit:
        return text
    half = limit // 2
    return f"{text[:half]}\n[{len(text) - 2 * half} characters left out]\n{text[-half:]}"


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def dollars(usd: float) -> str:
    return f"${usd:.2f}"


def digest(*texts: str) -> str:
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:24]
