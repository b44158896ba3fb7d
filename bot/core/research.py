"""The state of a research, and every decision about it that is not the supervisor's."""

from collections.abc import Sequence
from typing import Literal, Self

from bot.core.delegation import Note, Report
from bot.core.findings import Finding, next_id
from bot.core.gates import MAX_CYCLES
from bot.core.research_forms import Assignment, Contribution, Critique
from bot.core.values import Speaker, Value
from bot.core.wording import who

MAX_DELEGATIONS = 10


class Errand(Value):
    """A delegation by the supervisor, and what came of it."""

    id: str
    role: Speaker
    objective: str
    work: Contribution | None = None
    failure: str | None = None

    def after(self, report: Report) -> Self:
        work = Contribution.model_validate(report.submission) if report.submission else None
        return self.but(work=work, failure=report.failure)


class Research(Value):
    topic: str
    head: str  # where its citations hold
    delegations: tuple[Errand, ...] = ()
    closing: str = ""  # the supervisor's last word
    report: str | None = None
    reason: str | None = None  # why there is no report, or why its checking was cut short
    verdict: Literal["approved", "changes_requested", "incomplete"] = "incomplete"
    raised: tuple[Finding, ...] = ()
    cycles: int = 0

    @property
    def approved(self) -> bool:
        return self.verdict == "approved"

    @property
    def findings(self) -> tuple[Finding, ...]:
        """Those that remain."""
        return tuple(finding for finding in self.raised if finding.open)

    @property
    def needs_revision(self) -> bool:
        return self.verdict == "changes_requested" and self.cycles < MAX_CYCLES and not self.reason

    def judged(self, report: Report) -> Self:
        if not report.submission:
            return self.but(verdict="incomplete", reason=report.failure)
        critique = Critique.model_validate(report.submission)
        closed = {item.id for item in critique.confirmations if item.status != "open"}
        replies = {item.id: item.note for item in critique.confirmations}
        raised = [
            old.but(reply=replies[old.id], settled_at=self.head if old.id in closed else None)
            if old.open
            else old
            for old in self.raised
        ]
        for flaw in critique.findings:
            name = next_id(raised, "critic")
            raised.append(Finding(id=name, role="critic", commit=self.head, **dict(flaw)))
        unsure = critique.verdict == "incomplete"
        reason = f"The critic could not judge it. {critique.summary}" if unsure else None
        return self.but(verdict=critique.verdict, raised=tuple(raised), reason=reason)


def refusal(role: Speaker, assignment: Assignment, errands: Sequence[Errand]) -> str | None:
    """Why this delegation cannot follow those."""
    left = MAX_DELEGATIONS - len(errands)
    if left <= 0:
        return f"All {MAX_DELEGATIONS} delegations are used. Call `finish`."
    if left == 1 and role != "writer":
        return "The last delegation is kept for the writer. Use it, or call `finish`."
    finished = [errand.id for errand in errands if errand.work]
    if missing := [name for name in assignment.draws_on if name not in finished]:
        return (
            f"There is no finished work named {', '.join(missing)}. "
            f"You can draw on: {', '.join(finished) or 'nothing yet'}."
        )
    return None


def notes_from(errands: Sequence[Errand]) -> list[Note]:
    return [
        Note(author=f"{who(errand.role)} ({errand.id})", text=errand.work.text)
        for errand in errands
        if errand.work
    ]


def latest_report(errands: Sequence[Errand]) -> str | None:
    drafts = [errand.work.text for errand in errands if errand.work and errand.role == "writer"]
    return drafts[-1] if drafts else None
