"""The gate on the repository's own CI: waited for, but not for ever."""

from datetime import datetime, timedelta

from bot.core.ci import CiFailure, CiReport
from bot.core.findings import Observation
from bot.core.run import CiWait, Run
from bot.core.subjects import CHANGE
from bot.core.text import fenced
from bot.core.transitions import resumed, stopped
from bot.core.verdicts import decided

GRACE = timedelta(minutes=3)  # for a first check to appear
PATIENCE = timedelta(hours=2)
LOOK_EVERY = timedelta(minutes=3)


def ci_heard(run: Run, report: CiReport, now: datetime) -> Run:
    head = run.at.span.head
    wait = run.ci_wait if run.ci_wait and run.ci_wait.head == head else None
    since = wait.since if wait else now
    is_early = report.is_expected and not (report.passed or report.failures) and now < since + GRACE
    if not (report.pending or is_early):
        return _ended(run.but(ci_wait=None), report)
    if now >= since + PATIENCE:
        reason = (
            f"These have not ended in {PATIENCE.seconds // 3600} hours: {_names(report.pending)}."
        )
        return stopped(run.but(ci_wait=None), "ci", reason, now)
    next_look = wait.next_look if wait and now < wait.next_look else now + LOOK_EVERY
    return run.but(ci_wait=CiWait(head=head, since=since, next_look=next_look))


def checks_changed(run: Run) -> Run:
    """A check can end late, or be run again, so the last word is the one that counts."""
    gate = run.gate(CHANGE, "ci")
    cause = run.wait.cause if run.wait else None
    if cause in ("ci", "no_evidence") or (cause == "deadlock" and run.is_blocked(gate)):
        run = resumed(run)
    return run.with_gate(gate, verdict=None)


def _ended(run: Run, report: CiReport) -> Run:
    own = [_finding(failure) for failure in report.failures if not failure.on_base]
    older = [failure.name for failure in report.failures if failure.on_base]
    facts = [
        *([f"Failed: {_names([item.key for item in own])}."] if own else []),
        *([f"Passed: {_names(report.passed)}."] if report.passed else []),
        *([f"Failing on the base too, and so not chased: {_names(older)}."] if older else []),
    ]
    note = " ".join(facts) or "Not measured: no check of the repository's own ran."
    run = decided(run, run.gate(CHANGE, "ci"), own, note=note, measured=bool(report.passed))
    if own and run.is_tended and run.is_own_head:
        run = run.but(leave=run.leave.but(by_command="under_way"))
    return _as_evidence(run, report)


def _as_evidence(run: Run, report: CiReport) -> Run:
    """Where the harness ran no tests, CI stands in, for as long as all of it passes."""
    if not (evidence := run.evidence_for(CHANGE)):
        return run
    why = evidence.summary if evidence.outcome == "unavailable" else evidence.untested_because
    if not why:
        return run
    if report.passed and not report.failures:
        summary = f"Gatecrew ran no tests. The repository's CI passed: {_names(report.passed)}."
        return run.but(
            evidence=evidence.but(outcome="passed", summary=summary, untested_because=why)
        )
    for validator in ("tests", "score"):
        run = run.with_gate(run.gate(CHANGE, validator), verdict=None)
    return run.but(evidence=evidence.but(outcome="unavailable", summary=why, untested_because=None))


def _finding(failure: CiFailure) -> Observation:
    return Observation(
        key=failure.name,
        path=failure.path,
        line=failure.line,
        title=f"The check {failure.name} fails.",
        body=fenced(failure.details),
        remedy="Mend its cause, without weakening the check. If the change is not the cause, "
        "dispute it.",
    )


def _names(names: tuple[str, ...] | list[str]) -> str:
    return ", ".join(names[:10]) + (f" and {len(names) - 10} more" if names[10:] else "")
