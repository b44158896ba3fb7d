"""A blocker must survive a challenge: a verifier tries it, and its role answers any doubt.

The round's reading is paid for by now, so no failure here may throw it away. A blocker that cannot
be challenged stands, unless a pause is the cause: that keeps the reading for `retry`.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial

from bot.agents.role import Role
from bot.agents.roles import VERIFIER, rebutting
from bot.analysis.house_rules import read_house_rules
from bot.analysis.project import read_config
from bot.analysis.reproduction import attempt
from bot.core import rounds
from bot.core.challenges import Challenge
from bot.core.commands import Commands
from bot.core.config import RepositoryConfig
from bot.core.delegation import Delegation, Inputs, Report
from bot.core.diff import decode
from bot.core.errors import GatecrewError
from bot.core.findings import Finding
from bot.core.house_rules import Rulebook
from bot.core.outbox import Round
from bot.core.reproduction import Probe, Reproduction
from bot.core.run import Run
from bot.core.subjects import is_code
from bot.core.submissions import Assessment, Verification
from bot.core.twins import as_one
from bot.core.values import Judge
from bot.flows.crew import Crew
from bot.flows.shift import Shift
from bot.flows.testing import prepare_sandbox

# QA's findings are about missing tests, and a document's about words: neither can be run.
_CHALLENGED: tuple[Judge, ...] = ("critic", "reviewer")


def challenge(crew: Crew, shift: Shift, run: Run, round_: Round, inputs: Inputs) -> Round | None:
    """None if the change moved on meanwhile."""
    heard = rounds.before_merging(run, round_)
    blockers = [item for item in _fresh(heard) if item.blocks and item.role in _CHALLENGED]
    if not blockers or not is_code(round_.subject):
        return round_
    if crew.is_overtaken(run):
        return None
    # Against the whole change's base: what an earlier task broke is no older fault.
    hearing = Hearing(crew, shift, run, inputs.but(span=run.at.span, paths=None))
    round_ = round_.but(challenges=hearing.challenges(heard, blockers))
    round_ = round_.but(rebuttals=hearing.rebuttals(round_))
    return round_.but(failure=round_.failure or _silence(rounds.assessed(run, round_), round_))


@dataclass(frozen=True)
class Hearing:
    crew: Crew
    shift: Shift
    run: Run
    inputs: Inputs

    def challenges(self, heard: Run, blockers: Sequence[Finding]) -> dict[str, Challenge]:
        def verifiers() -> list[Delegation]:
            inputs = self.inputs.but(commands=self._commands())
            return [
                self._delegation(
                    VERIFIER, inputs.but(findings=(item,), caught=_before(item, heard))
                )
                for item in blockers
            ]

        reports = self._reports(verifiers, len(blockers))
        return {
            item.id: self._outcome(report) for item, report in zip(blockers, reports, strict=True)
        }

    def rebuttals(self, round_: Round) -> dict[Judge, Assessment]:
        heard = rounds.before_merging(self.run, round_)
        doubted = {name for name, challenge in round_.challenges.items() if challenge.doubt}
        findings: dict[Judge, tuple[Finding, ...]] = {}
        for role in round_.readings:
            if at_stake := tuple(item for item in _fresh(heard, role) if item.id in doubted):
                findings[role] = at_stake

        def roles() -> list[Delegation]:
            return [
                self._delegation(rebutting(role), self.inputs.but(findings=own))
                for role, own in findings.items()
            ]

        return {
            role: Assessment.model_validate(report.submission)
            for role, report in zip(findings, self._reports(roles, len(findings)), strict=True)
            if not report.failure
        }

    def _reports(self, delegate: Callable[[], list[Delegation]], count: int) -> list[Report]:
        try:
            delegations = self.crew.step("delegate", list[Delegation], delegate)
        except GatecrewError as error:
            return [Report(failure=str(error))] * count
        return self.shift.work(delegations)

    def _commands(self) -> Commands:
        with suppress(GatecrewError):  # a project that cannot be set up is verified by reading
            return prepare_sandbox(self.crew, self.run, self.crew.repository(self.run))
        return Commands()

    def _delegation(self, role: Role, inputs: Inputs) -> Delegation:
        crew, paths = self.crew, [finding.path or "" for finding in inputs.findings]
        return role.delegate(
            inputs.but(rules=self._rulebook.concerning(paths)),
            crew.model(self._config, role.name),
            crew.account(self._config, self.run, role.name, inputs.subject),
            can_run=bool(inputs.commands.test),
        )

    @cached_property
    def _rulebook(self) -> Rulebook:
        base_tip = self.run.at.base_tip
        return read_house_rules(self.crew.repository(self.run, base_tip), base_tip)

    @cached_property
    def _config(self) -> RepositoryConfig:
        return read_config(self.crew.repository(self.run), self.run.at.trusted)

    def _outcome(self, report: Report) -> Challenge:
        if report.failure:
            return Challenge(failure=report.failure)
        said = Verification.model_validate(report.submission)
        if said.test and said.outcome != "refuted":
            with suppress(GatecrewError):
                test = partial(self._tested, report, said.test)
                return Challenge(said=said, tested=self.crew.step("reproduce", Reproduction, test))
        return Challenge(said=said)

    def _tested(self, report: Report, path: str) -> Reproduction:
        """Only the test is taken from the verifier's copy, so it cannot have made the fault."""
        assert report.edits
        crew, span = self.crew, self.run.at.span
        crew.bench.progress("harness", f"running {path}")
        repository, trusted = crew.repository(self.run, span.base), crew.trusted_tree(self.run)
        text = decode(repository.read(repository.rebuild(report.edits), path) or b"")
        probe = Probe(path=path, text=text)
        on_head, on_base = (
            attempt(crew.bench.workshop, repository, commit, trusted, probe)
            for commit in (span.head, span.base)
        )
        return Reproduction(probe=probe, on_head=on_head, on_base=on_base)


def _fresh(run: Run, role: Judge | None = None) -> tuple[Finding, ...]:
    """What this round raised. One that resembles an earlier finding may still be another fault."""
    raised = (item for item in run.findings if item.round == run.rounds)
    return as_one(item for item in raised if role in (None, item.role))


def _before(finding: Finding, run: Run) -> tuple[Finding, ...]:
    """The findings that it could be merged into. One that people already know keeps its id."""
    if any(item.id == finding.id and item.round != run.rounds for item in run.findings):
        return ()
    standing = run.findings_of(*run.gates_of(finding.subject))
    earlier = standing[: [item.id for item in standing].index(finding.id)]
    return tuple(item for item in earlier if (item.open or item.dismissal) and not item.key)


def _silence(run: Run, round_: Round) -> str | None:
    """A role may be left with no blocker, and yet not have approved."""
    for role in round_.readings:
        if not run.verdict_on(run.gate(round_.subject, role)):
            return f"The {role} gave no verdict after its findings were challenged."
    return None
