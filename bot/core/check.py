"""The one decision on whether a commit is green."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from bot.core.moves import Assess, Decline, Develop, Finish, Move, Post, Push, RunTests, next_move
from bot.core.run import Run
from bot.core.text import counted

CHECK_NAME = "Gatecrew"

# Worst first. Never neutral or skipped: GitHub counts those as passing.
State = Literal["failure", "action_required", "timed_out", "cancelled", "in_progress", "success"]

_WAITS = {
    "draft": "Waiting until this is ready for review",
    "stranger": "Waiting for a maintainer's /gatecrew review",
    "cancelled": "Stopped: the issue was called off",
    "deadlock": "Needs a person: blocking findings remain",
    "no_evidence": "Needs a person: no tests ran",
    "fault": "Needs a person: no verdict",
}


@dataclass(frozen=True)
class Check:
    state: State
    title: str


def check_for(head: str, runs: Sequence[Run], open_pulls: Collection[int] = ()) -> Check:
    """A check belongs to a commit, so it is the worst of all open pull requests with that head."""
    here = [run for run in runs if run.position and run.at.span.head == head and not run.closed]
    checks = [standing(run) for run in here]
    checks += [
        Check("action_required", f"Pull request #{pull} has this commit too, and no review yet")
        for pull in open_pulls
        if all(run.pull != pull for run in here)
    ]
    superseded = Check("cancelled", "No longer the head of an open pull request")
    return min(checks, key=lambda check: get_args(State).index(check.state), default=superseded)


def standing(run: Run) -> Check:
    if run.closed:
        return Check("cancelled", "Done" if run.finished else "Closed")
    if run.wait:
        if run.wait.lapsed:
            return Check("timed_out", "No one answered")
        return Check("action_required", _WAITS[run.wait.cause])
    move = next_move(run)
    if move and not isinstance(move, Finish | Decline):
        return Check("in_progress", _doing(move))
    if not run.all_passed:
        return Check("failure", f"Not approved: {counted(len(run.blockers), 'blocking finding')}")
    tests = ", and the tests pass" if run.kind == "feature" else ""
    return Check("success", f"The critic and the reviewer approve{tests}")


def _doing(move: Move) -> str:
    """A write reads as part of the work before it, which spares GitHub an update."""
    match move:
        case Assess(gates):
            return _with(*(gate.validator for gate in gates))
        case Post(round_):
            return _with(*round_.assessments)
        case Develop() | Push():
            return _with("developer")
        case RunTests():
            return "Running the tests"
    return "Stopping"


def _with(*roles: str) -> str:
    return "With the " + " and the ".join(roles)
