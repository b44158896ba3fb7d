"""Plain phrases that GitHub and the terminal share."""

from collections import Counter
from collections.abc import Iterable

from bot.core.findings import Finding, in_order
from bot.core.run import MAX_CYCLES, Coverage, Gate, Round, Run
from bot.core.text import counted


def tally(findings: Iterable[Finding]) -> str:
    counts = Counter(finding.severity for finding in in_order(findings))
    return ", ".join(f"{count} {severity}" for severity, count in counts.items())


def round_verdict(run: Run, round_: Round) -> str:
    gates = [run.gate(role) for role in round_.assessments]
    standing = tally(run.open_findings(*gates))
    verdict = "Approved" if all(map(run.has_passed, gates)) else "Not approved"
    if round_.failure:
        verdict = "Incomplete"
    return f"{verdict}: {standing}" if standing else verdict


def files_read(coverage: Coverage) -> str:
    return f"{coverage.files - len(coverage.skipped)} of {counted(coverage.files, 'file')} read"


def cycles_used(gate: Gate) -> str:
    return f"{gate.cycles} of {MAX_CYCLES}"


def gate_state(run: Run, gate: Gate) -> str:
    if gate.validator == "tests" and run.evidence_here:
        return run.evidence_here.summary
    if not run.position or not run.has_judged(gate):
        return "No verdict on this commit yet."
    return "Approved." if run.has_passed(gate) else "Not approved."
