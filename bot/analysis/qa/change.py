"""A change, as the harness needs to know it."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

from bot.analysis.qa.files import Files
from bot.analysis.qa.results import Case
from bot.core.diff import Diff
from bot.core.paths import is_source, is_test

_GO_SUBTEST = re.compile(r"((?:Test|Example|Fuzz)\w*)/.*")
_VARIANT = re.compile(r"(?<=\w)\[.*| \((doc|\d+)\)")
_CLOSERS = tuple(")]}")


@dataclass(frozen=True)
class Change:
    base: Files
    head: Files
    added: dict[str, list[int]]  # the added lines of every path that it touches

    @classmethod
    def of(cls, diff: Diff, base: Files, head: Files) -> "Change":
        added: dict[str, list[int]] = {file.old_path: [] for file in diff.files}
        for file in diff.files:
            lines = (line for hunk in file.hunks for line in hunk if line.is_added)
            added[file.path] = [line.target_line_no or 0 for line in lines]
        return cls(base, head, added)

    def touches(self, path: str | None) -> bool:
        return path in self.added

    @cached_property
    def tests(self) -> list[str]:
        return sorted(filter(is_test, self.added))

    @cached_property
    def sources(self) -> list[str]:
        return sorted(filter(is_source, self.added))

    def rewrites(self, test: Case) -> bool | None:
        """Whether the test's own text changed. None if it is not to be found in its file."""
        if not test.path or not self.touches(test.path):
            return False
        old, new = text_of(test, self.base), text_of(test, self.head)
        return old != new if new else None

    def takes_from(self, test: Case) -> bool:
        """Whether some of the test's own lines were changed or removed, not merely added to."""
        return self.touches(test.path) and not {*text_of(test, self.base)} <= {
            *text_of(test, self.head)
        }

    def line_of(self, test: Case) -> int | None:
        starts = _starts(_title(test), self.head.get(test.path or "", "").split("\n"))
        return starts[0] + 1 if starts else None


def family(test: Case) -> str:
    """The name that a test shares with its variants for other parameters."""
    return _VARIANT.sub("", _GO_SUBTEST.sub(r"\1", test.name))


def text_of(test: Case, files: Files) -> tuple[str, ...]:
    return tuple(map(str.strip, _text(_title(test), files.get(test.path or "", ""))))


def _title(test: Case) -> str:
    return re.split("::| > ", family(test))[-1]


def _starts(title: str, lines: list[str]) -> list[int]:
    mention = re.compile(rf"(?<!\w){re.escape(title)}(?!\w)")
    return [number for number, line in enumerate(lines) if title and mention.search(line)]


@lru_cache(maxsize=8)  # a test's variants come one after another
def _text(title: str, source: str) -> list[str]:
    """Each line that names the test, and the lines indented under it. Any language will do."""
    lines = source.split("\n")
    text = []
    for start in _starts(title, lines):
        text.append(lines[start])
        for line in filter(str.strip, lines[start + 1 :]):
            if _indent(line) <= _indent(lines[start]) and not line.lstrip().startswith(_CLOSERS):
                break
            text.append(line)
    return text


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
