"""How a run changes as its work gets done."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from bot.core.errors import GatecrewError
from bot.core.events import FIX_LABEL
from bot.core.gates import Gate
from bot.core.leave import Leave
from bot.core.moves import next_move
from bot.core.outbox import Commit, Draft, Round
from bot.core.patience import pause_for
from bot.core.people import Announcement
from bot.core.position import Position
from bot.core.rounds import assessed
from bot.core.run import Cause, Part, Run, Wait
from bot.core.subjects import CHANGE, QUALITY
from bot.core.submissions import Answer
from bot.core.verdicts import tested
from bot.core.wishes import granted

PATIENCE = timedelta(days=30)


def located(run: Run, position: Position) -> Run:
    """Take in where the change stands now, and drop whatever that makes stale."""
    before, request = run.position, position.description or run.request
    run = run.but(position=position, closed=not position.open, request=request, delayed=frozenset())
    run = run.but(ci_wait=run.ci_wait and run.ci_wait.but(is_due=True))
    rebased = before is not None and before.base_branch != position.base_branch
    # Until a feature has a branch, its span merely follows the default branch.
    has_change = run.parts or run.kind == "review"
    if has_change and (rebased or not before or before.span != position.span):
        run = _overtaken(run)
    if before and before.span.base != position.span.base:
        run = _upon(run, position.span.base)
    if rebased:
        for gate in run.gates_of(CHANGE):
            run = run.with_gate(gate, verdict=None, seen=None)
    if position.called_off and run.pull and run.just_asked:
        run = run.but(taken_over=True)
    if run.closed and run.just_asked:
        run = declined(run, "This pull request is closed. Reopen it to go on.")
    if FIX_LABEL not in position.labels:
        run = run.but(leave=run.leave.but(by_label="none"))
    return run.but(outbox=None) if isinstance(run.outbox, Draft) and not run.may_push else run


def _upon(run: Run, base: str) -> Run:
    """The base was merged in, and what came with it is no task's doing."""
    parts = {name: part.but(start=base) for name, part in run.parts.items()}
    return run.but(position=run.at.but(span=run.at.span.but(base=base)), parts=parts)


def _overtaken(run: Run) -> Run:
    """The change has moved on: most waits are over, and what was not yet published is void."""
    outbox, head = run.outbox, run.at.span.head
    is_called_off = run.is_own and run.wait and run.wait.cause == "cancelled"
    run = (run if is_called_off else resumed(run)).but(outbox=None, coverage=None, ci_wait=None)
    if isinstance(outbox, Draft) and outbox.sent and outbox.span.head == head:
        return pushed(run, outbox, run.pull)  # it landed, though the push seemed to fail
    if isinstance(outbox, Round) and outbox.sent:
        run = assessed(run, outbox)
    parts = {
        subject: part if run.has_passed(*run.gates_of(subject)) else part.but(head=head)
        for subject, part in run.parts.items()
    }
    return run.but(parts=parts)


def resumed(run: Run) -> Run:
    """End a wait. A fix that was asked for before it is over, unless it is asked for again."""
    return run.but(wait=None, leave=run.leave.but(by_command="none")) if run.wait else run


def disputed(run: Run, subject: str, answers: Sequence[Answer]) -> Run:
    """The producer changed nothing, so those who raised the findings look again."""
    gates = _gates_answered(run, subject, answers)
    if any(gate.validator == "tests" for gate in gates):
        run = run.but(evidence=None)
    run = _answered(_unjudged(run, gates) if gates else run, subject, answers)
    return granted(run, answers, None)


def _unjudged(run: Run, gates: Sequence[Gate]) -> Run:
    """The score goes too, as it rests on the other verdicts."""
    for gate in (*gates, run.gate(gates[0].subject, "score")):
        run = run.with_gate(gate, verdict=None)
    return run


def pushed(run: Run, draft: Draft, pull: int | None) -> Run:
    # After a merge the gates are seen through again, unless a person's commit had not passed them.
    may_mend = run.is_own_head or run.has_passed(*run.gates)
    position = run.at.but(span=run.at.span.but(head=draft.span.head))
    first = Announcement(proposal=position.proposal, at=draft.made_at)
    run = run.but(announced=run.announced or first)
    run = run.but(position=position, pull=pull, outbox=None, granted=run.granted | draft.manifests)
    for commit in draft.commits:
        run = granted(_answered(run, commit.subject, commit.answers), commit.answers, commit.id)
        if commit.merges:
            leave = run.leave.but(by_command="under_way") if may_mend else run.leave
            run = _upon(run.but(position=run.at.but(conflicts=()), leave=leave), commit.merges)
        if commit.subject == QUALITY:
            run = run.but(seal=draft.span)
        elif run.kind == "feature":
            run = _credited(run, commit, draft.span.base)
    return run


def adopted(run: Run, subject: str, paths: tuple[str, ...]) -> Run:
    part = Part(start=run.at.span.base, head=run.at.span.head, paths=paths)
    return run.but(parts=run.parts | {subject: part})


def _credited(run: Run, commit: Commit, start: str) -> Run:
    part = run.parts.get(commit.subject) or Part(start=start, head=start)
    part = part.but(
        head=commit.id,
        commits=(*part.commits, commit.id),
        paths=tuple(sorted({*part.paths, *commit.paths})),
    )
    run = run.but(parts=run.parts | {commit.subject: part})
    return tested(run, commit.subject, commit.failed_alone) if commit.failed_alone else run


def _answered(run: Run, subject: str, answers: Sequence[Answer]) -> Run:
    for gate in filter(run.is_blocked, _gates_answered(run, subject, answers)):
        run = run.with_gate(gate, cycles=gate.cycles + 1)
    said = {item.id: f"{item.outcome.capitalize()}: {item.note}" for item in answers}
    findings = (item.but(answer=said.get(item.id, item.answer)) for item in run.findings)
    return run.but(findings=tuple(findings), leave=run.leave.answered())


def _gates_answered(run: Run, subject: str, answers: Sequence[Answer]) -> list[Gate]:
    ids = {answer.id for answer in answers}
    gates = run.gates_of(subject)
    return [gate for gate in gates if ids & {item.id for item in run.open_findings(gate)}]


def declined(run: Run, reason: str) -> Run:
    return run.but(declined=reason, leave=run.leave.answered(), just_asked=False)


def stopped(run: Run, cause: Cause, reason: str, now: datetime) -> Run:
    return run.but(wait=Wait(cause=cause, reason=reason, since=now, deadline=now + PATIENCE))


def failed(run: Run, error: GatecrewError, now: datetime) -> Run:
    pause = pause_for(error)
    return stopped(run.but(has_paused=True) if pause else run, pause or "fault", str(error), now)


def tidied(run: Run, now: datetime) -> Run:
    """End what has run out by the end of a turn."""
    run = run.but(just_asked=False)
    if run.wait and now >= run.wait.deadline:
        return run.but(wait=run.wait.but(lapsed=True), leave=Leave())
    if not run.wait and not next_move(run) and not run.awaits_ci:
        return run.but(leave=run.leave.but(by_command="none"))
    return run
