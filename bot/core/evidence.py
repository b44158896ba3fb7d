"""What the harness saw when it ran the tests."""

from typing import Literal

from bot.core.findings import Observation
from bot.core.values import Span, Value


class PassedTest(Value):
    id: str
    new: bool = False
    fails_on_old_code: bool | None = False  # None if it could not be tried there


class ChangedLines(Value):
    """Of one file's added lines that can run, those that the tests did and did not reach."""

    covered: int
    missed: tuple[int, ...]


class Evidence(Value):
    span: Span
    outcome: Literal["passed", "failed", "unavailable"]
    summary: str
    output: str = ""
    passed: tuple[PassedTest, ...] = ()  # empty if the runner names no tests
    flaky: tuple[str, ...] = ()
    already_failing: tuple[str, ...] = ()
    coverage: dict[str, ChangedLines] | None = None  # None if it was not measured
    observations: tuple[Observation, ...] = ()
