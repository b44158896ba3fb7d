"""A change, as the harness needs to know it."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import cached_property

from bot.analysis.qa.definitions import Definition, Definitions, naming
from bot.analysis.qa.files import Files
from bot.analysis.qa.results import Case
from bot.analysis.tampering import Revision, revisions_of, tests_in
from bot.analysis.tampering.cases import LOOP
from bot.analysis.tampering.languages import language_of
from bot.analysis.tampering.losses import Tests, successors_of
from bot.core.diff import Diff, FileChange
from bot.core.paths import is_source, is_test

_EXPECTS_NOTHING = re.compile(
    r"\W*$|(#|//|/?\*|import\b|from \S+ import|use |\} from )|.*require\("
)


@dataclass(frozen=True)
class Change:
    diff: Diff
    base: Files
    head: Files

    @cached_property
    def added(self) -> dict[str, list[int]]:
        """The added lines of every path that it touches."""
        left: dict[str, list[int]] = {file.old_path: [] for file in self.diff.files}
        return left | {file.path: sorted(file.added_lines) for file in self.diff.files}

    def touches(self, path: str | None) -> bool:
        return path in self.added

    @cached_property
    def tests(self) -> list[str]:
        return sorted(filter(is_test, self.added))

    @cached_property
    def sources(self) -> list[str]:
        return sorted(filter(is_source, self.added))

    @cached_property
    def revisions(self) -> list[Revision]:
        return revisions_of(self.diff, self.base, self.head)

    @cached_property
    def now(self) -> Definitions:
        return Definitions(self._sides[1].cases, renamed={})

    @cached_property
    def new_tests(self) -> dict[str, list[Definition]]:
        """By file. One that is defined again under another condition is not meant to run."""
        before, after = self._sides
        known = successors_of([*before.shadowed, *before.cases], after.shadowed).values()
        files = defaultdict(list)
        for test in [*after.cases, *(each for each in after.shadowed if not each.skips)]:
            if test not in self._predecessors and test not in known:
                files[test.path].append(test)
        return files

    def identity(self, test: Case, on_base: bool) -> Hashable:
        """What a test shares with its old self, though it was moved or renamed."""
        if not (found := (self._then if on_base else self.now).of(test)):
            return test.name if self.touches(test.path) else test.id
        original = found[0] if on_base else self._predecessors.get(found[0])
        return original, *naming(found[0]).findall(test.name)[-1:]

    def rewrites(self, test: Case) -> bool | None:
        """Whether the test's own text changed. None if it is not to be found in its file."""
        if not (found := self.now.of(test)):
            return None if test.path in self.tests else False
        old = self._predecessors.get(found[0])
        return not old or old.body != found[0].body or old in self._taken

    def taken_from(self, test: Case) -> list[str]:
        """The removed or altered lines that it may depend on: all but those of other tests."""
        if found := self.now.of(test):
            owners = [self._predecessors.get(each) for each in found]
        else:
            owners = [each for each in self._taken if each and test.path in (None, each.path)]
        return [line for owner in {None, *owners} for line in self._taken.get(owner, [])]

    def reasserts_inline(self, test: Case) -> bool:
        """Whether it asserts something else, and is in a source file, so cannot be tried."""
        pairs = ((self._predecessors.get(new), new) for new in self.now.of(test))
        return any(
            old and not is_test(new.path) and {*old.checks} - {*new.checks} for old, new in pairs
        )

    def line_of(self, test: Case) -> int | None:
        return next((each.line for each in self.now.of(test) if each.path == test.path), None)

    @cached_property
    def _sides(self) -> tuple[Tests, Tests]:
        return tests_in(self.revisions)

    @cached_property
    def _then(self) -> Definitions:
        return Definitions(self._sides[0].cases, {f.old_path: f.path for f in self.diff.files})

    @cached_property
    def _predecessors(self) -> dict[Definition, Definition]:
        before, after = self._sides
        return {new: old for old, new in successors_of(before.cases, after.cases).items()}

    @cached_property
    def _taken(self) -> dict[Definition | None, list[str]]:
        """The lines that were removed or altered, by the test that had them. None is no test."""
        taken = defaultdict[Definition | None, list[str]](list)
        for file in self.diff.files:
            tests = [each for each in self._sides[0].cases if each.path == file.path]
            owners = {line: each for each in tests for line in range(each.line, each.end + 1)}
            for number, text in _removed(file) if tests or is_test(file.path) else ():
                if (owner := owners.get(number)) or (is_test(file.path) and file.blob):
                    taken[owner].append(text)
        return dict(taken)


def _removed(file: FileChange) -> Iterator[tuple[int, str]]:
    """Not counting lines that are only indented, nor in code those that expect nothing less."""
    if file.binary and file.old_blob not in (None, file.blob):
        yield 0, file.path
    for hunk in file.hunks:
        added = Counter(_trimmed(line.value) for line in hunk if line.is_added)
        for line in hunk:
            if not line.is_removed:
                continue
            text = _trimmed(line.value)
            added[text] -= 1
            is_harmless = _EXPECTS_NOTHING.match(text) or any(_extends(text, new) for new in added)
            if added[text] < 0 and not (language_of(file.path) and is_harmless):
                yield line.source_line_no or 0, text


def _trimmed(line: str) -> str:
    return line.strip().removesuffix(",")


def _extends(loop: str, longer: str) -> bool:
    """Whether a table on one line only gained rows."""
    rest = iter(longer)
    return (
        bool(LOOP.search(loop))
        and longer.count(",") > loop.count(",")
        and all(c in rest for c in loop)
    )
