"""One turn of a run: see where it stands, make one move, and show the result.

Each write to the repository is a move of its own, so the head is rechecked just before it, and
a write that fails is repeated without paying for its content again.
"""

import logging
from functools import partial
from typing import assert_never

from bot.core import moves, transitions
from bot.core.errors import GatecrewError, OutageError
from bot.core.run import Position, Run, Shown
from bot.flows.crew import Crew
from bot.flows.develop import develop, push, run_own_tests
from bot.flows.review import assess, post

log = logging.getLogger(__name__)


def take_turn(crew: Crew, run: Run, *, patient: bool = False) -> Run:
    """Any failure stops the run for a person, except an outage that a patient caller waits out."""
    try:
        position = crew.step("locate", Position, lambda: crew.publisher.locate(run))
        run = transitions.located(run, position)
        if move := moves.next_move(run):
            if isinstance(move, moves.Develop | moves.Assess | moves.RunTests):
                run = _recorded(crew, run)
            elif run.outbox and isinstance(move, moves.Post | moves.Push):
                run = run.but(outbox=run.outbox.but(sent=True))
                crew.effect("save", partial(crew.save, run))
            run = _made(move, crew, run)
    except GatecrewError as error:
        if patient and isinstance(error, OutageError):
            raise
        run = transitions.stopped(run, "fault", str(error), crew.now())
    except Exception as error:
        log.exception("Run %s met a bug", run.id)
        reason = f"Gatecrew met a bug ({type(error).__name__}). Its log has the details to report."
        run = transitions.stopped(run, "fault", reason, crew.now())
    return _recorded(crew, transitions.tidied(run, crew.now()))


def _made(move: moves.Move, crew: Crew, run: Run) -> Run:
    match move:
        case moves.Develop(gates):
            return develop(crew, run, gates)
        case moves.Push(draft):
            return push(crew, run, draft)
        case moves.RunTests():
            return run_own_tests(crew, run)
        case moves.Assess(gates):
            return assess(crew, run, gates)
        case moves.Post(round_):
            return post(crew, run, round_)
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
