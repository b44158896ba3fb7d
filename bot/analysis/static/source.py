"""One version of one file, as the analysers see it."""

import re
from bisect import bisect
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from ast_grep_py import SgNode, SgRoot

from bot.analysis.static import paths

Position = tuple[int, int]  # a line and a column, from 0

_MINIFIED_BYTES = 5000
_MINIFIED_LINE = 250
_SHEBANG = re.compile(r"#!.*[/ ](python|node)")
_GENERATED = re.compile(r"@generated|generated.*do not (edit|modify)", re.IGNORECASE)
# Elsewhere a grammar's complaint is often about a macro, or syntax newer than itself.
_RELIABLE_GRAMMARS = (*paths.SCRIPT_GRAMMARS, "go", "java")


@dataclass(frozen=True, eq=False)
class Source:
    path: str
    content: str | None  # None if it is binary, or too large or tangled to read
    changed: frozenset[int] = frozenset()  # the lines that the other version lacks

    @cached_property
    def text(self) -> str:
        return (self.content or "").removeprefix("\ufeff").replace("\r\n", "\n")

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def suffix(self) -> str:
        """Its own or, for a script that has none, that of the language which runs it."""
        suffix = PurePosixPath(self.path).suffix.removeprefix(".").lower()
        if not suffix and (interpreter := _SHEBANG.match(self.text)):
            return "py" if interpreter[1] == "python" else "js"
        return suffix

    @property
    def is_code(self) -> bool:
        return self.suffix in paths.CODE_SUFFIXES or self.text.startswith("#!")

    @cached_property
    def is_auxiliary(self) -> bool:
        """Whether it is a test, an aid or a tool's output, rather than the product as written."""
        return paths.is_auxiliary(self.path) or bool(_GENERATED.search(self.text, 0, 500))

    @cached_property
    def is_legible(self) -> bool:
        minified = len(self.text) > max(_MINIFIED_BYTES, _MINIFIED_LINE * len(self.lines))
        # A lone carriage return ends a line for a compiler, and not for git.
        return self.content is not None and not minified and "\r" not in self.text

    @property
    def grammar(self) -> str | None:
        """Which of ast-grep's languages it can be read as."""
        return paths.GRAMMARS.get(self.suffix) if self.is_legible else None

    @cached_property
    def tree(self) -> SgNode:
        assert self.grammar
        return SgRoot(self.text, self.grammar).root()

    @cached_property
    def parses(self) -> bool:
        """False for Python, of which ruff is the better judge."""
        if self.grammar in _RELIABLE_GRAMMARS:
            # The parser mends a missing bracket by inventing one with no text.
            invented = self.tree.find(regex="^$", inside={"regex": "."})
            return not (invented or self.tree.find(kind="ERROR"))
        return self.is_legible and self.grammar != "python"

    def around(self, start: Position, end: Position) -> list[SgNode]:
        """The nodes that hold a stretch of text, from the innermost out to the whole file."""
        found, nodes = [self.tree], self._statements
        while after := bisect(nodes, start, key=lambda node: _extent(node)[0]):
            if _extent(nodes[after - 1])[1] < end:
                break
            found.append(nodes[after - 1])
            nodes = found[-1].named_children()
        return found[::-1]

    def around_line(self, line: int) -> list[SgNode]:
        """Those that hold its first character."""
        text = self.between(just(line))
        indent = len(text) - len(text.lstrip())
        return self.around((line - 1, indent), (line - 1, indent + 1)) if self.grammar else []

    @cached_property
    def _statements(self) -> list[SgNode]:
        return self.tree.named_children()

    def line_at(self, offset: int) -> int:
        return bisect(self._line_starts, offset)

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(newline.end() for newline in re.finditer("\n", self.text))]

    def between(self, lines: range) -> str:
        return "\n".join(self.lines[lines.start - 1 : lines.stop - 1])

    def touches(self, lines: range) -> bool:
        return not self.changed.isdisjoint(lines)

    def kept_before(self, line: int) -> int:
        """How many lines above it are unchanged: a place that is the same in both versions."""
        return line - 1 - bisect(self._changed_in_order, line - 1)

    @cached_property
    def _changed_in_order(self) -> list[int]:
        return sorted(self.changed)


@dataclass(frozen=True)
class Change:
    before: Source | None
    after: Source | None


def lines_of(node: SgNode) -> range:
    place = node.range()
    return range(place.start.line + 1, place.end.line + 2)


def _extent(node: SgNode) -> tuple[Position, Position]:
    place = node.range()
    return (place.start.line, place.start.column), (place.end.line, place.end.column)


def parameters_of(node: SgNode) -> str:
    """Their text if the node is a function, and otherwise nothing."""
    parameters = node.field("parameters") or node.field("parameter")
    return parameters.text() if parameters else ""


def just(line: int) -> range:
    return range(line, line + 1)
