"""The one shape of a finding, whoever raised it."""

from collections.abc import Iterable
from typing import Literal, Protocol, TypeVar

from bot.core.values import Validator, Value

Severity = Literal["blocking", "minor"]


class Observation(Value):
    """What code, as opposed to an agent, found wrong."""

    key: str  # the same for the same fault on a later commit, wherever its line has moved
    severity: Severity
    path: str | None
    line: int | None
    title: str
    body: str
    remedy: str


class Finding(Value):
    id: str
    role: Validator
    severity: Severity
    path: str | None
    line: int | None
    title: str
    body: str
    remedy: str
    commit: str
    round: int | None = None  # the review that raised it
    settled_at: str | None = None
    answer: str = ""  # the developer's latest word on it
    reply: str = ""  # and that of the role that raised it

    @property
    def open(self) -> bool:
        return self.settled_at is None

    @property
    def blocks(self) -> bool:
        return self.open and self.severity == "blocking"

    @property
    def place(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path or "test run"


class _Graded(Protocol):
    @property
    def severity(self) -> Severity: ...


G = TypeVar("G", bound=_Graded)


def in_order(findings: Iterable[G]) -> list[G]:
    return sorted(findings, key=lambda finding: finding.severity != "blocking")


def next_id(findings: tuple[Finding, ...], role: Validator) -> str:
    return f"{role[0].upper()}{1 + sum(finding.role == role for finding in findings)}"
