"""How people start and steer a run. Only those with write access can."""

from bot.core.events import Event, FeatureLabelled, FixLabelled, PullChanged, Verb
from bot.core.run import Run, Shown, new_feature, new_review
from bot.core.transitions import resumed


def heed(run: Run | None, event: Event, *, authorised: bool, new_id: str) -> Run | None:
    """The run after this event. `new_id` names the run if the event starts one."""
    if isinstance(event, PullChanged):
        return _pull_changed(run or new_review(new_id, event.number), event, authorised)
    if not authorised:
        # A label is only as good as whoever put it on last.
        if run and isinstance(event, FixLabelled):
            return run.but(leave=run.leave.but(by_label="none"))
        return run
    if isinstance(event, FeatureLabelled):
        return _asked(_labelled(run, event, new_id), event)
    if run is None and not event.on_pull:
        return None
    run = _asked(run or new_review(new_id, event.number), event).but(just_asked=True)
    if isinstance(event, FixLabelled):
        run = resumed(run)
        return run.but(leave=run.leave.but(by_label="asked"))
    return _commanded(run, event.verb)


def _pull_changed(run: Run, event: PullChanged, authorised: bool) -> Run:
    held = run.wait and run.wait.cause in ("draft", "stranger")
    run = run.but(closed=event.action == "closed", admitted=authorised)
    return resumed(run) if held else run


def _labelled(run: Run | None, event: FeatureLabelled, new_id: str) -> Run:
    """Starts afresh, from the issue's present text, unless there is work to go on with."""
    if run and not run.closed:
        unpushed_work = run.outbox and run.request == event.request
        if run.implemented or unpushed_work or not run.wait:
            return resumed(run).but(taken_over=False)
    # So that the new run takes off a label that the old one set.
    shown = Shown(labelled=run.shown.labelled if run else False)
    return new_feature(new_id, event.request, event.number).but(shown=shown)


def _asked(run: Run, event: Event) -> Run:
    return run.but(asked_by=event.sender, requests=run.requests + 1, admitted=True, declined=None)


def _commanded(run: Run, verb: Verb) -> Run:
    match verb:
        case "fix":
            return run.but(leave=run.leave.but(by_command="asked"), wait=None)
        case "review":
            return resumed(run)
        case "retry":
            return _retried(run)


def _retried(run: Run) -> Run:
    """The one place where cycle counts are reset."""
    gates = tuple(gate.but(cycles=0) for gate in run.gates)
    untested = run.evidence and run.evidence.outcome == "unavailable"
    return run.but(gates=gates, wait=None, evidence=None if untested else run.evidence)
