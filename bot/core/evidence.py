"""What the harness saw when it ran the tests."""

from collections.abc import Collection
from typing import Literal

from bot.core.findings import Observation
from bot.core.values import Span, Value


class PassedTest(Value):
    id: str
    new: bool = False
    fails_on_old_code: bool | None = False  # None if it could not be tried there

    @property
    def is_touched(self) -> bool:
        return self.new or self.fails_on_old_code is not False

    @property
    def description(self) -> str:
        fate = {True: "fails on", False: "passes on", None: "not tried on"}[self.fails_on_old_code]
        return f"{self.id}  [{'new; ' * self.new}{fate} the old code]"


class ChangedLines(Value):
    """Of one file's added lines that can run, those that the tests did and did not reach."""

    covered: int
    missed: tuple[int, ...]


class Evidence(Value):
    span: Span
    outcome: Literal["passed", "failed", "unavailable"]
    summary: str
    output: str = ""
    untested_because: str | None = None  # if the repository's CI stands in for the harness
    passed: tuple[PassedTest, ...] = ()  # empty if the runner names no tests
    flaky: tuple[str, ...] = ()
    already_failing: tuple[str, ...] = ()
    coverage: dict[str, ChangedLines] | None = None  # None if it was not measured
    observations: tuple[Observation, ...] = ()

    def within(self, paths: Collection[str] | None) -> "Evidence":
        """The share of one task, of a run that it had with others."""
        if paths is None:
            return self
        return self.but(
            coverage=self.coverage and {p: self.coverage[p] for p in self.coverage if p in paths},
            observations=tuple(item for item in self.observations if item.path in paths),
        )
