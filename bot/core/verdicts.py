"""How a run takes in what code finds, and the verdicts that follow from that alone."""

from collections.abc import Sequence

from bot.core.evidence import Evidence
from bot.core.findings import Finding, Observation, in_order, next_id
from bot.core.gates import Gate, Verdict
from bot.core.run import Run
from bot.core.score import Score, score
from bot.core.subjects import CHANGE, TASKS
from bot.core.text import fenced


def tested(run: Run, subject: str, evidence: Evidence) -> Run:
    """Failing tests are a blocking finding of the harness's own, which a passing run settles."""
    run, gate = run.but(evidence=evidence), run.gate(subject, "tests")
    if evidence.outcome == "unavailable" and subject == CHANGE:
        return run.with_gate(gate, verdict=None)  # a task may go on untested; the whole may not
    failure = Observation(
        key="tests",
        title=evidence.summary,
        body=fenced(evidence.output),
        remedy="Make the tests pass, without weakening them.",
    )
    seen = [failure] if evidence.outcome == "failed" else []
    return decided(
        run, gate, seen, note=evidence.summary, measured=evidence.outcome != "unavailable"
    )


def computed(run: Run, gate: Gate) -> Run:
    if gate.validator == "score":
        result = _score(run, gate.subject)
        return decided(run, gate, result.objections, score=result)
    if gate.validator == "qa":
        return decided(
            run, gate, [], note="Not measured: the test run named no tests.", measured=False
        )
    remedy = "Correct the task list."
    problems = [
        Observation(key=text, path=run.document(TASKS), title=text, body="", remedy=remedy)
        for text in run.papers.problems[TASKS]
    ]
    return decided(run, gate, problems)


def _score(run: Run, subject: str) -> Score:
    evidence = run.evidence_for(subject)
    static, qa = run.gate(subject, "static").verdict, run.gate(subject, "qa").verdict
    assert evidence and static and static.scan and qa, "the score comes after every other gate"
    dismissed = {finding.key for finding in run.findings if finding.dismissal}
    hits = tuple(hit for hit in static.scan.hits if hit.key not in dismissed)
    return score(
        run.requirements_of(subject),
        qa.proofs,
        evidence.within(run.paths_of(subject)),
        static.scan.but(hits=hits),
        run.findings_of(*run.gates_of(subject)),
    )


def decided(run: Run, gate: Gate, seen: Sequence[Observation], **grounds: object) -> Run:
    """A verdict that follows from what is seen, and from nothing else."""
    span = run.span_of(gate.subject)
    run = observed(run, gate, seen, span.head)
    version, approved = run.version_of(gate.subject), not run.is_blocked(gate)
    verdict = Verdict(span=span, version=version, approved=approved).but(**grounds)
    return run.with_gate(gate, verdict=verdict)


def observed(
    run: Run, gate: Gate, seen: Sequence[Observation], commit: str, number: int | None = None
) -> Run:
    """Code's findings stay open for as long as code sees them. One let go never returns."""
    run = _rekeyed(run, gate, seen)
    facts = {item.key: item.model_dump(include={*Observation.model_fields}) for item in seen}
    standing = {finding.id: finding for finding in run.open_findings(gate) if finding.key}

    def updated(finding: Finding) -> Finding:
        if finding.id not in standing:
            return finding
        news = facts.get(finding.key, {"settled_at": commit, "reply": ""})
        return finding.but(**news, commit=commit, reconsidered_in=number)

    known = {finding.key for finding in standing.values()} | {
        finding.key
        for finding in run.findings
        if finding.role == gate.validator
        if finding.waived or finding.dismissal or (finding.open and finding.path)
    }
    findings = list(map(updated, run.findings))
    origin = {"role": gate.validator, "subject": gate.subject, "commit": commit, "round": number}
    for item in in_order(seen):
        if item.key not in known:
            name = next_id(findings, gate.validator)
            findings.append(Finding.model_validate({"id": name, **origin, **facts[item.key]}))
    return run.but(findings=tuple(findings))


def _rekeyed(run: Run, gate: Gate, seen: Sequence[Observation]) -> Run:
    """A key may hold a path. What is seen where a finding has moved to is still that finding."""
    keys, known = {item.key for item in seen}, {finding.key for finding in run.findings}
    new = {(item.title, item.path, item.line): item.key for item in seen if item.key not in known}

    def rekeyed(item: Finding) -> Finding:
        if item.key and item.key not in keys and (item.open or item.dismissal) and gate.owns(item):
            return item.but(key=new.pop((item.title, item.path, item.line), item.key))
        return item

    return run.but(findings=tuple(map(rekeyed, run.findings)))
