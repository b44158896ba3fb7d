"""How a run takes in a round of review. Findings are added, moved and closed, never removed."""

from collections import Counter

from bot.core.challenges import challenged, ruled_on
from bot.core.findings import Finding, in_order, next_id
from bot.core.gates import Gate, Verdict
from bot.core.outbox import Reading, Round
from bot.core.run import Run
from bot.core.submissions import Assessment, Validation
from bot.core.twins import is_repeat, twin_of
from bot.core.values import Judge
from bot.core.verdicts import observed


def assessed(run: Run, round_: Round) -> Run:
    run = before_merging(run, round_).with_each(lambda finding: _merged(finding, round_))
    run = _kept_dismissed(run)
    for role, rebuttal in round_.rebuttals.items():
        run = _raised(run, run.gate(round_.subject, role), rebuttal, round_.span.head)
    for role in round_.carried:
        run = _carried(run, run.gate(round_.subject, role), round_)
    for role, reading in round_.readings.items():
        run = _judged(run, role, reading, round_)
    return run


def posted(run: Run) -> Run:
    return run.with_each(lambda finding: finding.but(posted=True) if finding.open else finding)


def before_merging(run: Run, round_: Round) -> Run:
    """Its findings, under the ids by which its verifiers and rebuttals know them."""
    subject, head = round_.subject, round_.span.head
    run = run.but(rounds=run.rounds + 1, coverage=round_.coverage, outbox=None)
    run = run.with_each(lambda finding: _followed(finding, round_))
    if round_.scan:
        gate = run.gate(subject, "static")
        run = observed(run, gate, round_.scan.hits, head, run.rounds)
        verdict = _verdict(round_, approved=not run.is_blocked(gate)).but(scan=round_.scan)
        run = run.with_gate(gate, verdict=verdict)
    if round_.observations is not None:
        run = observed(run, run.gate(subject, "qa"), round_.observations, head, run.rounds)
    for role, reading in round_.readings.items():
        for said in reading.assessments:
            gate = run.gate(subject, role)
            run = _raised(_confirmed(run, gate, said, head), gate, said, head)
    fresh = Counter(item.id for item in run.findings if item.round == run.rounds)
    return run.with_each(
        lambda item: _tried(item, round_, fresh[item.id]) if item.round == run.rounds else item
    )


def _followed(finding: Finding, round_: Round) -> Finding:
    if place := round_.places.get(whereabouts(finding)):
        finding = finding.but(**dict(place), commit=round_.span.head)
    shown = finding.reproduction
    if not shown or not (attempt := round_.retests.get(shown.probe.key)):
        return finding
    finding = finding.but(reproduction=(shown := shown.but(since=attempt)))
    is_back = shown.fails_as_at_first and not (
        finding.open or finding.withdrawn or finding.dismissal
    )
    return finding.but(settled_at=None, reply="", posted=False) if is_back else finding


def whereabouts(finding: Finding) -> str:
    return f"{finding.commit}:{finding.place}"


def _confirmed(run: Run, gate: Gate, said: Assessment, commit: str) -> Run:
    confirmations = {item.id: item for item in said.confirmations}

    def confirmed(finding: Finding) -> Finding:
        item = confirmations.get(finding.id)
        # An agent of this round may have just raised a twin, which no one has looked at again.
        is_fresh = finding.round == run.rounds and not finding.key
        if not (item and finding.open and gate.owns(finding)) or is_fresh:
            return finding
        return finding.but(
            reply=item.note,
            settled_at=None if item.status == "open" else commit,
            withdrawn=item.status == "withdrawn" and not finding.key,
            reconsidered_in=run.rounds,
        )

    return run.with_each(confirmed)


def _raised(run: Run, gate: Gate, said: Assessment, commit: str) -> Run:
    """What one agent lists as two findings is two, however alike they are."""
    gates, findings = run.gates_of(gate.subject), list(run.findings)
    earlier = [item for item in findings if any(each.owns(item) for each in gates)]
    origin = {
        "role": gate.validator,
        "subject": gate.subject,
        "commit": commit,
        "round": run.rounds,
    }
    for facts in in_order(said.findings):
        new = Finding.model_validate(
            {"id": next_id(findings, gate.validator), **origin, **dict(facts)}
        )
        if not (twin := twin_of(new, earlier)):
            findings.append(new)
            continue
        earlier = [item for item in earlier if item.id != twin.id]
        if twin.dismissal:
            # Mere likeness must not bury another fault. The verifier can still join the two.
            if new.blocks and not is_repeat(new, twin):
                findings.append(new)
        # A blocker may have become true since it was withdrawn, so it is challenged afresh.
        elif new.blocks or not twin.withdrawn:
            findings.append(new.but(id=twin.id))
    return run.but(findings=tuple(findings))


def _tried(finding: Finding, round_: Round, twins: int) -> Finding:
    if not (challenge := round_.challenges.get(finding.id)):
        return finding
    finding = challenged(finding, challenge, is_alone=twins == 1)
    for role, rebuttal in round_.rebuttals.items():
        for ruling in rebuttal.confirmations:
            if (role, ruling.id) == (finding.role, finding.id):
                finding = ruled_on(finding, challenge.doubt, ruling)
    return finding


def _merged(finding: Finding, round_: Round) -> Finding:
    """A verifier may name only a finding that comes before its own, so this ends."""
    challenge = round_.challenges.get(finding.id)
    if challenge and challenge.said and challenge.said.same_as:
        return _merged(finding.but(id=challenge.said.same_as), round_)
    return finding


def _kept_dismissed(run: Run) -> Run:
    """Whatever is joined to a dismissed finding is dismissed with it."""
    dismissals = {item.id: item.dismissal for item in run.findings if item.dismissal}
    return run.with_each(
        lambda item: (
            item.but(dismissal=dismissals[item.id], settled_at=item.commit)
            if item.open and item.id in dismissals
            else item
        )
    )


def _carried(run: Run, gate: Gate, round_: Round) -> Run:
    assert gate.verdict and gate.seen, "only what was judged is carried"
    word = "Approved" if gate.verdict.approved else "Not approved"
    verdict = _verdict(round_, gate.verdict.approved).but(note=f"{word}, as the patch is the same.")
    return run.with_gate(gate, verdict=verdict, seen=gate.seen.but(span=round_.span))


def _judged(run: Run, role: Judge, reading: Reading, round_: Round) -> Run:
    """A role that gave way on its blockers must still approve, in its rebuttal."""
    gate = run.gate(round_.subject, role)
    if reading.seen:
        run = run.with_gate(gate, seen=reading.seen, verdict=None)
    if not reading.is_complete:
        return run
    last_words = [round_.rebuttals[role]] if role in round_.rebuttals else reading.assessments
    # A role that refuses names a blocker. If none is left, people have dismissed it.
    has_dismissed = any(item.dismissal for item in run.findings_of(*run.gates_of(gate.subject)))
    approves = all(said.verdict == "approved" for said in last_words) or (
        has_dismissed and not any(each.doubt for each in round_.challenges.values())
    )
    verdict = _verdict(round_, approved=approves and not run.is_blocked(gate))
    proofs = reading.whole.proofs if isinstance(reading.whole, Validation) else ()
    return run.with_gate(gate, verdict=verdict.but(proofs=proofs))


def _verdict(round_: Round, approved: bool) -> Verdict:
    return Verdict(span=round_.span, version=round_.version, approved=approved)
