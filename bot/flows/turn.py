"""One turn of a run: see where it stands, make one move, and show the result.

Each write to the repository is a move of its own, so the head is rechecked just before it, and
a write that fails is repeated without paying for its content again.
"""

import logging
from dataclasses import replace
from functools import partial
from typing import assert_never

from bot.core import moves, transitions, verdicts
from bot.core.ci import CiReport
from bot.core.ci_gate import ci_heard
from bot.core.errors import GatecrewError, OutageError
from bot.core.position import Position, Shown
from bot.core.run import Run
from bot.flows.branch import after_a_push, with_papers
from bot.flows.commits import push, seal
from bot.flows.crew import Crew
from bot.flows.dispute import reconsider
from bot.flows.merging import merge
from bot.flows.produce import produce
from bot.flows.review import assess, post
from bot.flows.size import size
from bot.flows.testing import gather_evidence

log = logging.getLogger(__name__)
_SLOW = (moves.Size, moves.Produce, moves.Assess, moves.RunTests, moves.Reconsider, moves.Merge)


def take_turn(crew: Crew, run: Run, *, patient: bool = False) -> Run:
    """Any failure stops the run for a person, except an outage that a patient caller waits out."""
    try:
        position = crew.step("locate", Position, lambda: crew.publisher.locate(run))
        before, run = run.position, transitions.located(run, position)
        if before and run.parts and before.span != position.span:
            run = after_a_push(crew, run, before.span)
        run = _caught_up(crew, run)
        if move := moves.next_move(run):
            if isinstance(move, _SLOW):
                run, paying = _recorded(crew, run), replace(crew, is_paying=True)
                run = _unless_halted(move, paying, run).but(has_paused=False)
                run = _caught_up(paying, run)
            else:
                if run.outbox and isinstance(move, moves.Post | moves.Push):
                    run = run.but(outbox=run.outbox.but(sent=True))
                    crew.effect("send", partial(crew.save, run))
                run = _made(move, crew, run)
                run = _caught_up(crew, run)
    except GatecrewError as error:
        if isinstance(error, OutageError) and (patient or error.wait is not None):
            raise
        run = transitions.failed(run, error, crew.now())
    except Exception as error:
        log.exception("Run %s met a bug", run.id)
        reason = f"Gatecrew met a bug ({type(error).__name__}). Its log has the details to report."
        run = transitions.stopped(run, "fault", reason, crew.now())
    return _recorded(crew, transitions.tidied(run, crew.now()))


def _unless_halted(move: moves.Move, crew: Crew, run: Run) -> Run:
    """Work that was cut short on request is no fault. The next turn takes the request in."""
    is_halted = partial(crew.step, "halted", bool, crew.bench.is_halted)
    try:
        after = _made(move, crew, run)
    except GatecrewError:
        if is_halted():
            return run
        raise
    return after if (after.outbox and after.outbox.is_whole) or not is_halted() else run


def _caught_up(crew: Crew, run: Run) -> Run:
    """With the head's documents read, and every move made that needs no turn of its own."""
    run = with_papers(crew, run)
    while isinstance(move := moves.next_move(run), moves.Adopt | moves.Compute | moves.Decline):
        run = _made(move, crew, run)
    return run


def _published(crew: Crew, run: Run, failure: str | None) -> Run:
    """What some agents finished is out. Now people hear of the one that did not."""
    run = run.but(just_asked=False)  # if a `retry` led to this, it needs no other answer
    return transitions.stopped(run, "fault", failure, crew.now()) if failure else run


def _made(move: moves.Move, crew: Crew, run: Run) -> Run:  # noqa: C901 (a flat table)
    match move:
        case moves.Size():
            return size(crew, run)
        case moves.Produce(subjects, gates):
            return produce(crew, run, subjects, gates)
        case moves.Adopt(subject, paths):
            return transitions.adopted(run, subject, paths)
        case moves.Push(draft):
            return _published(crew, push(crew, run, draft), draft.failure)
        case moves.RunTests(subject):
            return gather_evidence(crew, run, subject)
        case moves.Assess(gates):
            return assess(crew, run, gates)
        case moves.Post(round_):
            return _published(crew, post(crew, run, round_), round_.failure)
        case moves.Compute(gate):
            return verdicts.computed(run, gate)
        case moves.Reconsider(role):
            return reconsider(crew, run, role)
        case moves.Merge():
            return merge(crew, run)
        case moves.ReadCi():
            report = crew.step("CI", CiReport, partial(crew.publisher.read_ci, run))
            return ci_heard(run, report, crew.now())
        case moves.Seal():
            return seal(crew, run)
        case moves.Finish():
            crew.effect("finish", lambda: crew.publisher.finish(run))
            return run.but(finished=True)
        case moves.Decline(reason):
            return transitions.declined(run, reason)
        case moves.Stop(cause, reason):
            return transitions.stopped(run, cause, reason, crew.now())
        case _:
            assert_never(move)


def _recorded(crew: Crew, run: Run) -> Run:
    """Saved before it is shown, as a check speaks for every stored run with the same head."""
    head = run.at.span.head if run.position and run.pull else None
    crew.effect("save", partial(crew.save, run.but(shown=run.shown.in_doubt(head))))
    run = run.but(shown=crew.step("show", Shown, partial(crew.publisher.show, run)))
    crew.effect("save", partial(crew.save, run))
    return run
