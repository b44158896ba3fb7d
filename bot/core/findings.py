"""The one shape of a finding, whoever raised it."""

from collections.abc import Iterable
from string import digits
from typing import Literal, Protocol, TypeVar

from bot.core.people import Decision, Remark
from bot.core.reproduction import Reproduction
from bot.core.subjects import CHANGE
from bot.core.values import Validator, Value

Severity = Literal["blocking", "minor"]

_PREFIXES: dict[Validator, str] = {
    "critic": "C",
    "reviewer": "R",
    "qa": "Q",
    "static": "S",
    "tests": "F",
    "plan": "P",
    "score": "QS",
    "ci": "CI",
    "person": "H",
}


class Observation(Value):
    """What code, as opposed to an agent, found wrong."""

    key: str  # the same for the same fault on a later commit, wherever its line has moved
    severity: Severity = "blocking"
    path: str | None = None
    line: int | None = None
    title: str
    body: str
    remedy: str


class Place(Value):
    path: str
    line: int | None


class Finding(Observation):
    """One role's word on a fault. All words on one fault have one id: see `twins`."""

    key: str = ""  # an agent's has none
    id: str
    role: Validator
    subject: str = CHANGE
    commit: str  # where its path and line hold
    quote: str = ""
    replacement: str | None = None  # for the quoted lines, if it applies cleanly
    round: int | None = None  # the review that raised it
    posted: bool = False  # whether a review is known to have given its words
    reconsidered_in: int | None = None  # and the last one that looked at it again
    stood_here: bool = False  # an earlier run raised or held it on the commit under review
    settled_at: str | None = None
    withdrawn: bool = False  # closed as mistaken, as opposed to mended
    dismissal: Decision | None = None
    remarks: tuple[Remark, ...] = ()  # by people, and not yet answered
    answer: str = ""  # its producer's latest word on it
    reply: str = ""  # and that of the role that raised it
    challenge: str = ""  # how it fared with the verifier
    reproduction: Reproduction | None = None
    also: tuple["Finding", ...] = ()  # its open twins, once they are folded into it

    @property
    def open(self) -> bool:
        return self.settled_at is None

    @property
    def blocks(self) -> bool:
        return self.open and self.severity == "blocking"

    @property
    def reproductions(self) -> tuple[Reproduction, ...]:
        """Its own, and any other that a twin has."""
        every = (item.reproduction for item in (self, *self.also) if item.reproduction)
        return tuple({shown.probe: shown for shown in every}.values())

    @property
    def waived(self) -> bool:
        """Whether code still sees it, and an agent has ruled that it is justified."""
        return bool(self.key and self.reply and not self.open and not self.dismissal)

    @property
    def place(self) -> str:
        nowhere = {"tests": "test run", "ci": "CI"}.get(self.role, self.subject)
        return f"{self.path}:{self.line}" if self.line else self.path or nowhere


class _Graded(Protocol):
    @property
    def severity(self) -> Severity: ...


G = TypeVar("G", bound=_Graded)


def in_order(findings: Iterable[G]) -> list[G]:
    return sorted(findings, key=lambda finding: finding.severity != "blocking")


def next_id(findings: Iterable[Finding], role: Validator) -> str:
    prefix = _PREFIXES[role]
    taken = (item.id for item in findings if item.id.rstrip(digits) == prefix)
    return f"{prefix}{1 + max((int(name.removeprefix(prefix)) for name in taken), default=0)}"
