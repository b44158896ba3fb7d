"""How people start and steer a run. Only those with write access can."""

from bot.core.events import Commanded, Event, FeatureLabelled, FixLabelled, PullChanged
from bot.core.moves import next_move
from bot.core.run import Run, Shown, new_feature, new_review


def heed(run: Run | None, event: Event, *, authorised: bool, new_id: str) -> Run | None:
    """The run after this event. `new_id` names the run if the event starts one."""
    if isinstance(event, PullChanged):
        return _pull_changed(run or new_review(new_id, event.number), event, authorised)
    if not authorised:
        return run
    if isinstance(event, FeatureLabelled):
        if run is None or run.closed or (run.wait and not run.implemented):
            labelled = bool(run and run.shown.labelled)  # so that the new run takes the label off
            run = new_feature(new_id, event.request, event.number).but(
                shown=Shown(labelled=labelled)
            )
        return _asked(_retried(run) if run.wait else run, event)
    if run is None and not event.on_pull:
        return None
    run = _asked(run or new_review(new_id, event.number), event)
    if isinstance(event, FixLabelled):
        return _told_to_fix(run).but(may_fix="while_labelled" if run.kind == "review" else "no")
    return _commanded(run, event)


def _pull_changed(run: Run, event: PullChanged, authorised: bool) -> Run:
    held = run.wait and run.wait.cause in ("draft", "stranger")
    run = run.but(closed=event.action == "closed", admitted=authorised)
    return run.but(wait=None) if held else run


def _asked(run: Run, event: Event) -> Run:
    return run.but(asked_by=event.sender, requests=run.requests + 1, admitted=True, declined=None)


def _commanded(run: Run, event: Commanded) -> Run:
    if event.verb == "fix":
        return _told_to_fix(run)
    if run.position and next_move(run):
        return run
    if event.verb == "retry":
        return _retried(run)
    return run.but(wait=None)


def _told_to_fix(run: Run) -> Run:
    leave = "until_settled" if run.may_fix == "no" else run.may_fix
    return run.but(may_fix=leave, fix_asked=True, wait=None)


def _retried(run: Run) -> Run:
    """The one place where cycle counts are reset."""
    gates = tuple(gate.but(cycles=0) for gate in run.gates)
    untested = run.evidence and run.evidence.outcome == "unavailable"
    return run.but(gates=gates, wait=None, evidence=None if untested else run.evidence)
