"""What shows of the Markdown inside one block, found in one pass from left to right."""

import re
from collections import defaultdict, deque
from functools import reduce
from typing import NamedTuple

from markdown_it.common.utils import normalizeReference

from bot.core.hidden_characters import seen_in_prose
from bot.core.hidden_html import seen_in_html

_FLAGS = re.VERBOSE | re.DOTALL | re.ASCII
_TOKEN = re.compile(
    r"""
      \\[!-/:-@\[-`{-~] | < [a-zA-Z][a-zA-Z0-9+.-]{1,31} : [^\s<>]*+ >  # an escape, an autolink
    | (?P<tag> </? [a-zA-Z][a-zA-Z0-9-]*+
        (?: \s++ [a-zA-Z_:][\w:.-]*+ (?: \s*+=\s*+ (?: [^\s"'=<>`]++ | "[^"]*+" | '[^']*+' ) )? )*+
        \s*+ /?> )
    | (?P<comment> <!-- | <!\[CDATA\[ | <\? | <!(?=[a-zA-Z]) )
    | (?P<bare_url> (?: (?<![a-zA-Z])(?:https?|ftp):// | (?<![^\s*_~(])www\. )
        [a-zA-Z0-9][a-zA-Z0-9.-]*+ (?!_) )
    | (?P<ticks> `+ ) | (?P<opener> !?\[ ) | (?P<closer> \] )
    """,
    _FLAGS,
)
_URL_END = re.compile(r"[\s<]|\Z", re.ASCII)
_COMMENT_ENDS = {"<!--": "-->", "<![CDATA[": "]]>", "<?": "?>", "<!": ">"}
# An address may hold brackets, 32 deep on GitHub.
_URL = reduce(lambda inner, _: rf"(?:\\\S|[^\s()]|\({inner}\))*+", range(33), "")
_TARGET = re.compile(
    rf"""\( \s*+ (?: < (?P<wrapped> (?:\\.|[^<>\n])*+ ) > | (?!<) (?P<url> {_URL} ) )
    (?: \s++ (?: "(?:\\.|[^"])*+" | '(?:\\.|[^'])*+' | \((?:\\.|[^()])*+\) ) )? \s*+ \)""",
    _FLAGS,
)
_LABEL = re.compile(r"\[ ( (?:\\.|[^\[\]]){0,1000}+ ) \]", _FLAGS)


class References:
    """A document's link definitions, and the labels that its text has cited so far."""

    def __init__(self, urls: dict[str, str]) -> None:
        self._urls = urls
        self.cited: set[str] = set()

    def cite(self, label: str) -> str | None:
        """The address is given once only, or a long one could multiply the text."""
        label = normalizeReference(label)
        url = "" if label in self.cited and label in self._urls else self._urls.get(label)
        self.cited.add(label)
        return url


class _Opener(NamedTuple):
    is_image: bool
    bracket: int  # its place in the text
    piece: int  # and in the output


def seen_inline(text: str, references: References) -> str:
    return _Reader(text, references).read()


class _Reader:
    def __init__(self, text: str, references: References) -> None:
        self._text, self._references = text, references
        self._at = self._last_link = 0
        self._pieces: list[str] = []
        self._openers: list[_Opener] = []
        # Found beforehand, so that an opening with no end costs no search.
        self._last_end = {end: text.rfind(end) for end in _COMMENT_ENDS.values()}
        self._ticks: defaultdict[int, deque[int]] = defaultdict(deque)
        for run in re.finditer("`+", text):
            self._ticks[len(run[0])].append(run.start())

    def read(self) -> str:
        while token := _TOKEN.search(self._text, self._at):
            self._pieces.append(seen_in_prose(self._text[self._at : token.start()]))
            self._at = token.end()
            self._pieces.append(self._seen(token))
        return "".join(self._pieces) + seen_in_prose(self._text[self._at :])

    def _seen(self, token: re.Match[str]) -> str:
        match token.lastgroup:
            case "tag":
                return seen_in_html(token[0])
            case "comment":
                return self._comment(token)
            case "bare_url" if not self._openers:
                return self._bare_url(token)
            case "ticks":
                return self._code(token)
            case "opener":
                self._openers.append(_Opener(token[0] == "![", self._at - 1, len(self._pieces)))
            case "closer" if self._openers:
                return self._link(self._openers.pop())
        return seen_in_prose(token[0])

    def _comment(self, token: re.Match[str]) -> str:
        end, start = _COMMENT_ENDS[token[0]], token.start() + 2  # `<!-->` is a whole comment
        if self._last_end[end] < start:
            return token[0]  # within a paragraph, GitHub shows one that is never closed
        self._at = self._text.index(end, start) + len(end)
        return ""

    def _bare_url(self, token: re.Match[str]) -> str:
        """A backslash or a backtick in one is part of the address, and protects nothing."""
        self._at = next(_URL_END.finditer(self._text, self._at)).start()
        return seen_in_prose(self._text[token.start() : self._at])

    def _code(self, token: re.Match[str]) -> str:
        closers = self._ticks[len(token[0])]
        while closers and closers[0] < self._at:
            closers.popleft()
        if closers:
            self._at = closers[0] + len(token[0])
        return self._text[token.start() : self._at]

    def _link(self, opener: _Opener) -> str:
        holds_a_link = opener.bracket < self._last_link and not opener.is_image
        if holds_a_link or (url := self._address(opener)) is None:
            return "]"
        if opener.is_image:
            del self._pieces[opener.piece + 1 :]
        else:
            self._last_link = self._at
            if not "".join(self._pieces[opener.piece + 1 :]).strip():
                del self._pieces[opener.piece :]
                return ""
        return f"]({seen_in_prose(url)})" if len(url.split()) == 1 else "]"

    def _address(self, opener: _Opener) -> str | None:
        if target := _TARGET.match(self._text, self._at):
            self._at = target.end()
            return target["url"] or target["wrapped"] or ""
        after = _LABEL.match(self._text, self._at)
        label = after if after and after[1].strip() else _LABEL.match(self._text, opener.bracket)
        url = self._references.cite(label[1]) if label else None
        if after and url is not None:
            self._at = after.end()
        return url
