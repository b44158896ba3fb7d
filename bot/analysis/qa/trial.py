"""What one suite's runs say about a change, test by test."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from posixpath import dirname

from bot.analysis.qa.change import Change
from bot.analysis.qa.definitions import family
from bot.analysis.qa.results import Case, Hits, Results
from bot.analysis.qa.suite import Suite
from bot.core.paths import is_test


@dataclass(frozen=True)
class Trial:
    suite: Suite
    change: Change
    head: Results
    hits: Hits | None = None
    base: Results | None = None
    old_code: Results | None = None  # the base, with the head's test files laid over it

    @cached_property
    def already_failing(self) -> list[Case]:
        """The failures that are not the change's. There are none if any could hide another."""
        vanished = any(not self._was_edited(case) for case in self._gone)
        return self.failing_alike if self.head.whole and not vanished else []

    @cached_property
    def failing_alike(self) -> list[Case]:
        """Those that the change did not edit, and that fail just as they do on the base."""
        before = {case.id: case.symptom for case in self._on_base.values() if _failed(case)}
        alike = (case for case in self.head.having("failed") if before.get(case.id) == case.symptom)
        return [case for case in alike if not self.change.rewrites(case)]

    @cached_property
    def failures(self) -> list[Case]:
        excused = {case.id for case in self.already_failing}
        return [case for case in self.head.having("failed") if case.id not in excused]

    @cached_property
    def lost(self) -> list[Case]:
        """Tests that passed on the base, and no longer run."""
        if not self.head.whole:
            return []
        skipped = (self._forerunners.get(case.id) for case in self.head.having("skipped"))
        missing = [*self._gone, *filter(None, skipped)]
        return [case for case in missing if case.status in ("passed", "flaky")]

    @cached_property
    def rewritten(self) -> list[Case]:
        """Tests that pass because what they expect, or depend on, was altered."""
        return [
            test
            for test in self.head.having("passed")
            if (before := self._forerunners.get(test.id))
            if before.status == "passed" or self.change.rewrites(test)
            if self.change.reasserts_inline(test)
            or (self.fails_on_old_code(test) and self.change.taken_from(test))
        ]

    @cached_property
    def names_its_files(self) -> bool:
        """Whether a file from which no test is named is known not to have run."""
        paths = {case.path for case in self.head.cases}
        return self.head.whole and bool(paths) and all(path in self.change.head for path in paths)

    def is_new(self, test: Case) -> bool:
        if self.base is None or test.id in self._forerunners:
            return False
        return self.base.whole or self.change.rewrites(test) is not False

    def fails_on_old_code(self, test: Case) -> bool | None:
        if self.base is None:
            return None
        before = self._forerunners.get(test.id)
        is_as_it_was = before is not None and self.change.rewrites(test) is False
        on_base = _failed(before) if is_as_it_was else None
        if not self.old_code or (test.path and not is_test(test.path)):
            return on_base
        if there := self._on_old_code.get(test.id):
            return _failed(there)
        # An old test is no proof of anything for sharing a file with one that does not load.
        is_written_now = self.is_new(test) or self.change.rewrites(test)
        could_not_load = any(_is_in(place, test) for place in self._unloadable)
        return True if is_written_now and could_not_load else on_base

    @cached_property
    def _unloadable(self) -> set[str | None]:
        """The files and packages that broke on the old code before any test ran. None is all."""
        run = self.old_code
        if not run or run.finished or run.stop:
            return set()
        broken = {case.path for case in run.having("broken")} if run.cases else {None}
        started = self._on_old_code.values()
        return {place for place in broken if not any(_is_in(place, case) for case in started)}

    def _was_edited(self, test: Case) -> bool:
        return self.change.touches(test.path) if test.path else bool(self.change.tests)

    def _lost_lines(self, test: Case) -> bool:
        return self._was_edited(test) and bool(self.change.taken_from(test))

    @cached_property
    def _on_base(self) -> dict[str, Case]:
        return _tests(self.base)

    @cached_property
    def _on_old_code(self) -> dict[str, Case]:
        return _tests(self.old_code)

    @cached_property
    def _gone(self) -> list[Case]:
        kept = {case.id for case in self._forerunners.values()}
        return [case for case in self._on_base.values() if case.id not in kept]

    @cached_property
    def _forerunners(self) -> dict[str, Case]:
        """For each test of the head, the same test on the base."""
        likenesses: list[Callable[[Case, bool], object]] = [
            lambda case, _: case.id,
            self.change.identity,
            # Parameters such as the time of day differ from run to run.
            lambda case, _: case.id if self._lost_lines(case) else (case.path, family(case)),
        ]
        unpaired, pairs = dict(self._on_base), dict[str, Case]()
        for likeness in likenesses:
            alike = defaultdict(list)
            for case in reversed(unpaired.values()):
                alike[likeness(case, True)].append(case.id)
            for case in self.head.cases:
                if case.id not in pairs and (ids := alike.get(likeness(case, False))):
                    pairs[case.id] = unpaired.pop(ids.pop())
        return pairs


def _tests(results: Results | None) -> dict[str, Case]:
    cases = results.cases if results else ()
    return {case.id: case for case in cases if case.status != "broken"}


def _failed(case: Case | None) -> bool | None:
    return {"failed": True, "passed": False}.get(case.status) if case else None


def _is_in(place: str | None, test: Case) -> bool:
    return place in (None, test.path, dirname(test.path or ""))
