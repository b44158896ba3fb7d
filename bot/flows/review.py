"""Having the critic and the reviewer judge a change."""

from bot.agents.roles import ROLES
from bot.core import transitions
from bot.core.budget import worst_case
from bot.core.delegation import Delegation, Inputs
from bot.core.errors import GatecrewError
from bot.core.run import Coverage, Gate, Round, Run
from bot.core.submissions import Assessment
from bot.core.text import dollars
from bot.core.values import Judge, Value
from bot.flows.crew import Crew
from bot.workspace.repository import Repository

CHARACTERS_PER_TOKEN = 3

_OBJECTIVES: dict[Judge, str] = {
    "critic": "Decide whether this change does what was asked.",
    "reviewer": "Decide whether this change is well made.",
}


class Plan(Value):
    delegations: dict[Judge, Delegation]
    coverage: Coverage


def assess(crew: Crew, run: Run, gates: tuple[Gate, ...]) -> Run:
    plan = crew.step("plan review", Plan, lambda: _plan(crew, run, gates))
    reports = crew.bench.durable.parallel(list(plan.delegations.values()))
    assessments = {
        role: Assessment.model_validate(report.submission)
        for role, report in zip(plan.delegations, reports, strict=True)
        if not report.failure
    }
    failures = [report.failure for report in reports if report.failure] + [
        f"The {role} could not judge the whole change. {assessment.summary}"
        for role, assessment in assessments.items()
        if assessment.verdict == "incomplete"
    ]
    if not assessments:
        raise GatecrewError(failures[0])
    failure = failures[0] if failures else None
    return run.but(
        outbox=Round(
            span=run.at.span, assessments=assessments, coverage=plan.coverage, failure=failure
        )
    )


def post(crew: Crew, run: Run, round_: Round) -> Run:
    after = transitions.assessed(run, round_)
    crew.effect("post", lambda: crew.publisher.post(after, round_))
    if round_.failure:
        return transitions.stopped(after, "fault", round_.failure, crew.now())
    return after


def _plan(crew: Crew, run: Run, gates: tuple[Gate, ...]) -> Plan:
    span, trusted = run.at.span, run.at.trusted
    repository = crew.bench.source(span.head, trusted)
    models = crew.models(repository, trusted)
    diff = repository.diff(span.base, span.head)
    delegations = {}
    for gate in gates:
        assert gate.validator != "tests"
        role = gate.validator
        inputs = Inputs(
            request=run.request,
            span=span,
            trusted=trusted,
            since=_last_judged(repository, run, gate),
            findings=run.open_findings(gate),
            evidence=run.evidence_here,
        )
        delegations[role] = ROLES[role].delegate(
            _OBJECTIVES[role], inputs, models[role], crew.account(run, role)
        )
    _check_affordable(list(delegations.values()), len(diff.numbered()))
    skipped = {file.path: file.skip_reason for file in diff.files if file.skip_reason}
    return Plan(delegations=delegations, coverage=Coverage(files=len(diff.files), skipped=skipped))


def _check_affordable(delegations: list[Delegation], characters: int) -> None:
    """Paying for one judge when the other cannot start would buy no verdict."""
    tokens = characters // CHARACTERS_PER_TOKEN
    needed = sum(
        worst_case(item.model, tokens, item.limits.tokens_per_turn)
        for item in delegations
        if not item.inputs.since
    )
    if needed > (cap := delegations[0].limits.account.cap).usd:
        raise GatecrewError(
            f"Reading this change could cost {dollars(needed)}, which is over the cap of "
            f"{dollars(cap.usd)}. Split the change, or raise {cap.setting}."
        )


def _last_judged(repository: Repository, run: Run, gate: Gate) -> str | None:
    """The commit that the role may go on from: only if the change has just grown since."""
    if not gate.verdict or gate.verdict.span.base != run.at.span.base:
        return None
    judged = gate.verdict.span.head
    return judged if repository.is_ancestor(judged, run.at.span.head) else None
