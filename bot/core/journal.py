"""What happened to a run. A run holds only its present state, so each save adds the difference."""

from collections.abc import Iterator, Sequence
from typing import Literal

from bot.core import events
from bot.core.findings import Finding
from bot.core.gates import Gate
from bot.core.outbox import Draft, Round
from bot.core.run import Run, Wait
from bot.core.subjects import CHANGE, QUALITY, producer_of
from bot.core.text import clip, printable
from bot.core.values import Value
from bot.core.wording import gate_state

MAX_TEXT = 2000

Kind = Literal["sizing", "work", "gate", "wait", "decision"]
Fate = Literal["open", "fixed", "dismissed", "withdrawn", "refuted"]


class Entry(Value):
    """By kind, `who` and `outcome` are:

    sizing    the analyst; the size
    work      the producer, "gatecrew", or "" for anyone else; "pushed"
    gate      the validator; "passed", "refused", "unmeasured" or "incomplete"
    wait      ""; the cause
    decision  a person's login, if it is known; what they did
    """

    kind: Kind
    who: str = ""
    outcome: str
    subject: str = CHANGE
    text: str = ""
    commit: str = ""  # that was judged or pushed
    cycle: int = 0  # the fix cycles that the gate had used
    raised: tuple[int, ...] = ()  # places in the run's findings, which are only ever added to


def kept(text: str, limit: int = MAX_TEXT) -> str:
    """Short, with no secret, and with nothing that a database would refuse."""
    return printable(clip(text, limit)).encode(errors="replace").decode()


def fate_of(finding: Finding) -> Fate:
    if finding.open:
        return "open"
    if finding.dismissal:
        return "dismissed"
    if finding.withdrawn and finding.challenge and finding.reconsidered_in is None:
        return "refuted"  # given up in the round that raised it, so people never saw it
    return "withdrawn" if finding.withdrawn or finding.waived else "fixed"


def unstarted(run: Run) -> Run:
    """What a run's first save is compared with."""
    return Run(id=run.id, kind=run.kind, request=run.request)


def entries_between(before: Run, after: Run, heard: Sequence[events.Event] = ()) -> list[Entry]:
    """`heard` are the events that the save takes in."""
    entries = (
        *_requests(before, after, heard),
        *_rulings(before, after),
        *_progress(before, after),
        *_verdicts(before, after),
        *_stops(before, after),
    )
    return [entry.but(text=kept(entry.text)) for entry in entries]


def posted_round(before: Run, after: Run) -> Round | None:
    is_posted = after.rounds > before.rounds
    return before.outbox if is_posted and isinstance(before.outbox, Round) else None


def pushed_draft(before: Run, after: Run) -> Draft | None:
    draft = before.outbox
    return (
        draft if isinstance(draft, Draft) and draft.span.head == _new_head(before, after) else None
    )


def new_wait(before: Run, after: Run) -> Wait | None:
    is_new = after.wait and (
        not before.wait or after.wait.but(lapsed=before.wait.lapsed) != before.wait
    )
    return after.wait if is_new else None


def _new_head(before: Run, after: Run) -> str | None:
    old, new = (run.at.span.head if run.position else None for run in (before, after))
    return new if new != old else None


def _decision(who: str, outcome: str, text: str = "") -> Entry:
    return Entry(kind="decision", who=who, outcome=outcome, text=text)


def _requests(before: Run, after: Run, heard: Sequence[events.Event]) -> Iterator[Entry]:
    """Only what the run heeded: anyone can write a command."""
    asker = after.asked_by if after.requests > before.requests else None
    for event in heard:
        match event.command if isinstance(event, events.Mentioned) else event:
            case events.Replied(text=text) if len(after.answers) > len(before.answers):
                if clip(text, len(after.answers[-1])) == after.answers[-1]:
                    yield _decision(event.sender, "answered", text)
            case _ if event.sender != asker:
                pass
            case events.Commanded(verb="review" | "fix" | "approve" | "retry" as verb, text=text):
                yield _decision(event.sender, verb, text)
            case events.FeatureLabelled():
                yield _decision(event.sender, "labelled", events.FEATURE_LABEL)
            case events.FixLabelled():
                yield _decision(event.sender, "labelled", events.FIX_LABEL)
            case events.Rerun():
                yield _decision(event.sender, "rerun")


def _rulings(before: Run, after: Run) -> Iterator[Entry]:
    if after.override and after.override != before.override:
        yield _decision(after.override.by, "override", after.override.reason)
    said: dict[Entry, None] = {}  # once for all twins
    for old, new in zip(before.findings, after.findings, strict=False):
        if new.dismissal and not old.dismissal:
            said[_decision(new.dismissal.by, "dismiss", f"{new.id}: {new.dismissal.reason}")] = None
        for remark in new.remarks:
            if remark not in old.remarks:
                said[_decision(remark.by, "remarked", f"{new.id}: {remark.text}")] = None
    yield from said


def _progress(before: Run, after: Run) -> Iterator[Entry]:
    if after.sizing and after.sizing != before.sizing:
        yield Entry(
            kind="sizing", who="analyst", outcome=after.sizing.size, text=after.sizing.summary
        )
    if draft := pushed_draft(before, after):
        for commit in draft.commits:
            yield Entry(
                kind="work",
                who="gatecrew" if commit.subject == QUALITY else producer_of(commit.subject),
                outcome="pushed",
                subject=commit.subject,
                text=commit.message.partition("\n")[0],
                commit=commit.id,
            )
    elif after.pull and (head := _new_head(before, after)):
        yield Entry(kind="work", who="gatecrew" * after.is_own_head, outcome="pushed", commit=head)


def _verdicts(before: Run, after: Run) -> Iterator[Entry]:
    raised: dict[tuple[str, str], list[int]] = {}
    for place, finding in list(enumerate(after.findings))[len(before.findings) :]:
        raised.setdefault((finding.subject, finding.role), []).append(place)
    round_ = posted_round(before, after)
    spoke = {(round_.subject, name) for name in round_.validators} if round_ else set()
    gates = {(gate.subject, gate.validator): gate for gate in after.reached}
    for finding in after.findings[len(before.findings) :]:
        gates.setdefault((finding.subject, finding.role), after.gate(finding.subject, finding.role))
    for name, gate in gates.items():
        is_new = gate.verdict and gate.verdict != before.gate(*name).verdict
        if is_new or name in spoke or name in raised:
            yield _verdict(after, gate).but(raised=tuple(raised.get(name, ())))


def _verdict(run: Run, gate: Gate) -> Entry:
    entry = Entry(
        kind="gate",
        who=gate.validator,
        outcome="refused" if gate.validator == "person" else "incomplete",
        subject=gate.subject,
        commit=run.span_of(gate.subject).head if run.position else "",
        cycle=gate.cycles,
    )
    if not (verdict := gate.verdict):
        return entry
    approval = "passed" if verdict.measured else "unmeasured"
    return entry.but(
        outcome=approval if verdict.approved else "refused",
        commit=verdict.span.head,
        text=gate_state(run, gate) if run.verdict_on(gate) else verdict.note,
    )


def _stops(before: Run, after: Run) -> Iterator[Entry]:
    if wait := new_wait(before, after):
        yield Entry(kind="wait", outcome=wait.cause, text=wait.reason)
    if after.finished and not before.finished:
        yield _decision("gatecrew", "finished")
    if after.closed != before.closed:
        yield _decision("", "closed" if after.closed else "reopened")
