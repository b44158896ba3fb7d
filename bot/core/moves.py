"""The rules of the game: given a run, what happens next."""

from dataclasses import dataclass
from typing import get_args

from bot.core.gates import MAX_CYCLES, Gate
from bot.core.outbox import Draft, Round
from bot.core.run import Cause, Run
from bot.core.subjects import CHANGE, DESIGN, NOTES, PROJECT_NOTES, SPEC, is_code, is_task, named
from bot.core.tasks import is_within, next_wave
from bot.core.values import Judge


@dataclass(frozen=True)
class Size:
    pass


@dataclass(frozen=True)
class Produce:
    """Write these subjects, side by side or, given one's gates, fix their open findings."""

    subjects: tuple[str, ...]
    gates: tuple[Gate, ...] = ()


@dataclass(frozen=True)
class Adopt:
    """Take what the branch already holds as the work on this subject, to be judged like any."""

    subject: str
    paths: tuple[str, ...]


@dataclass(frozen=True)
class Push:
    draft: Draft


@dataclass(frozen=True)
class RunTests:
    subject: str


@dataclass(frozen=True)
class Assess:
    gates: tuple[Gate, ...]


@dataclass(frozen=True)
class Post:
    round: Round


@dataclass(frozen=True)
class Compute:
    """Decide a gate by code alone, from what the run already holds."""

    gate: Gate


@dataclass(frozen=True)
class Reconsider:
    """Have a role answer what people have said of its findings."""

    role: Judge


@dataclass(frozen=True)
class Merge:
    """Bring the base branch in, and resolve the conflicts."""


@dataclass(frozen=True)
class ReadCi:
    pass


@dataclass(frozen=True)
class Seal:
    """Commit quality.md."""


@dataclass(frozen=True)
class Finish:
    pass


@dataclass(frozen=True)
class Decline:
    reason: str


@dataclass(frozen=True)
class Stop:
    cause: Cause
    reason: str


Move = (
    Size
    | Produce
    | Adopt
    | Push
    | RunTests
    | Assess
    | Post
    | Compute
    | Reconsider
    | Merge
    | ReadCi
    | Seal
    | Finish
    | Decline
    | Stop
)


def next_move(run: Run) -> Move | None:
    """None when the run is at rest: only an event can move it on."""
    if run.closed or (run.wait and run.wait.cause == "cancelled"):
        return None
    role = next(filter(run.questioned, get_args(Judge)), None)
    if role and not (run.is_building and run.at.called_off):
        return Reconsider(role)
    return None if run.wait or run.is_overridden else _work(run)


def _work(run: Run) -> Move | None:
    # A write that has begun is seen through, or its pull request would be left without a run.
    if run.is_building and run.at.called_off and not (run.outbox and run.outbox.sent):
        return Stop("cancelled", run.at.called_off)
    match run.outbox:
        case Round():
            return Post(run.outbox)
        case Draft(needs_approval=str(reason)):
            return Stop("permission", reason)
        case Draft():
            return Push(run.outbox)
    if run.kind == "review":
        return _judge_together(run) or _fix(run, run.gates) or _answer(run)
    return _size(run) or _attend(run) or _advance(run) or _answer(run)


def subject_in_hand(run: Run) -> str | None:
    """The first subject with a gate to pass."""
    pending = [subject for subject in run.subjects if not run.has_passed(*run.gates_of(subject))]
    if not pending or not is_task(pending[0]):
        return next(iter(pending), None)
    # A task's known fault is mended before the merged tests can lay it at its neighbour's door.
    begun = [subject for subject in pending if is_task(subject) and subject in run.parts]
    refused = [task for task in begun if any(map(run.has_refused, run.gates_of(task)))]
    blocked = [task for task in begun if any(map(run.is_blocked, run.gates_of(task)))]
    return [*refused, *blocked, *begun, *pending][0]


def _judge_together(run: Run) -> Move | None:
    if not (due := tuple(gate for gate in run.gates if not run.verdict_on(gate))):
        return None
    if not run.admitted:
        return Stop("stranger", "No one with write access has asked for this review.")
    if run.at.draft and not run.asked_by:
        return Stop("draft", "This pull request is a draft.")
    return Assess(due)


def _size(run: Run) -> Move | None:
    if not (course := run.course):
        return Size()
    if course.size == "questions" or course.size == "split":
        return Stop(course.size, course.reason)
    return None


def _attend(run: Run) -> Move | None:
    """A conflict comes first. A wish about code waits until all the code is there."""
    if not (run.is_tended and run.may_push):
        return None
    if run.at.conflicts:
        return Merge()
    has_code = subject_in_hand(run) in (CHANGE, None)
    for subject in (wish.subject for wish in run.wishes if has_code or wish.subject != CHANGE):
        refusing = filter(run.has_refused, run.gates_of(subject))
        fixable = (g for g in refusing if g.cycles < MAX_CYCLES and g.validator != "person")
        return Produce((subject,), (run.gate(subject, "person"), *fixable))
    return None


def _advance(run: Run) -> Move | None:
    if not (subject := subject_in_hand(run)):
        return _fix(run, run.gates_of(CHANGE)) or _conclude(run)
    if _is_unwritten(run, subject):
        return _produce(run, subject)
    # An agent's document is checked as it is handed in, so this is a person's edit, theirs to mend.
    if subject in (SPEC, DESIGN) and (problems := run.papers.problems.get(subject)):
        return Stop("fault", f"Correct `{run.document(subject)}`. {' '.join(problems)}")
    if refusing := tuple(filter(run.has_refused, run.gates_of(subject))):
        return _fix(run, refusing)
    return _judge_in_turn(run, subject)


def _is_unwritten(run: Run, subject: str) -> bool:
    if subject == CHANGE:
        return run.is_building and not run.is_full and not any(map(is_code, run.parts))
    return subject not in run.parts


def _produce(run: Run, subject: str) -> Move | None:
    wave = [task.id for task in next_wave(run.tasks, run.parts)] if is_task(subject) else [subject]
    for name in wave:
        if paths := _written_by_others(run, name):
            return Adopt(name, paths)
    return Produce(tuple(wave)) if run.may_push else None


def _written_by_others(run: Run, subject: str) -> tuple[str, ...]:
    """A task counts as written if half its files are: one stray edit does not build it."""
    if subject == CHANGE:
        return ()
    task = run.task(subject)
    places = task.files if task else (PROJECT_NOTES if subject == NOTES else run.document(subject),)
    ours = {path for name, part in run.parts.items() if name != CHANGE for path in part.paths}
    theirs = [path for path in run.papers.changed if path not in ours and is_within(path, places)]
    return tuple(theirs) if 2 * len(theirs) >= len(places) else ()


def _judge_in_turn(run: Run, subject: str) -> Move | None:
    """Tests first. Then a gate that refused confirms the fix, before the others read it."""
    due = {gate.validator: gate for gate in run.gates_of(subject) if not run.verdict_on(gate)}
    if is_code(subject):
        evidence = run.evidence_for(subject)
        if evidence and evidence.outcome == "unavailable" and subject == CHANGE:
            due = {name: due[name] for name in due if name not in ("tests", "qa", "score")}
            if not due:
                return Stop(
                    "no_evidence", f"Both roles approve, but no tests ran. {evidence.summary}"
                )
        elif not evidence or "tests" in due:
            return RunTests(subject)
    last = ("score", "ci", "person")  # these speak after all the others
    refusers = [gate for name, gate in due.items() if name not in last and run.is_blocked(gate)]
    gate = [*refusers, *due.values()][0]
    if gate.validator in ("static", "reviewer"):
        return Assess(tuple(due[name] for name in due if name in ("static", "reviewer")))
    return _asking(run, gate)


def _asking(run: Run, gate: Gate) -> Move | None:
    if gate.validator == "ci":
        return None if run.awaits_ci else ReadCi()
    if gate.validator == "person":
        version = run.version_of(gate.subject).own[:7]
        where = f"`{run.document(gate.subject)}`, version {version}"
        return Stop("approval", f"The critic approves {named(gate.subject)}: {where}.")
    evidence = run.evidence_for(gate.subject)
    has_grounds = evidence and (evidence.passed or evidence.observations or run.open_findings(gate))
    if gate.validator in ("plan", "score") or (gate.validator == "qa" and not has_grounds):
        return Compute(gate)
    return Assess((gate,))


def _fix(run: Run, gates: tuple[Gate, ...]) -> Move | None:
    """Minor findings join a fix list, but start nothing unless a person asks."""
    blocked = [gate for gate in gates if run.is_blocked(gate)]
    if not run.may_push or not (blocked or run.leave.unanswered):
        return None
    subject = gates[0].subject
    if any(gate.cycles >= MAX_CYCLES for gate in blocked):
        where = "" if subject == CHANGE else f" on {named(subject)}"
        return Stop("deadlock", f"Blocking findings remain{where} after {MAX_CYCLES} fix cycles.")
    with_findings = tuple(filter(run.open_findings, gates))
    return Produce((subject,), with_findings) if with_findings else None


def _conclude(run: Run) -> Move | None:
    if run.is_full and run.may_push and not run.is_sealed:
        return Seal()
    return None if run.finished else Finish()


def _answer(run: Run) -> Move | None:
    """A request that leads to no work still gets a reply."""
    if run.leave.unanswered:
        return Decline(run.at.unpushable or "There is no open finding to fix.")
    if run.just_asked and run.awaits_ci:
        return Decline("Gatecrew is waiting for the repository's own checks, and then goes on.")
    if run.just_asked:
        return Decline("This commit has been judged, and the check shows the result.")
    return None
