"""A run: the whole stored state of one feature or one pull request's review."""

from datetime import datetime
from typing import Literal

from bot.core.delegation import Edits
from bot.core.evidence import Evidence
from bot.core.findings import Finding
from bot.core.leave import Leave
from bot.core.submissions import Assessment, Work
from bot.core.values import Judge, Request, Span, Validator, Value

MAX_CYCLES = 2


class Position(Value):
    """Where the change stands, as its repository last told us."""

    span: Span
    branch: str
    base_branch: str
    trusted: str
    open: bool = True
    draft: bool = False
    labels: frozenset[str] = frozenset()
    description: Request | None = None
    unpushable: str | None = None  # why Gatecrew may not push to the branch
    called_off: str | None = None  # why the issue no longer asks for the feature


class Verdict(Value):
    span: Span
    approved: bool


class Gate(Value):
    subject: str = "change"
    validator: Validator
    cycles: int = 0
    verdict: Verdict | None = None


class Coverage(Value):
    files: int
    skipped: dict[str, str]  # path to reason


class Outgoing(Value):
    sent: bool = False  # it may have reached GitHub, even if the write seemed to fail


class Round(Outgoing):
    """What the critic or reviewer, or both, said of one commit."""

    kind: Literal["round"] = "round"
    span: Span
    assessments: dict[Judge, Assessment]
    coverage: Coverage
    failure: str | None = None


class Draft(Outgoing):
    """A commit that is made but not yet pushed, with all it takes to make it again."""

    kind: Literal["draft"] = "draft"
    commit: str
    edits: Edits
    message: str
    made_at: datetime
    work: Work
    evidence: Evidence | None = None


Cause = Literal["draft", "stranger", "cancelled", "deadlock", "no_evidence", "fault"]


class Wait(Value):
    """Work is stopped until a person acts, or until the deadline."""

    cause: Cause
    reason: str
    deadline: datetime
    lapsed: bool = False


class Shown(Value):
    """What was last published, so that only what differs is written again."""

    heads: frozenset[str] = frozenset()  # commits that may have a check of this run's
    check: str = ""
    status: str = ""
    status_comment: int | None = None
    notice: str = ""
    labelled: bool | None = False
    resolved: frozenset[str] = frozenset()

    def in_doubt(self, head: str | None) -> "Shown":
        """What to assume if publishing breaks off half way."""
        heads = self.heads | {head} if head else self.heads
        return self.but(heads=heads, check="", status="", labelled=None)


class Run(Value):
    id: str
    kind: Literal["feature", "review"]
    request: Request
    gates: tuple[Gate, ...]
    issue: int | None = None
    pull: int | None = None
    position: Position | None = None

    # What people have said.
    asked_by: str | None = None
    requests: int = 0  # how often a person has told this run to do something
    just_asked: bool = False  # a command came in for this turn
    admitted: bool = True  # the latest change came from, or was let in by, a writer
    taken_over: bool = False
    leave: Leave = Leave()

    # How far the work has come.
    implemented: bool = False
    findings: tuple[Finding, ...] = ()
    evidence: Evidence | None = None
    coverage: Coverage | None = None
    rounds: int = 0
    outbox: Round | Draft | None = None
    finished: bool = False
    closed: bool = False
    wait: Wait | None = None
    declined: str | None = None  # why the latest request was not carried out
    shown: Shown = Shown()

    @property
    def at(self) -> Position:
        assert self.position, "a run is located before it is moved"
        return self.position

    @property
    def is_building(self) -> bool:
        """Whether the branch is Gatecrew's to work on. Afterwards it is like anyone else's."""
        return self.kind == "feature" and not self.finished and not self.taken_over

    @property
    def may_push(self) -> bool:
        return (self.is_building or self.leave.given) and not self.at.unpushable

    @property
    def needs_human(self) -> bool:
        """Whether someone should be called, as opposed to the check merely saying so."""
        cause = self.wait.cause if self.wait and not self.closed else None
        return cause in ("deadlock", "no_evidence", "fault")

    @property
    def evidence_here(self) -> Evidence | None:
        """The test run of the present head, if there has been one."""
        here = self.evidence and self.position and self.evidence.span.head == self.at.span.head
        return self.evidence if here else None

    def gate(self, validator: Validator) -> Gate:
        return next(gate for gate in self.gates if gate.validator == validator)

    def with_gate(self, validator: Validator, **changes: object) -> "Run":
        gates = (
            gate.but(**changes) if gate.validator == validator else gate for gate in self.gates
        )
        return self.but(gates=tuple(gates))

    def has_judged(self, gate: Gate) -> bool:
        return gate.verdict is not None and gate.verdict.span == self.at.span

    def has_passed(self, gate: Gate) -> bool:
        approval = Verdict(span=self.at.span, approved=True)
        return gate.verdict == approval and not self.is_blocked(gate)

    def has_refused(self, gate: Gate) -> bool:
        return self.has_judged(gate) and not self.has_passed(gate)

    def is_blocked(self, gate: Gate) -> bool:
        return any(finding.blocks for finding in self.open_findings(gate))

    def open_findings(self, *gates: Gate) -> tuple[Finding, ...]:
        roles = {gate.validator for gate in gates}
        return tuple(item for item in self.findings if item.open and item.role in roles)

    @property
    def blockers(self) -> tuple[Finding, ...]:
        return tuple(finding for finding in self.findings if finding.blocks)

    @property
    def newest_findings(self) -> tuple[Finding, ...]:
        return tuple(finding for finding in self.findings if finding.round == self.rounds)

    def reconsidered(self, round_: Round) -> tuple[Finding, ...]:
        """The earlier findings that this round confirmed as settled, or as still open."""
        ids = {item.id for said in round_.assessments.values() for item in said.confirmations}
        return tuple(finding for finding in self.findings if finding.id in ids)

    @property
    def all_passed(self) -> bool:
        return all(self.has_passed(gate) for gate in self.gates)


def new_feature(run_id: str, request: Request, issue: int | None = None) -> Run:
    gates = (Gate(validator="tests"), Gate(validator="critic"), Gate(validator="reviewer"))
    return Run(id=run_id, kind="feature", request=request, gates=gates, issue=issue)


def new_review(run_id: str, pull: int | None = None) -> Run:
    gates = (Gate(validator="critic"), Gate(validator="reviewer"))
    return Run(id=run_id, kind="review", request=Request(title=""), gates=gates, pull=pull)
