"""Plain phrases that GitHub and the terminal share."""

from collections import Counter
from collections.abc import Iterable

from bot.core.findings import Finding, in_order
from bot.core.gates import MAX_CYCLES, Gate
from bot.core.outbox import Coverage, Round
from bot.core.run import Run
from bot.core.score import Score
from bot.core.subjects import CHANGE
from bot.core.text import counted

_NAMES = {
    "qa": "QA",
    "static": "static analysis",
    "ci": "CI",
    "plan": "plan check",
    "score": "Quality Score",
    "person": "approval",
    "legal": "legal specialist",
    "financial": "financial specialist",
    "technical": "technical specialist",
}


def name_of(role: str) -> str:
    return _NAMES.get(role, role)


def who(role: str) -> str:
    if role == "person":
        return "a maintainer"
    return name_of(role) if role in ("qa", "static", "ci") else f"the {name_of(role)}"


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def tally(findings: Iterable[Finding]) -> str:
    counts = Counter(finding.severity for finding in in_order(findings))
    return ", ".join(f"{count} {severity}" for severity, count in counts.items())


def round_verdict(run: Run, round_: Round) -> str:
    gates = [run.gate(round_.subject, role) for role in round_.validators]
    standing = tally(run.open_findings(*gates))
    verdict = "Approved" if run.has_passed(*gates) else "Not approved"
    if round_.failure:
        verdict = "Incomplete"
    return f"{verdict}: {standing}" if standing else verdict


def files_read(coverage: Coverage) -> str:
    read = coverage.files - len(coverage.skipped) - len(coverage.unread)
    return f"{read} of {counted(coverage.files, 'file')} read"


def cycles_used(gate: Gate) -> str:
    return f"{gate.cycles} of {MAX_CYCLES}"


def gate_state(run: Run, gate: Gate) -> str:
    if not run.position or not (verdict := run.verdict_on(gate)):
        untested = (gate.subject, gate.validator) == (CHANGE, "tests") and run.evidence_for(CHANGE)
        return untested.summary if untested else "No verdict on this version yet."
    if verdict.score:
        return f"{score_in_brief(verdict.score)}."
    return verdict.note or ("Approved." if run.has_passed(gate) else "Not approved.")


def score_in_brief(score: Score) -> str:
    unmeasured = [axis.name for axis in score.axes if axis.points is None]
    if not unmeasured:
        return f"{score.total} of 100, {score.colour}"
    colour = "" if score.colour == "not measured" else f", {score.colour}"
    axes = f"{len(score.axes) - len(unmeasured)} of {len(score.axes)} axes"
    return f"{score.total} on {axes}{colour}; not measured: {', '.join(unmeasured)}"


def question_for(run: Run) -> list[str]:
    """The items that a stop over an issue's size puts to people."""
    if not run.sizing or not run.wait or run.wait.cause not in ("questions", "split"):
        return []
    return [*run.sizing.questions, *(f"{item.title}: {item.scope}" for item in run.sizing.pieces)]
