"""The rules of the game: given a run, what happens next."""

from dataclasses import dataclass

from bot.core.run import MAX_CYCLES, Cause, Draft, Gate, Round, Run


@dataclass(frozen=True)
class Develop:
    """Implement the request or, given gates, fix their open findings."""

    gates: tuple[Gate, ...] = ()


@dataclass(frozen=True)
class Push:
    draft: Draft


@dataclass(frozen=True)
class RunTests:
    pass


@dataclass(frozen=True)
class Assess:
    gates: tuple[Gate, ...]


@dataclass(frozen=True)
class Post:
    round: Round


@dataclass(frozen=True)
class Finish:
    pass


@dataclass(frozen=True)
class Decline:
    reason: str


@dataclass(frozen=True)
class Stop:
    cause: Cause
    reason: str


Move = Develop | Push | RunTests | Assess | Post | Finish | Decline | Stop


def next_move(run: Run) -> Move | None:
    """None when the run is at rest: only an event can move it on."""
    if run.closed or run.wait:
        return None
    # A write that has begun is seen through, or its pull request would be left without a run.
    if run.is_building and run.at.called_off and not (run.outbox and run.outbox.sent):
        return Stop("cancelled", run.at.called_off)
    if run.outbox:
        return Post(run.outbox) if isinstance(run.outbox, Round) else Push(run.outbox)
    if run.kind == "review":
        return _judge_together(run) or _fix(run, run.gates) or _answer(run)
    if not run.implemented:
        return Develop()
    if refusing := tuple(filter(run.has_refused, run.gates)):
        return _fix(run, refusing) or _answer(run)
    return _judge_in_turn(run) or _fix(run, run.gates) or _conclude(run) or _answer(run)


def _judge_together(run: Run) -> Move | None:
    if not (due := tuple(gate for gate in run.gates if not run.has_judged(gate))):
        return None
    if not run.admitted:
        return Stop("stranger", "No one with write access has asked for this review.")
    if run.at.draft and not run.asked_by:
        return Stop("draft", "This pull request is a draft.")
    return Assess(due)


def _judge_in_turn(run: Run) -> Move | None:
    """Tests first. Then a role that refused confirms the fix, before the other reads it."""
    untestable = run.evidence_here is not None and run.evidence_here.outcome == "unavailable"
    if not untestable and not run.has_judged(run.gate("tests")):
        return RunTests()
    due = [gate for gate in run.gates if gate.validator != "tests" and not run.has_judged(gate)]
    return Assess((max(due, key=run.is_blocked),)) if due else None


def _fix(run: Run, gates: tuple[Gate, ...]) -> Move | None:
    """Minor findings join a fix list, but start nothing unless a person asks."""
    blocked = [gate for gate in gates if run.is_blocked(gate)]
    if not run.may_push or not (blocked or run.leave.unanswered):
        return None
    if any(gate.cycles >= MAX_CYCLES for gate in blocked):
        return Stop("deadlock", f"Blocking findings remain after {MAX_CYCLES} fix cycles.")
    with_findings = tuple(filter(run.open_findings, gates))
    return Develop(with_findings) if with_findings else None


def _conclude(run: Run) -> Move | None:
    if run.evidence and run.evidence.outcome == "unavailable":
        return Stop("no_evidence", f"Both roles approve, but no tests ran. {run.evidence.summary}")
    return None if run.finished else Finish()


def _answer(run: Run) -> Move | None:
    """A request that leads to no work still gets a reply."""
    if run.leave.unanswered:
        return Decline(run.at.unpushable or "There is no open finding to fix.")
    if run.just_asked:
        return Decline("This commit has been judged, and the check shows the result.")
    return None
