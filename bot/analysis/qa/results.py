"""What a suite did on one tree."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal

from bot.core.caps import Stop
from bot.core.text import one_line
from bot.core.values import Value

# A broken case is not a test. It is a file or package whose tests were cut short or never began.
Status = Literal["passed", "failed", "skipped", "flaky", "broken"]
Hits = dict[str, dict[int, bool]]  # for each file, whether each line that can run did

NOTHING_RAN = "No test ran."
BUILD_FAILED = "The build failed."
MAX_NAME = 300


class Case(Value):
    path: str | None
    name: str
    status: Status
    detail: str = ""  # why it did not pass
    symptom: str = ""  # the same for two failures that are alike

    @property
    def id(self) -> str:
        return "::".join(filter(None, (self.path, self.name)))


class Results(Value):
    cases: tuple[Case, ...] = ()  # empty if the runner names no tests
    fault: str | None = None  # what went wrong, beyond the tests that are named as failing
    stop: Stop | None = None
    cut_short: bool = False  # a failure may have kept other tests from running
    log: str = ""

    def having(self, *statuses: Status) -> list[Case]:
        return [case for case in self.cases if case.status in statuses]

    @property
    def finished(self) -> bool:
        return self.fault in (None, NOTHING_RAN)

    @property
    def whole(self) -> bool:
        """Whether a test that is not named here does not exist."""
        return self.finished and not self.cut_short

    @property
    def clean(self) -> bool:
        return not (self.fault or self.cut_short or self.having("failed", "flaky"))

    def then(self, rerun: "Results") -> "Results":
        """Two runs as one. Only a pass makes up for a failure, and the test is then flaky."""
        cases = {case.id: case for case in rerun.cases}
        for first in self.having("passed", "failed"):
            again = cases.get(first.id)
            if again and {first.status, again.status} == {"passed", "failed"}:
                cases[first.id] = first.but(status="flaky", detail=first.detail or again.detail)
            elif first.status == "failed":
                cases[first.id] = first
        return rerun.but(cases=tuple(cases.values()))


def distinct(cases: Iterable[Case]) -> tuple[Case, ...]:
    """Names of one line each, numbered where a runner gave two tests the same."""
    seen: Counter[str] = Counter()
    renamed = []
    for case in cases:
        case = plain = case.but(name=one_line(case.name)[:MAX_NAME])
        while seen[case.id]:
            seen[plain.id] += 1
            case = plain.but(name=f"{plain.name} ({seen[plain.id]})")
        seen[case.id] += 1
        renamed.append(case)
    return tuple(renamed)


def a_few(names: Sequence[str], shown: int = 3, width: int = 80) -> str:
    short = [name if len(name) <= width else f"…{name[-width:]}" for name in names[:shown]]
    more = f" and {len(names) - shown} more" if len(names) > shown else ""
    return ", ".join(short) + more
