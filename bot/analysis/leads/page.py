"""One file at the head: what it defines, and where it uses a name."""

import re
from bisect import bisect
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from bot.analysis.leads.syntax import definitions_in, indent_of, is_comment, words_in
from bot.analysis.static.source import Source

LONGEST_LINE = 300
_LONG_LINES_FORGIVEN = 16
_LONGEST_HEAD = 16
_MOST_USES = 40
_DEEPEST = 4
_INLINE_TESTS = re.compile(r"\n#\[cfg\(test\)\]\nmod \w+ \{")
_INSIDE_A_WORD = re.compile(r"(?<=\w)\w")


class _Scope(NamedTuple):
    start: int
    indent: int


@dataclass(frozen=True, eq=False)
class Page(Source):
    @cached_property
    def is_legible(self) -> bool:
        """Neither binary nor minified. Most pages are never split into lines, which is slow."""
        lines = self.text.count("\n") + _LONG_LINES_FORGIVEN
        return self.content is not None and len(self.text) <= LONGEST_LINE * lines

    @cached_property
    def product(self) -> str:
        """The text above the tests that Rust keeps at the foot of a file."""
        tests = _INLINE_TESTS.search(self.text) if self.suffix == "rs" else None
        return self.text[: tests.start()] if tests else self.text

    def is_inline_test(self, line: int) -> bool:
        return len(self.product) < len(self.text) and line > self._product_lines

    @cached_property
    def _product_lines(self) -> int:
        return self.product.count("\n") + 1

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(words_in(self.product))

    @cached_property
    def defined_at(self) -> dict[int, str]:
        return dict(definitions_in(self.product)) if self.is_code else {}

    @cached_property
    def definitions(self) -> dict[str, list[int]]:
        lines = defaultdict(list)
        for line, name in self.defined_at.items():
            lines[name].append(line)
        return dict(lines)

    def line(self, number: int) -> str:
        return self.lines[number - 1][:LONGEST_LINE]

    def head_of(self, start: int) -> list[str]:
        """The lines of the signature that begins there."""
        head = []
        for text in self.lines[start - 1 : start + _LONGEST_HEAD]:
            head.append(text[:LONGEST_LINE])
            if not text.endswith(("(", ",")):
                break
        return head

    def enclosing(self, line: int, indent: int = LONGEST_LINE) -> tuple[int, ...]:
        """Where the definitions begin that hold a line so indented, the innermost first."""
        starts, stacks = self._scopes
        stack = stacks[bisect(starts, line) - 1]
        return tuple([scope.start for scope in stack[::-1] if scope.indent < indent])

    @cached_property
    def _scopes(self) -> tuple[list[int], list[list[_Scope]]]:
        """A definition lasts until a line is indented no further than itself."""
        starts, stacks = [0], [list[_Scope]()]
        defined_at = self.defined_at
        for number, line in enumerate(self.lines if defined_at else (), 1):
            stack = stacks[-1]
            is_deeper = not stack or line[: stack[-1].indent + 1].isspace()
            if (is_deeper and number not in defined_at) or not line or is_comment(line):
                continue
            indent = indent_of(line)
            opened = [_Scope(number, indent)] if number in defined_at else []
            starts.append(number)
            stacks.append([s for s in stack[-_DEEPEST:] if s.indent < indent] + opened)
        return starts, stacks

    def uses(self, term: str) -> list[int]:
        """The first few lines that hold the term, but not to define it or in a longer word."""
        text, lines = self.text, dict[int, None]()
        line, done, start = 1, 0, text.find(term)
        while start >= 0 and len(lines) < _MOST_USES:
            end = start + len(term)
            if not (_INSIDE_A_WORD.match(text, start) or _INSIDE_A_WORD.match(text, end)):
                line, done = line + text.count("\n", done, start), start
                lines[line] = None
            start = text.find(term, end)
        return [line for line in lines if self.defined_at.get(line) != term]
