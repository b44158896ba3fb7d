"""How a run changes as its work gets done."""

from datetime import datetime, timedelta

from bot.core.events import FIX_LABEL
from bot.core.evidence import Evidence
from bot.core.findings import Finding, next_id
from bot.core.moves import next_move
from bot.core.run import Cause, Draft, Gate, Position, Round, Run, Verdict, Wait
from bot.core.submissions import Assessment, Work
from bot.core.text import fenced
from bot.core.values import Judge

PATIENCE = timedelta(days=30)


def located(run: Run, position: Position) -> Run:
    """Take in where the change stands now, and drop whatever that makes stale."""
    before = run.position
    run = run.but(
        position=position, closed=not position.open, request=position.description or run.request
    )
    if run.may_fix == "while_labelled" and FIX_LABEL not in position.labels:
        run = _without_leave_to_fix(run)
    if before and before.base_branch != position.base_branch:
        return run.but(gates=tuple(g.but(verdict=None) for g in run.gates), outbox=None, wait=None)
    if before and before.span == position.span:
        return run
    push_landed = isinstance(run.outbox, Draft) and run.outbox.commit == position.span.head
    return run.but(wait=None, outbox=run.outbox if push_landed else None)


def _without_leave_to_fix(run: Run) -> Run:
    unpushed = isinstance(run.outbox, Draft) and run.kind == "review"
    return run.but(may_fix="no", fix_asked=False, outbox=None if unpushed else run.outbox)


def developed(run: Run, gates: tuple[Gate, ...], work: Work, draft: Draft | None) -> Run:
    """The developer has answered these gates. With no draft, it disputed every finding."""
    for gate in gates:
        run = run.with_gate(gate.validator, cycles=gate.cycles + run.is_blocked(gate))
        if not draft:
            run = run.with_gate(gate.validator, verdict=None)
    return run.but(outbox=draft) if draft else _answered(run, work)


def pushed(run: Run, draft: Draft, pull: int | None) -> Run:
    position = run.at.but(span=run.at.span.but(head=draft.commit))
    run = _answered(run, draft.work).but(
        position=position, pull=pull, implemented=True, outbox=None
    )
    return tested(run, draft.evidence) if draft.evidence else run


def _answered(run: Run, work: Work) -> Run:
    answers = {item.id: f"{item.outcome.capitalize()}: {item.note}" for item in work.answers}
    findings = (item.but(answer=answers.get(item.id, item.answer)) for item in run.findings)
    return run.but(findings=tuple(findings), fix_asked=False)


def tested(run: Run, evidence: Evidence) -> Run:
    """Failing tests are a blocking finding of the harness's own, which a passing run settles."""
    run = run.but(evidence=evidence)
    if evidence.outcome == "unavailable":
        return run.with_gate("tests", verdict=None)
    passed = evidence.outcome == "passed"
    standing = run.open_findings(run.gate("tests"))
    findings = [finding for finding in run.findings if finding not in standing]
    if passed:
        findings += [finding.but(settled_at=evidence.commit) for finding in standing]
    else:
        findings.append(
            Finding(
                id=standing[0].id if standing else next_id(run.findings, "tests"),
                role="tests",
                severity="blocking",
                path=None,
                line=None,
                title=evidence.summary,
                body=fenced(evidence.output),
                remedy="Make the tests pass, without weakening them.",
                commit=evidence.commit,
                answer=standing[0].answer if standing else "",
            )
        )
    verdict = Verdict(span=run.at.span, approved=passed)
    return run.but(findings=tuple(findings)).with_gate("tests", verdict=verdict)


def assessed(run: Run, round_: Round) -> Run:
    run = run.but(rounds=run.rounds + 1, coverage=round_.coverage, outbox=None)
    for role, assessment in round_.assessments.items():
        run = run.but(findings=_findings_after(run, role, assessment))
        if assessment.verdict != "incomplete":
            verdict = Verdict(span=round_.span, approved=assessment.verdict == "approved")
            run = run.with_gate(role, verdict=verdict)
    return run


def _findings_after(run: Run, role: Judge, assessment: Assessment) -> tuple[Finding, ...]:
    commit = run.at.span.head
    confirmations = {item.id: item for item in assessment.confirmations}

    def confirmed(finding: Finding) -> Finding:
        if finding.role != role or not (item := confirmations.get(finding.id)):
            return finding
        return finding.but(reply=item.note, settled_at=commit if item.status == "settled" else None)

    findings = tuple(map(confirmed, run.findings))
    for new in sorted(assessment.findings, key=lambda new: new.severity != "blocking"):
        number = next_id(findings, role)
        findings += (Finding(id=number, role=role, commit=commit, round=run.rounds, **dict(new)),)
    return findings


def declined(run: Run, reason: str) -> Run:
    return run.but(declined=reason, fix_asked=False)


def stopped(run: Run, cause: Cause, reason: str, now: datetime) -> Run:
    return run.but(wait=Wait(cause=cause, reason=reason, deadline=now + PATIENCE))


def tidied(run: Run, now: datetime) -> Run:
    """End what has run out: a wait past its deadline, and leave to fix that was for one job."""
    if run.wait and now >= run.wait.deadline:
        return _without_leave_to_fix(run).but(wait=run.wait.but(lapsed=True))
    if run.may_fix == "until_settled" and not run.wait and not next_move(run):
        return _without_leave_to_fix(run)
    return run
