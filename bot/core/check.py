"""The one decision on whether a commit is green."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from bot.core import moves
from bot.core.run import Run
from bot.core.subjects import CHANGE, QUALITY, named, producer_of
from bot.core.text import counted
from bot.core.wording import who

CHECK_NAME = "Gatecrew"

# Worst first. GitHub counts neutral as passing, so only advisory mode has it.
State = Literal[
    "failure", "action_required", "timed_out", "cancelled", "in_progress", "neutral", "success"
]

_AWAITING_CI = "Waiting for the repository's own checks"
_DELAYED = "Waiting for the model, which is busy or out of reach"
_WAITS = {
    "draft": "Waiting until this is ready for review",
    "stranger": "Waiting for a maintainer's /gatecrew review",
    "cancelled": "Stopped: the work was called off",
    "questions": "Needs a person: the issue leaves questions open",
    "split": "Needs a person: too big for one pull request",
    "approval": "Needs a person: a document awaits approval",
    "permission": "Needs a person: a commit awaits approval",
    "deadlock": "Needs a person: blocking findings remain",
    "no_evidence": "Needs a person: no tests ran",
    "ci": "Needs a person: the repository's own checks have not ended",
    "fault": "Needs a person: no verdict",
    "budget": "Paused: a spend cap is reached",
    "outage": "Paused: the model is unavailable",
}


@dataclass(frozen=True)
class Check:
    state: State
    title: str


_UNREVIEWED = Check("action_required", "It has no review yet")


def check_for(head: str, runs: Sequence[Run], open_pulls: Collection[int] = ()) -> Check:
    """In the mode that the runs last saw."""
    here, worst = _open_at(head, runs), worst_at(head, runs, open_pulls)
    return advised(worst) if here and all(run.at.advisory for run in here) else worst


def advised(check: Check) -> Check:
    state: State = "success" if check.state == "success" else "neutral"
    return Check(state, f"Advisory, never blocks. {check.title}")


def worst_at(head: str, runs: Sequence[Run], open_pulls: Collection[int]) -> Check:
    """A check belongs to a commit, so it is the worst of all open pull requests with that head."""
    checks = {run.pull: standing(run) for run in _open_at(head, runs)}
    checks |= {pull: _UNREVIEWED for pull in open_pulls if pull not in checks}
    if not checks:
        return Check("cancelled", "No longer the head of an open pull request")
    pull, worst = min(checks.items(), key=lambda item: _rank(item[1]))
    if worst.state == "success" or {*checks.values()} == {worst}:
        return worst
    # The others show this too, and nothing that is done on them can change it.
    verb = "Fix" if worst.state == "failure" else "Review"
    advice = "" if worst.state == "in_progress" else f". {verb} or close #{pull}"
    return Check(worst.state, f"Pull request #{pull} has this commit too. {worst.title}{advice}")


def deciding_run(head: str, runs: Sequence[Run]) -> Run | None:
    return min(_open_at(head, runs), key=lambda run: _rank(standing(run)), default=None)


def _rank(check: Check) -> int:
    return get_args(State).index(check.state)


def _open_at(head: str, runs: Sequence[Run]) -> list[Run]:
    return [run for run in runs if run.position and run.at.span.head == head and not run.closed]


def standing(run: Run) -> Check:
    if run.closed:
        return Check("cancelled", "Done" if run.finished else "Closed")
    if run.override and run.is_overridden:
        return Check("success", f"Overridden by {run.override.by}")
    if run.wait:
        if run.wait.lapsed:
            return Check("timed_out", "No one answered")
        return Check("action_required", _WAITS[run.wait.cause])
    move = moves.next_move(run)
    if move and not isinstance(move, moves.Finish | moves.Decline):
        return Check("in_progress", _DELAYED if run.delayed else _doing(move))
    if run.awaits_ci:
        return Check("in_progress", _AWAITING_CI)
    if not run.has_passed(*run.gates):
        why = (
            counted(len(run.blockers), "blocking finding") if run.blockers else "a task is not done"
        )
        return Check("failure", f"Not approved: {why}")
    by_ci = run.evidence and run.evidence.untested_because
    proof = "the repository's CI passes" if by_ci else "the tests pass"
    tests = f", and {proof}" if run.kind == "feature" else ""
    dismissed = {finding.id for finding in run.findings if finding.dismissal}
    but = f", with {counted(len(dismissed), 'finding')} dismissed" if dismissed else ""
    return Check("success", f"The critic and the reviewer approve{tests}{but}")


def _doing(move: moves.Move) -> str:  # noqa: C901 (a flat table)
    """A write reads as part of the work before it, which spares GitHub an update."""
    match move:
        case moves.Size():
            return "Sizing the issue"
        case moves.Assess(gates):
            return _with([gate.validator for gate in gates], gates[0].subject)
        case moves.Post(round_):
            return _with(round_.validators, round_.subject)
        case moves.Adopt(subject):
            return _writing(subject)
        case moves.Produce(subjects):
            return _writing(*subjects)
        case moves.Push(draft):
            return _writing(*(commit.subject for commit in draft.commits))
        case moves.Reconsider(role):
            return _with([role], CHANGE)
        case moves.Merge():
            return "Merging the base branch in"
        case moves.ReadCi():
            return _AWAITING_CI
        case moves.Seal():
            return _writing(QUALITY)
        case moves.RunTests():
            return "Running the tests"
        case moves.Compute(gate):
            return _with([gate.validator], gate.subject)
    return "Stopping"


def _writing(*subjects: str) -> str:
    if subjects[0] == QUALITY:
        return "Writing quality.md"
    return _with([producer_of(subjects[0])], *subjects)


def _with(roles: Sequence[str], *subjects: str) -> str:
    names = [who(role) for role in roles if role != "static"] or [who("static")]
    on = "" if subjects == (CHANGE,) else f", on {' and '.join(map(named, subjects))}"
    return f"With {' and '.join(names)}{on}"
