"""How a run changes as its work gets done."""

from datetime import datetime, timedelta

from bot.core.events import FIX_LABEL
from bot.core.evidence import Evidence
from bot.core.findings import Finding, in_order, next_id
from bot.core.leave import Leave
from bot.core.moves import next_move
from bot.core.run import Cause, Draft, Gate, Position, Round, Run, Verdict, Wait
from bot.core.submissions import Assessment, Work
from bot.core.text import fenced
from bot.core.values import Judge

PATIENCE = timedelta(days=30)


def located(run: Run, position: Position) -> Run:
    """Take in where the change stands now, and drop whatever that makes stale."""
    before, request = run.position, position.description or run.request
    run = run.but(position=position, closed=not position.open, request=request)
    rebased = before is not None and before.base_branch != position.base_branch
    # Until a feature has a branch, its span merely follows the default branch.
    has_change = run.implemented or run.kind == "review"
    if has_change and (rebased or not before or before.span != position.span):
        run = _overtaken(run)
    if rebased:
        run = run.but(gates=tuple(gate.but(verdict=None) for gate in run.gates))
    if position.called_off and run.pull and run.just_asked:
        run = run.but(taken_over=True)
    if FIX_LABEL not in position.labels:
        run = run.but(leave=run.leave.but(by_label="none"))
    return run.but(outbox=None) if isinstance(run.outbox, Draft) and not run.may_push else run


def _overtaken(run: Run) -> Run:
    """The change has moved on: any wait is over, and what was not yet published is void."""
    outbox, run = run.outbox, resumed(run).but(outbox=None)
    if isinstance(outbox, Round) and outbox.sent:
        return assessed(run, outbox)
    if isinstance(outbox, Draft) and outbox.commit == run.at.span.head:
        return pushed(run, outbox, run.pull)  # it landed, though the push seemed to fail
    return run


def resumed(run: Run) -> Run:
    """End a wait. A fix that was asked for before it is over, unless it is asked for again."""
    return run.but(wait=None, leave=run.leave.but(by_command="none")) if run.wait else run


def disputed(run: Run, work: Work) -> Run:
    """The developer changed nothing, so those who raised the findings look again."""
    for gate in _gates_answered(run, work):
        run = run.with_gate(gate.validator, verdict=None)
    return _answered(run, work)


def pushed(run: Run, draft: Draft, pull: int | None) -> Run:
    position = run.at.but(span=run.at.span.but(head=draft.commit))
    run = _answered(run, draft.work).but(
        position=position, pull=pull, implemented=True, outbox=None
    )
    return tested(run, draft.evidence) if draft.evidence else run


def _answered(run: Run, work: Work) -> Run:
    for gate in filter(run.is_blocked, _gates_answered(run, work)):
        run = run.with_gate(gate.validator, cycles=gate.cycles + 1)
    answers = {item.id: f"{item.outcome.capitalize()}: {item.note}" for item in work.answers}
    findings = (item.but(answer=answers.get(item.id, item.answer)) for item in run.findings)
    return run.but(findings=tuple(findings), leave=run.leave.answered())


def _gates_answered(run: Run, work: Work) -> list[Gate]:
    ids = {answer.id for answer in work.answers}
    return [gate for gate in run.gates if ids & {item.id for item in run.open_findings(gate)}]


def tested(run: Run, evidence: Evidence) -> Run:
    """Failing tests are a blocking finding of the harness's own, which a passing run settles."""
    run = run.but(evidence=evidence)
    if evidence.outcome == "unavailable":
        return run.with_gate("tests", verdict=None)
    passed = evidence.outcome == "passed"
    standing = run.open_findings(run.gate("tests"))
    findings = [finding for finding in run.findings if finding not in standing]
    if passed:
        findings += [finding.but(settled_at=evidence.span.head) for finding in standing]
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
                commit=evidence.span.head,
                answer=standing[0].answer if standing else "",
            )
        )
    verdict = Verdict(span=run.at.span, approved=passed)
    return run.but(findings=tuple(findings)).with_gate("tests", verdict=verdict)


def assessed(run: Run, round_: Round) -> Run:
    run = run.but(rounds=run.rounds + 1, coverage=round_.coverage, outbox=None)
    for role, assessment in round_.assessments.items():
        run = run.but(findings=_findings_after(run, role, assessment, round_.span.head))
        if assessment.verdict != "incomplete":
            verdict = Verdict(span=round_.span, approved=assessment.verdict == "approved")
            run = run.with_gate(role, verdict=verdict)
    return run


def _findings_after(
    run: Run, role: Judge, assessment: Assessment, commit: str
) -> tuple[Finding, ...]:
    confirmations = {item.id: item for item in assessment.confirmations}

    def confirmed(finding: Finding) -> Finding:
        if finding.role != role or not (item := confirmations.get(finding.id)):
            return finding
        return finding.but(reply=item.note, settled_at=commit if item.status == "settled" else None)

    findings = tuple(map(confirmed, run.findings))
    for new in in_order(assessment.findings):
        number = next_id(findings, role)
        findings += (Finding(id=number, role=role, commit=commit, round=run.rounds, **dict(new)),)
    return findings


def declined(run: Run, reason: str) -> Run:
    return run.but(declined=reason, leave=run.leave.answered())


def stopped(run: Run, cause: Cause, reason: str, now: datetime) -> Run:
    return run.but(wait=Wait(cause=cause, reason=reason, deadline=now + PATIENCE))


def tidied(run: Run, now: datetime) -> Run:
    """End what has run out by the end of a turn."""
    run = run.but(just_asked=False)
    if run.wait and now >= run.wait.deadline:
        return run.but(wait=run.wait.but(lapsed=True), leave=Leave())
    if not run.wait and not next_move(run):
        return run.but(leave=run.leave.but(by_command="none"))
    return run
