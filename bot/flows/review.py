"""Having a subject analysed, and judged by the critic, the reviewer or QA."""

from collections.abc import Iterable
from typing import get_args

from bot.agents.roles import Role, judge
from bot.analysis.documents import design_system
from bot.analysis.project import read_config
from bot.analysis.static import scan
from bot.core import verdicts
from bot.core.budget import Cap, worst_case
from bot.core.config import RepositoryConfig
from bot.core.delegation import Delegation, Inputs
from bot.core.diff import Diff
from bot.core.errors import GatecrewError
from bot.core.gates import Gate
from bot.core.outbox import Coverage, Round
from bot.core.paths import is_ui
from bot.core.run import Run
from bot.core.text import dollars
from bot.core.values import Judge, Value
from bot.core.wording import capitalised, who
from bot.flows.briefing import inputs_for
from bot.flows.crew import Crew
from bot.workspace.repository import Repository

CHARACTERS_PER_TOKEN = 3


class Plan(Value):
    round: Round  # with what code found, and as yet no judge's word
    delegations: dict[Judge, Delegation]


def assess(crew: Crew, run: Run, gates: tuple[Gate, ...]) -> Run:
    plan = crew.step("plan review", Plan, lambda: _plan(crew, run, gates))
    reports = crew.bench.durable.parallel(list(plan.delegations.values()))
    round_ = Round.model_validate(
        dict(plan.round)
        | {
            "assessments": {
                role: report.submission
                for role, report in zip(plan.delegations, reports, strict=True)
                if not report.failure
            }
        }
    )
    failures = [report.failure for report in reports if report.failure] + [
        f"{capitalised(who(role))} could not judge the whole change. {said.summary}"
        for role, said in round_.assessments.items()
        if said.verdict == "incomplete"
    ]
    if failures and not round_.assessments and not (round_.scan and round_.scan.hits):
        raise GatecrewError(failures[0])
    return run.but(outbox=round_.but(failure=next(iter(failures), None)))


def post(crew: Crew, run: Run, round_: Round) -> Run:
    after = verdicts.assessed(run, round_)
    crew.effect("post", lambda: crew.publisher.post(after, round_))
    return after


def _plan(crew: Crew, run: Run, gates: tuple[Gate, ...]) -> Plan:
    subject, validators = gates[0].subject, [gate.validator for gate in gates]
    inputs = inputs_for(run, subject)
    repository = crew.repository(run, inputs.span.base)
    config = read_config(repository, inputs.trusted)
    diff = repository.diff(inputs.span.base, inputs.span.head).within(inputs.paths)
    roles = {name: judge(name, subject) for name in get_args(Judge) if name in validators}
    since = {name: _last_judged(repository, run, run.gate(subject, name)) for name in roles}
    first_reads = [
        (role, crew.model(config, name)) for name, role in roles.items() if not since[name]
    ]
    _check_affordable(first_reads, diff, crew.account(run, "critic", subject).cap)

    skipped = {file.path: file.skip_reason for file in diff.files if file.skip_reason}
    round_ = Round(
        subject=subject,
        span=run.at.span,
        version=run.version_of(subject),
        coverage=Coverage(files=len(diff.files), skipped=skipped),
    )
    if "static" in validators:
        crew.bench.progress("harness", "static analysis")
        trusted = crew.trusted_tree(run)
        found = scan(crew.bench.workshop, repository, inputs.span, diff, trusted, config.analysis)
        round_ = round_.but(scan=found)
    if "qa" in validators and (evidence := run.evidence_for(subject)):
        round_ = round_.but(observations=evidence.within(inputs.paths).observations)
    if "reviewer" in validators:
        inputs = _with_design_system(inputs, diff, repository, config)
    if path := inputs.documents.get(subject):
        people = repository.authors(inputs.span, path) - {crew.publisher.author.email}
        inputs = inputs.but(edited_by_people=bool(people))
    informed = verdicts.assessed(run, round_)
    delegations = {
        name: role.delegate(
            _for_judge(informed, name, inputs.but(since=since[name])),
            crew.model(config, name),
            crew.account(run, name, subject),
        )
        for name, role in roles.items()
    }
    return Plan(round=round_, delegations=delegations)


def _for_judge(run: Run, name: Judge, inputs: Inputs) -> Inputs:
    gates = run.gates_of(inputs.subject)
    others = (gate for gate in gates if gate.validator not in (name, "score", "person"))
    evidence = run.evidence_for(inputs.subject)
    if evidence and name != "qa":
        evidence = evidence.but(passed=(), coverage=None)
    return inputs.but(
        findings=run.open_findings(run.gate(inputs.subject, name)),
        caught=run.open_findings(*others),
        evidence=evidence and evidence.within(inputs.paths),
    )


def _with_design_system(
    inputs: Inputs, diff: Diff, repository: Repository, config: RepositoryConfig
) -> Inputs:
    if not any(map(is_ui, diff.by_path)):
        return inputs
    return inputs.but(design_system=design_system(repository, inputs.trusted, config.flow))


def _check_affordable(readers: Iterable[tuple[Role, str]], diff: Diff, cap: Cap) -> None:
    """Paying for one judge when the other cannot start would buy no verdict."""
    tokens = len(diff.numbered()) // CHARACTERS_PER_TOKEN
    needed = sum(worst_case(model, tokens, role.tokens_per_turn) for role, model in readers)
    if needed > cap.usd:
        raise GatecrewError(
            f"Reading this change could cost {dollars(needed)}, which is over the cap of "
            f"{dollars(cap.usd)}. Split the change, or raise {cap.setting}."
        )


def _last_judged(repository: Repository, run: Run, gate: Gate) -> str | None:
    """The commit that the role may go on from: only if the subject has just grown since.

    QA always starts over, as each proof must hold on the last commit.
    """
    verdict = gate.verdict
    if not verdict or gate.validator == "qa" or verdict.span.base != run.at.span.base:
        return None
    if verdict.version.basis != run.version_of(gate.subject).basis:
        return None
    return (
        verdict.span.head if repository.is_ancestor(verdict.span.head, run.at.span.head) else None
    )
