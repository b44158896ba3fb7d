"""How people start and steer a run. Only those with write access can."""

from datetime import datetime
from typing import get_args

from bot.core import events, rulings
from bot.core.ci_gate import checks_changed
from bot.core.findings import Observation
from bot.core.gates import Gate
from bot.core.leave import Leave
from bot.core.moves import next_move, subject_in_hand
from bot.core.patience import PAUSES
from bot.core.people import Announcement, Remark, Spot
from bot.core.position import Shown
from bot.core.run import Run, new_feature, new_review
from bot.core.text import clip, digest, one_line
from bot.core.transitions import resumed, stopped
from bot.core.verdicts import decided
from bot.core.wishes import wished

MAX_ANSWER_CHARACTERS = 20_000
_NOTHING_WAITING = "Nothing was waiting for approval when you wrote that."
_NOT_WHAT_WAS_SEEN = (
    "This pull request may have changed since you asked, so nothing was reviewed. "
    "Look at it as it is now, then comment `/gatecrew review`."
)
_REFUSED = "A commit with a new dependency or a protected path was not approved."


def concerns(run: Run | None, event: events.Event) -> bool:
    """Whether the event could change the run, and so whether its sender is worth checking."""
    match event:
        case events.IssueEdited() | events.BaseMoved():
            return False  # the turn that follows sees what has changed
        case events.IssueWithdrawn():
            return bool(run and run.is_own and run.finished)  # an unfinished one's turn sees it
        case events.Replied():
            return bool(run and run.questions and not run.parts and not run.outbox)
        case events.Steered():
            return bool(run and run.is_building)
        case events.Commanded(verb=verb):
            return verb in get_args(events.RunVerb)
        case events.Remarked():
            return bool(run and not run.closed and (event.finding or run.is_own))
        case events.ChecksChanged(head=head):
            return bool(run and run.kind == "feature" and run.position and run.at.span.head == head)
    return True


def heed(run: Run | None, event: events.Event, *, authorised: bool, new_id: str) -> Run | None:
    """The run after an event that concerns it. `new_id` names the run if the event starts one."""
    if isinstance(event, events.PullChanged):
        return _pull_changed(run or new_review(new_id, event.number), event)
    if run and isinstance(event, events.ChecksChanged):
        return checks_changed(run)
    if run and isinstance(event, events.IssueWithdrawn):
        return run.but(hands_off=True, leave=Leave())
    if not authorised:
        # A label is only as good as whoever put it on last.
        if run and isinstance(event, events.FixLabelled):
            return run.but(leave=run.leave.but(by_label="none"))
        return run
    if isinstance(event, events.FeatureLabelled):
        run = _asked(_labelled(run, event, new_id), event)
        return run.but(labels=event.labels) if run.is_building else run
    if run is None and not event.on_pull:
        return None
    run = run or new_review(new_id, event.number)
    return _ruled(run, event) or _told(run, event)


def _ruled(run: Run, event: events.Event) -> Run | None:
    """None if the event is no word on the run's findings or its check."""
    match event:
        case events.Remarked(finding=str(name)) if not run.is_own or _is_open(run, name):
            return rulings.questioned(run, name, _remark(event))
        case events.Remarked():
            return _wished(run, event)
        case events.SkipLabelled():
            reason = f"The label {events.SKIP_LABEL} was put on."
            return rulings.override(run, event.sender, reason, event.proposal)
        case events.Commanded(verb="dismiss"):
            return rulings.dismissed(run, _remark(event), event.finding)
        case events.Commanded(verb="override"):
            return rulings.overridden(run, _remark(event), event)
        case events.Commanded(verb="cancel"):
            return _cancelled(run, event)
    return None


def _is_open(run: Run, name: str) -> bool:
    return any(finding.id == name and finding.open for finding in run.findings)


def _wished(run: Run, event: events.Remarked) -> Run:
    remark, is_free = _remark(event), _waits_for(run, "approval", "deadlock", "no_evidence", "ci")
    run = wished((resumed(run) if is_free else run).but(hands_off=False), remark, event)
    if not (run.wait or run.is_overridden):
        return run
    text = "This is on the list, but the work is stopped. The check says how to go on."
    return run.responding([remark.but(id=f"{remark.id} noted")], text)


def _remark(event: events.Commanded | events.Remarked) -> Remark:
    spot = Spot(number=event.number, thread=event.thread)
    return Remark(by=event.sender, text=event.text, spot=spot, id=str(event.comment))


def _cancelled(run: Run, event: events.Commanded) -> Run:
    """A result that has been reached stands."""
    remark = _remark(event)
    if run.closed or (run.position and not (run.wait or next_move(run) or run.awaits_ci)):
        text = (
            "No review or fix was under way, and any `ask` or `research` here is stopped. "
            "A new push is still reviewed, but not mended unless you ask."
        )
        return run.but(hands_off=True, leave=Leave()).responding([remark], text)
    reason = f"{event.sender} cancelled the work."
    run = stopped(run.but(ci_wait=None, just_asked=False), "cancelled", reason, event.at)
    return run.responding(
        [remark], "Cancelled. Comment `/gatecrew retry` to go on from the last gate passed."
    )


def _told(run: Run, event: events.Event) -> Run:
    match event:
        case events.Replied(text=text):
            return answered(run, text)
        case events.Steered(label=label, added=added):
            return _steered(run, run.labels | {label} if added else run.labels - {label})
        case events.Rerun():
            return _rerun(run, event)
        case events.Commanded(verb="approve" | "retry", at=at) if _is_too_early(run, at):
            return _asked(run, event).but(declined=_NOTHING_WAITING)
        case events.Commanded(verb="approve"):
            return approved(_asked(run, event), event.sender)
    run = _asked(run, event).but(just_asked=True, override=None, hands_off=False)
    match event:
        case events.Commanded(verb="fix"):
            return run.but(leave=run.leave.but(by_command="asked"), wait=None)
        case events.Commanded(verb="retry", text=guidance):
            return retried(run, guidance)
        case events.FixLabelled():
            run = resumed(run)
            return run.but(leave=run.leave.but(by_label="asked"))
    return resumed(run)


def _pull_changed(run: Run, event: events.PullChanged) -> Run:
    run = run.but(closed=event.action == "closed")
    shown = run.announced
    if not shown or (shown.proposal != event.proposal and shown.at <= event.at):
        run = run.but(announced=Announcement(proposal=event.proposal, at=event.at))
    return resumed(run) if _waits_for(run, "draft") else run


def _rerun(run: Run, event: events.Rerun) -> Run:
    """A button carries no decision, so it ends only the waits that need none."""
    is_head = not run.position or run.at.span.head == event.head
    if is_head and _waits_for(run, "draft", "stranger", "fault"):
        return resumed(_asked(run, event))
    if is_head and _waits_for(run, *PAUSES):
        return _asked(run, event).but(wait=None)  # a fix that was paused goes on
    return run.but(asked_by=run.asked_by or event.sender, shown=run.shown.but(check=""))


def admitted(run: Run) -> Run:
    """Someone with write access stands behind the present head."""
    return (resumed(run) if _waits_for(run, "stranger") else run).but(admitted=True)


def kept_out(run: Run) -> Run:
    """No one does. Whoever has just asked for a review is told why there is none."""
    declined = _NOT_WHAT_WAS_SEEN if run.just_asked else run.declined
    return run.but(admitted=False, declined=declined)


def _labelled(run: Run | None, event: events.FeatureLabelled, new_id: str) -> Run:
    """Starts afresh, from the issue's present text, unless there is work to go on with."""
    if run and not run.closed:
        unpushed_work = run.outbox and run.request == event.request
        if run.parts or unpushed_work or not run.wait:
            return resumed(run).but(taken_over=False, hands_off=False)
    # So that the new run takes off a label that the old one set.
    shown = Shown(labelled=run.shown.labelled if run else False)
    return new_feature(new_id, event.request, event.number).but(shown=shown)


def _asked(run: Run, event: events.Event) -> Run:
    spot = _remark(event).spot if isinstance(event, events.Commanded) else None
    return run.but(asked_at=spot, asked_by=event.sender, requests=run.requests + 1, declined=None)


def _steered(run: Run, labels: frozenset[str]) -> Run:
    after = run.but(labels=labels)
    is_another_path = (after.course and after.course.size) != (run.course and run.course.size)
    if is_another_path or _waits_for(run, "questions", "split", "approval"):
        return resumed(after)
    return after


def answered(run: Run, text: str) -> Run:
    """Add to what was asked for. An issue that had no path yet is sized again."""
    if text:
        run = run.but(answers=(*run.answers, clip(text, MAX_ANSWER_CHARACTERS)), has_paused=False)
    return resumed(run).but(sizing=None) if _waits_for(run, "questions", "split") else run


def _is_too_early(run: Run, at: datetime) -> bool:
    """A webhook can come minutes late, and must not decide on what its writer never saw."""
    return bool(run.wait and _waits_for(run, "approval", "permission") and at < run.wait.since)


def approved(run: Run, person: str) -> Run:
    if not _waits_for(run, "approval", "permission"):
        return run.but(declined=_NOTHING_WAITING)
    if run.outbox:
        return run.but(outbox=run.outbox.but(needs_approval=None), wait=None)
    return decided(run, _held(run), [], note=f"Approved by {person}.").but(wait=None)


def retried(run: Run, guidance: str) -> Run:
    """The one place where cycle counts are reset."""
    run = run.but(reached=tuple(gate.but(cycles=0) for gate in run.reached))
    if run.evidence and run.evidence.outcome == "unavailable":
        run = run.but(evidence=None)
    if _waits_for(run, "approval") and guidance:
        return _sent_back(run, guidance).but(wait=None)
    if _waits_for(run, "permission"):
        run, guidance = run.but(outbox=None), f"{_REFUSED}\n\n{guidance}".strip()
    return answered(run, guidance).but(wait=None)


def _sent_back(run: Run, guidance: str) -> Run:
    """It joins the answers too, so that the critic knows that it was asked for."""
    gate = _held(run)
    request = Observation(
        key=digest(guidance),
        path=run.document(gate.subject),
        title=one_line(guidance)[:150],
        body=clip(guidance, MAX_ANSWER_CHARACTERS),
        remedy="Revise the document as asked.",
    )
    return decided(answered(run, guidance), gate, [request])


def _held(run: Run) -> Gate:
    return run.gate(str(subject_in_hand(run)), "person")


def _waits_for(run: Run, *causes: str) -> bool:
    return run.wait is not None and run.wait.cause in causes
