"""A file's names and definitions, found by patterns that suit most languages.

A parser would be more exact, and too slow for a whole repository at each review.
"""

import re
from bisect import bisect
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from posixpath import basename, dirname

from bot.analysis.static.source import Source

LONGEST_LINE = 300
_MOST_MENTIONS = 40
_SPACED = bytes(b if b > 127 or chr(b).isalnum() or b == ord("_") else 32 for b in range(256))
_NAMED_BY_FOLDER = ("__init__", "index", "lib", "main", "mod")
_COMMENT = re.compile(r"\s*(//|/\*|\*(\s|/|$)|#(\s|$)|<!--|-- )")
_IMPORT = re.compile(r"\s*(import|from|(pub )?use|using|package|#include)\s|.*\brequire\(")
_INLINE_TESTS = re.compile(r"\n#\[cfg\(test\)\]\nmod \w+ \{")
_GOES_ON = ("}", ")", "]", "{", ">", "where", "#")

_MODIFIER = r"""pub(?:\([\w ]+\))? | export | default | declare | async | unsafe | public | private
    | protected | internal | static | final | abstract | sealed | open | override | data | local
    | const(?=\ fn)"""
_KEYWORD = r"""def | class | fn | fun | function\*? | struct | enum | trait | interface | type
    | record | module | macro_rules! | \#define | func(?:\ \([^)\n]{0,80}\))?"""
_NO_STATEMENT = r"(?!(?:if|for|while|switch|catch|return|else|new|throw|await|function|case)\b)"
_TYPE = r"[\w.]++ (?:<[^()\n=]{0,80}>)? (?:\[\])?"
_PARAMETERS = r"""\( [^()\n'"]{0,200}+ \) (?: :[^\n]{0,80} | \ throws[\w, ]{0,80} )?"""
_DEFINITION = re.compile(
    rf"""\n(?:
        [ \t]*+ (?:(?:{_MODIFIER})[ ]){{0,5}}+ (?:
            (?:{_KEYWORD}) [ ] (?:self\.)? (\w++)
          | const [ ] ([A-Z]\w++)
          | {_NO_STATEMENT} (?:{_TYPE}[ ]\*?)? {_NO_STATEMENT} (\w++) {_PARAMETERS} [ ]\{{
          | (?:\w++\.){{0,3}} (\w++) [ ]?[=:][ ] (?:async[ ])? function\b
        )
      | [ \t]*+ (?:public|protected|private) [ ] [^\n=(]{{0,120}}? \b(\w++) [ ]?[(=;]
      | (?:export[ ])? (?:const|let|var|(?:pub[ ])?static) [ ] (\w++) (?![^\n]{{0,80}}require\()
      | (\w++) (?::[^\n=]{{1,80}})? [ ]=[ ]
    )""",
    re.VERBOSE,
)


@dataclass(frozen=True, eq=False)
class Page(Source):
    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(words_in(self.text))

    @cached_property
    def definitions(self) -> dict[str, list[int]]:
        """By name, the lines that define it."""
        found = defaultdict(list)
        text, line, done = f"\n{self.text}" if self.is_code else "", 0, 0
        for match in _DEFINITION.finditer(text):
            line += text.count("\n", done, match.start() + 1)
            done = match.start() + 1
            found[match[match.lastindex or 0]].append(line)
        return dict(found)

    @cached_property
    def defined_at(self) -> dict[int, str]:
        return {line: name for name, lines in self.definitions.items() for line in lines}

    @cached_property
    def first_test_line(self) -> int:
        """Where the tests begin that Rust keeps at the foot of a file, or else 0."""
        tests = _INLINE_TESTS.search(self.text)
        return self.text.count("\n", 0, tests.end()) + 1 if tests else 0

    def head_of(self, line: int) -> list[str]:
        """The lines of the signature that begins there."""
        head = []
        for text in self.lines[line - 1 : line + 11]:
            head.append(text[:LONGEST_LINE])
            if not text.endswith(("(", ",")):
                break
        return head

    def enclosing(self, line: int) -> tuple[int, ...]:
        """Where the definitions that hold a line begin, the innermost first."""
        starts, scopes = self._scopes
        return scopes[bisect(starts, line) - 1]

    @cached_property
    def _scopes(self) -> tuple[list[int], list[tuple[int, ...]]]:
        """A definition lasts until a line is indented no further than itself."""
        starts, scopes = [0], [tuple[int, ...]()]
        stack: list[tuple[int, int]] = []
        for number, line in enumerate(self.lines, 1):
            code = line.lstrip()
            indent, depth = len(line) - len(code), len(stack)
            while stack and indent <= stack[-1][0] and code and not code.startswith(_GOES_ON):
                stack.pop()
            if number in self.defined_at:
                stack.append((indent, number))
            elif len(stack) == depth:
                continue
            starts.append(number)
            scopes.append(tuple(start for _, start in stack[:-5:-1]))
        return starts, scopes

    def mentions(self, term: str) -> list[int]:
        """The first few lines that hold the term, other than as part of a longer word."""
        text, lines = self.text, list[int]()
        line, done, start = 1, 0, text.find(term)
        while start >= 0 and len(lines) < _MOST_MENTIONS:
            end = start + len(term)
            if not _joins(text[start - 1 : start], term[0]) and not _joins(
                term[-1], text[end : end + 1]
            ):
                line, done = line + text.count("\n", done, start), start
                lines.append(line)
            start = text.find(term, end)
        return list(dict.fromkeys(lines))


def words_in(text: str) -> list[str]:
    """Several times faster than a regular expression."""
    return text.encode(errors="replace").translate(_SPACED).decode().split()


def name_defined_by(line: str) -> str | None:
    match = _DEFINITION.match(f"\n{line}")
    return match and match[match.lastindex or 0]


def is_comment(line: str) -> bool:
    return bool(_COMMENT.match(line))


def is_import(line: str) -> bool:
    return bool(_IMPORT.match(line))


def module_of(path: str) -> str:
    """What other files call this one."""
    stem = basename(path).lstrip(".").partition(".")[0]
    return basename(dirname(path)) or stem if stem in _NAMED_BY_FOLDER else stem


def _joins(left: str, right: str) -> bool:
    return bool(left and right) and (left + right).replace("_", "a").isalnum()
