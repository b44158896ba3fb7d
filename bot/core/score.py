"""The Quality Score: arithmetic on measurements. docs/score.md gives the same formula."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import mean
from typing import Literal

from bot.core.evidence import Evidence, PassedTest
from bot.core.findings import Finding, Observation
from bot.core.scan import Aspect, Scan
from bot.core.spec import Requirement
from bot.core.submissions import Proof
from bot.core.text import counted
from bot.core.values import Value

GREEN, AMBER = 80, 50
DEDUCTIONS = {
    "requirements": 25,
    "tests": 25,
    "security": 25,
    "maintainability": 10,
    "open findings": 5,
}

Colour = Literal["red", "amber", "not measured", "green"]
_WORST_FIRST: tuple[Colour, ...] = ("red", "amber", "not measured", "green")


class Axis(Value):
    name: str
    points: int | None
    facts: str
    remedy: str = "Deal with what is listed."

    @property
    def colour(self) -> Colour:
        if self.points is None:
            return "not measured"
        return "green" if self.points >= GREEN else "amber" if self.points >= AMBER else "red"


class Score(Value):
    axes: tuple[Axis, ...]

    @property
    def total(self) -> int:
        return int(mean(axis.points for axis in self.axes if axis.points is not None))

    @property
    def colour(self) -> Colour:
        return min((axis.colour for axis in self.axes), key=_WORST_FIRST.index)

    @property
    def objections(self) -> list[Observation]:
        return [
            Observation(
                key=axis.name,
                title=f"The Quality Score is red on {axis.name}.",
                body=axis.facts,
                remedy=axis.remedy,
            )
            for axis in self.axes
            if axis.colour == "red"
        ]


def score(
    requirements: Sequence[Requirement],
    proofs: Sequence[Proof],
    evidence: Evidence,
    scan: Scan,
    findings: Sequence[Finding],
) -> Score:
    return Score(
        axes=(
            _requirements(requirements, proofs, evidence),
            _tests(evidence, findings),
            _coverage(evidence),
            _analysed("security", scan),
            _analysed("maintainability", scan),
            _open_findings(findings),
        )
    )


def _deducted(name: str, faults: int, blemishes: int, facts: str) -> Axis:
    """Blemishes stop at amber, since what is minor starts no cycle."""
    points = 0 if faults else max(AMBER, 100 - DEDUCTIONS[name] * blemishes)
    return Axis(name=name, points=points, facts=facts)


def _requirements(
    requirements: Sequence[Requirement], proofs: Sequence[Proof], evidence: Evidence
) -> Axis:
    if not evidence.passed:
        return Axis(name="requirements", points=None, facts="The test run named no tests.")
    passed = {test.id: test for test in evidence.passed}
    standings = {proof.requirement: _standing(proof, passed) for proof in proofs}
    having = defaultdict(list)
    for requirement in requirements:
        having[standings.get(requirement.id, "not proved")].append(requirement.id)
    proved = len(having.pop("proved", ()))
    facts = [f"{proved} of {len(requirements)} proved by a test that passed."]
    facts += [f"{standing.capitalize()}: {', '.join(ids)}." for standing, ids in having.items()]
    unproved = len(having["not proved"])
    return _deducted("requirements", unproved, len(requirements) - proved, " ".join(facts)).but(
        remedy="Add a test for each. One for new behaviour must fail on the old code."
    )


def _standing(proof: Proof, passed: Mapping[str, PassedTest]) -> str:
    if proof.behaviour == "untestable":
        return "untestable"
    on_old_code = {passed[name].fails_on_old_code for name in proof.tests if name in passed}
    if True in on_old_code or (on_old_code and proof.behaviour == "kept"):
        return "proved"
    return "not tried on the old code" if None in on_old_code else "not proved"


def _tests(evidence: Evidence, findings: Sequence[Finding]) -> Axis:
    failed = evidence.outcome == "failed"
    if not (failed or evidence.passed):  # an exit status does not show that any test ran
        return Axis(name="tests", points=None, facts=evidence.summary)
    waived = [finding.id for finding in findings if finding.waived]
    facts = evidence.summary + (f" QA waived {', '.join(waived)}." if waived else "")
    blemishes = len(evidence.flaky) + len(waived) + bool(evidence.already_failing)
    return _deducted("tests", failed, blemishes, facts)


def _coverage(evidence: Evidence) -> Axis:
    if evidence.coverage is None:
        return Axis(name="coverage", points=None, facts="The test run left no coverage report.")
    covered = sum(lines.covered for lines in evidence.coverage.values())
    missed = [(path, lines.missed) for path, lines in evidence.coverage.items() if lines.missed]
    if not (total := covered + sum(len(lines) for _, lines in missed)):
        return Axis(name="coverage", points=None, facts="No changed line can be run.")
    places = "; ".join(f"{path}:{','.join(map(str, lines[:40]))}" for path, lines in missed[:20])
    return Axis(
        name="coverage",
        points=100 * covered // total,
        facts=f"{covered} of {counted(total, 'changed line')} run by the tests.",
        remedy=f"Test the lines that no test reaches: {places}",
    )


def _analysed(aspect: Aspect, scan: Scan) -> Axis:
    severities = [hit.severity for hit in scan.hits if hit.aspect == aspect]
    facts = f"{counted(len(severities), 'hit')} from static analysis."
    axis = _deducted(aspect, severities.count("blocking"), severities.count("minor"), facts)
    if not (unread := scan.unread.get(aspect)):
        return axis
    facts += f" No analyser reads {counted(len(unread), 'changed file')}, such as {unread[0]}."
    return axis.but(facts=facts, points=None if axis.colour == "green" else axis.points)


def _open_findings(findings: Sequence[Finding]) -> Axis:
    """The agents' own: what code found is counted on its own axis."""
    severities = [finding.severity for finding in findings if finding.open and not finding.key]
    blocking, minor = severities.count("blocking"), severities.count("minor")
    return _deducted("open findings", blocking, minor, f"{blocking} blocking, {minor} minor.")
