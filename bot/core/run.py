"""A run: the whole stored state of one feature or one pull request's review."""

from collections.abc import Callable, Iterable
from datetime import datetime
from typing import Literal, get_args

from pydantic import Field

from bot.core.events import PLAN_LABEL
from bot.core.evidence import Evidence
from bot.core.findings import Finding
from bot.core.gates import REVIEW, Gate, Verdict, Version, validators_of
from bot.core.leave import Leave
from bot.core.outbox import Coverage, Draft, Round
from bot.core.papers import Papers
from bot.core.people import Announcement, Override, Remark, Response, Spot
from bot.core.position import Position, Shown
from bot.core.sizing import Course, Sizing, course_for
from bot.core.spec import Requirement
from bot.core.subjects import CHANGE, DOCUMENTS, NOTES, SPEC, TASKS, Hold, is_task
from bot.core.tasks import Task, waves
from bot.core.text import digest
from bot.core.twins import as_one, by_id, folded
from bot.core.values import Request, Span, Validator, Value

Cause = Literal[
    "draft",
    "stranger",
    "cancelled",
    "questions",
    "split",
    "approval",
    "permission",
    "deadlock",
    "no_evidence",
    "ci",
    "fault",
    "budget",
    "outage",
]


class Wait(Value):
    """Work is stopped until a person acts, or until the deadline."""

    cause: Cause
    reason: str
    since: datetime
    deadline: datetime
    lapsed: bool = False


class CiWait(Value):
    """Work is at rest until the repository's own checks on this commit have ended."""

    head: str
    since: datetime
    next_look: datetime  # in case their webhooks are lost
    is_due: bool = False


class Part(Value):
    """The work that has been pushed for one subject."""

    start: str
    head: str  # the last commit that was made for it, or that a person pushed while it was open
    commits: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()


class Run(Value):
    id: str
    kind: Literal["feature", "review"]
    request: Request
    issue: int | None = None
    pull: int | None = None
    position: Position | None = None

    # What people have said.
    asked_by: str | None = None
    asked_at: Spot | None = None
    requests: int = 0  # how often a person has told this run to do something
    just_asked: bool = False  # a command came in for this turn
    admitted: bool = True  # the latest change came from, or was let in by, a writer
    taken_over: bool = False
    hands_off: bool = False  # told to start nothing more unasked
    leave: Leave = Leave()
    labels: frozenset[str] = frozenset()  # those that steer a feature
    answers: tuple[str, ...] = ()
    research: str = ""
    announced: Announcement | None = None
    override: Override | None = None
    responses: tuple[Response, ...] = ()
    granted: dict[str, str] = Field(default_factory=dict)  # approved manifests, by path

    # How the feature is to be built.
    sizing: Sizing | None = None
    questions: tuple[str, ...] = ()
    holds: tuple[Hold, ...] = ()  # the config's
    folder: str = ""
    papers: Papers = Papers()

    # How far the work has come.
    parts: dict[str, Part] = Field(default_factory=dict)
    reached: tuple[Gate, ...] = ()
    findings: tuple[Finding, ...] = ()
    evidence: Evidence | None = None
    coverage: Coverage | None = None
    rounds: int = 0
    seal: Span | None = None  # the harness's commit of quality.md, upon the one that was judged
    outbox: Round | Draft | None = None
    finished: bool = False
    closed: bool = False
    wait: Wait | None = None
    ci_wait: CiWait | None = None
    delayed: frozenset[str] = frozenset()  # the agents that are waiting out the model's faults
    has_paused: bool = False  # so work may be shelved that rests on the span as it was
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
        is_called_for = self.is_tended and bool(self.wishes or self.at.conflicts)
        return (self.is_building or self.leave.given or is_called_for) and not self.at.unpushable

    @property
    def is_own(self) -> bool:
        """Whether the pull request is Gatecrew's, finished or not."""
        return self.kind == "feature" and not self.taken_over

    @property
    def is_tended(self) -> bool:
        return self.is_own and (self.is_building or not self.hands_off)

    @property
    def is_own_head(self) -> bool:
        head = self.at.span.head
        return self.is_sealed or any(head in part.commits for part in self.parts.values())

    @property
    def wishes(self) -> tuple[Finding, ...]:
        """People's review comments that have yet to be dealt with."""
        return tuple(
            item for item in self.findings if item.role == "person" and item.remarks and item.open
        )

    @property
    def awaits_ci(self) -> bool:
        wait = self.ci_wait
        return bool(wait and not wait.is_due and wait.head == self.at.span.head)

    @property
    def is_overridden(self) -> bool:
        return bool(self.override and self.position and self.override.proposal == self.at.proposal)

    def questioned(self, role: Validator) -> tuple[Finding, ...]:
        """The role's findings on which a person awaits its answer."""
        return as_one(
            item for item in self.findings if item.role == role and item.remarks and item.open
        )

    def responding(self, remarks: Iterable[Remark], text: str) -> "Run":
        responses = (Response(to=remark, text=text) for remark in remarks)
        return self.but(responses=(*self.responses, *responses))

    @property
    def needs_human(self) -> bool:
        """Whether someone should be called, as opposed to the check merely saying so."""
        quiet = ("draft", "stranger", "cancelled")
        return bool(
            self.wait and self.wait.cause not in quiet and not (self.closed or self.is_overridden)
        )

    # What there is to judge.

    @property
    def course(self) -> Course | None:
        has_spec = SPEC in self.parts
        if self.taken_over or (self.finished and has_spec and SPEC not in self.papers.written):
            return Course(size="quick", reason="It is in people's hands, and judged as a whole.")
        return course_for(self.sizing, self.labels, has_spec=has_spec)

    @property
    def is_full(self) -> bool:
        return self.course is not None and self.course.size == "full"

    @property
    def subjects(self) -> tuple[str, ...]:
        if not self.is_full:
            return (CHANGE,)
        tasks = (task.id for wave in waves(self.tasks) for task in wave)
        return (*DOCUMENTS, *tasks, NOTES, CHANGE)

    @property
    def tasks(self) -> tuple[Task, ...]:
        return self.papers.tasks if self.is_full and TASKS in self.parts else ()

    @property
    def documents(self) -> dict[str, str]:
        return {name: self.document(name) for name in DOCUMENTS} if self.is_full else {}

    def document(self, name: str) -> str:
        return f"{self.folder}/{name}.md"

    def task(self, subject: str) -> Task | None:
        return next((task for task in self.tasks if task.id == subject), None)

    def requirements_of(self, subject: str) -> tuple[Requirement, ...]:
        if not self.is_full:
            return (Requirement(id="REQ-1", text=self.request.title),)
        task, every = self.task(subject), self.papers.spec.requirements
        return tuple(item for item in every if not task or item.id in task.requirements)

    @property
    def is_sealed(self) -> bool:
        return self.seal is not None and self.seal.head == self.at.span.head

    def span_of(self, subject: str) -> Span:
        if is_task(subject) and subject in self.parts:
            return self.at.span.but(base=self.parts[subject].start)
        if self.seal and self.is_sealed:
            return self.at.span.but(head=self.seal.base)
        return self.at.span

    def paths_of(self, subject: str) -> tuple[str, ...] | None:
        """None is every path."""
        return self.parts[subject].paths if subject != CHANGE and subject in self.parts else None

    def version_of(self, subject: str) -> Version:
        """Each subject rests on the documents before it, so editing one reopens all after it."""
        spec, design, tasks = (self.papers.versions.get(name, "") for name in DOCUMENTS)
        if subject in DOCUMENTS:
            *before, own = (spec, design, tasks)[: DOCUMENTS.index(subject) + 1]
            return Version(basis=digest(*before), own=own)
        if subject == CHANGE:
            span = self.span_of(CHANGE)
            return Version(
                basis=digest(spec, design, str(self.is_full)), own=f"{span.base}..{span.head}"
            )
        part = self.parts.get(subject)
        basis = digest(spec, design, repr(self.task(subject)))
        return Version(basis=basis, own=part.head if part else "")

    def evidence_for(self, subject: str) -> Evidence | None:
        here = self.evidence and self.position and self.evidence.span == self.span_of(subject)
        return self.evidence if here else None

    # How it has been judged.

    @property
    def gates(self) -> tuple[Gate, ...]:
        return tuple(gate for subject in self.subjects for gate in self.gates_of(subject))

    def gates_of(self, subject: str) -> tuple[Gate, ...]:
        holds = get_args(Hold) if PLAN_LABEL in self.labels else self.holds
        validators = REVIEW if self.kind == "review" else validators_of(subject, holds)
        if self.kind == "feature" and self.pull and subject == CHANGE:
            validators += ("ci",)
        return tuple(self.gate(subject, validator) for validator in validators)

    def gate(self, subject: str, validator: Validator) -> Gate:
        known = (g for g in self.reached if (g.subject, g.validator) == (subject, validator))
        return next(known, None) or Gate(subject=subject, validator=validator)

    def with_each(self, change: Callable[[Finding], Finding]) -> "Run":
        return self.but(findings=tuple(map(change, self.findings)))

    def with_gate(self, gate: Gate, **changes: object) -> "Run":
        now = self.gate(gate.subject, gate.validator)
        others = (other for other in self.reached if other is not now)
        return self.but(reached=(*others, now.but(**changes)))

    def verdict_on(self, gate: Gate) -> Verdict | None:
        """Its verdict on the present version. A refusal lasts only as long as its blockers."""
        verdict = gate.verdict
        if not verdict or verdict.version != self.version_of(gate.subject):
            return None
        return verdict if verdict.approved or self.is_blocked(gate) else None

    def has_passed(self, *gates: Gate) -> bool:
        return all(
            (verdict := self.verdict_on(gate)) and verdict.approved and not self.is_blocked(gate)
            for gate in gates
        )

    def has_refused(self, gate: Gate) -> bool:
        return bool(self.verdict_on(gate)) and not self.has_passed(gate)

    def is_blocked(self, gate: Gate) -> bool:
        return any(finding.blocks and gate.owns(finding) for finding in self.findings)

    def findings_of(self, *gates: Gate) -> tuple[Finding, ...]:
        return as_one(item for item in self.findings if any(gate.owns(item) for gate in gates))

    def open_findings(self, *gates: Gate) -> tuple[Finding, ...]:
        return tuple(finding for finding in self.findings_of(*gates) if finding.open)

    @property
    def blockers(self) -> tuple[Finding, ...]:
        return tuple(finding for finding in self.open_findings(*self.gates) if finding.blocks)

    @property
    def newest_findings(self) -> tuple[Finding, ...]:
        """Those of the latest round that people have not been told of."""
        return tuple(folded(twins) for twins in by_id(self.findings) if self._is_news(twins))

    @property
    def reconsidered(self) -> tuple[Finding, ...]:
        """The earlier findings that the latest round confirmed, or has more words on."""
        return tuple(
            folded(twins)
            for twins in by_id(self.findings)
            if any(item.reconsidered_in == self.rounds or _is_untold(item) for item in twins)
            if not self._is_news(twins)
        )

    @property
    def has_untold_findings(self) -> bool:
        return any(map(_is_untold, self.findings))

    def _is_news(self, twins: list[Finding]) -> bool:
        new = {item.severity for item in twins if item.round == self.rounds and item.open}
        known = {
            item.severity
            for item in twins
            if item.round != self.rounds and (item.open or item.reconsidered_in == self.rounds)
        }
        return "blocking" in new - known or bool(new and not known)


def _is_untold(finding: Finding) -> bool:
    return finding.open and bool(finding.round) and not finding.posted


def new_feature(run_id: str, request: Request, issue: int | None = None) -> Run:
    return Run(id=run_id, kind="feature", request=request, issue=issue)


def new_review(run_id: str, pull: int | None = None) -> Run:
    return Run(id=run_id, kind="review", request=Request(title=""), pull=pull)
