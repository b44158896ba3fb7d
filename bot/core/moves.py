"""The rules of the game: given a run, what happens next."""

from dataclasses import dataclass

from bot.core.events import FEATURE_LABEL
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
    if run.issue and not run.finished and FEATURE_LABEL not in run.at.labels:
        return Stop("cancelled", f"The `{FEATURE_LABEL}` label was removed from the issue.")
    if run.outbox:
        return Post(run.outbox) if isinstance(run.outbox, Round) else Push(run.outbox)
    return _in_a_feature(run) if run.kind == "feature" else _in_a_review(run)


def _in_a_feature(run: Run) -> Move | None:
    if not run.implemented:
        return Develop()
    evidence = run.evidence_here
    untestable = evidence and evidence.outcome == "unavailable"
    # Tests first. Then a role that refused confirms the fix, before the other reads it.
    for gate in sorted(run.gates, key=lambda g: (g.validator != "tests", not run.is_blocked(g))):
        if run.has_passed(gate) or (gate.validator == "tests" and untestable):
            continue
        if run.has_judged(gate):
            return _fix_or_escalate(run, (gate,))
        return RunTests() if gate.validator == "tests" else Assess((gate,))
    if run.fix_asked:
        return _fix_minor_findings(run)
    if evidence and untestable:
        return Stop("no_evidence", f"Both roles approve, but no tests ran. {evidence.summary}")
    return None if run.finished else Finish()


def _in_a_review(run: Run) -> Move | None:
    if unjudged := tuple(gate for gate in run.gates if not run.has_judged(gate)):
        if not run.admitted:
            return Stop("stranger", "No one with write access has asked for this review.")
        if run.at.draft and not run.requests:
            return Stop("draft", "This pull request is a draft.")
        return Assess(unjudged)
    if run.fix_asked and run.at.unpushable:
        return Decline(run.at.unpushable)
    if not run.all_passed and run.may_fix != "no" and not run.at.unpushable:
        return _fix_or_escalate(run, run.gates)
    return _fix_minor_findings(run) if run.fix_asked else None


def _fix_or_escalate(run: Run, gates: tuple[Gate, ...]) -> Move:
    if any(gate.cycles >= MAX_CYCLES and run.is_blocked(gate) for gate in gates):
        return Stop("deadlock", f"Blocking findings remain after {MAX_CYCLES} fix cycles.")
    return Develop(tuple(filter(run.open_findings, gates)))


def _fix_minor_findings(run: Run) -> Move:
    """Minor findings start nothing by themselves, but a person may ask for them."""
    gates = tuple(filter(run.open_findings, run.gates))
    return Develop(gates) if gates else Decline("There is no open finding to fix.")
