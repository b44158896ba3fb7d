"""A restored database is behind GitHub, so what it had under way is not simply done again."""

from datetime import UTC, datetime

from bot.core.moves import next_move
from bot.core.outbox import Round
from bot.core.transitions import stopped
from bot.server.pause import set_paused
from bot.store.database import Engine, now
from bot.store.marks import Marks
from bot.store.runs import Runs, current_runs

_REASON = (
    "Gatecrew was restored from a backup that was made during this work, and may have finished it "
    "since. See what is here and on its branches before you have it done again."
)


def prepare(database: Engine) -> None:
    """A review that only had to be posted is the one that GitHub has, if it has any."""
    set_paused(database, True)
    for key, run in current_runs(database):
        if run.position and next_move(run) and not isinstance(run.outbox, Round):
            Marks(database).set(_mark(key), now())


def hold_if_restored(database: Engine, runs: Runs, key: str) -> None:
    """At the key's first new turn, by when the one that was in flight has ended."""
    marks = Marks(database)
    if marks.get(_mark(key)) and (run := runs.load(key)):
        runs.save(key, stopped(run.but(outbox=None), "fault", _REASON, datetime.now(UTC)))
        marks.clear(_mark(key))


def _mark(key: str) -> str:
    return f"restored {key}"
