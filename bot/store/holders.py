"""One key, one job: which job holds each key, and whether another has come for it meanwhile."""

from collections.abc import Callable

import sqlalchemy as sa

from bot.store.database import Connection, Engine, serialise, upsert
from bot.store.schema import holders


class Holders:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def claim(self, key: str, job: str, is_unfinished: Callable[[str], bool]) -> bool:
        """Make `job` the holder or, if another has work left, leave word for that one."""
        with self._engine.begin() as connection:
            serialise(connection, key)
            holder = connection.scalar(sa.select(holders.c.job).where(holders.c.key == key))
            if holder == job:
                return True
            is_held = bool(holder and is_unfinished(holder))
            upsert(connection, holders, key=key, job=holder if is_held else job, wanted=is_held)
        return not is_held


def release(connection: Connection, key: str, job: str) -> bool:
    """Whether word was left. Call it first in a transaction."""
    serialise(connection, key)
    held = holders.delete().where(holders.c.key == key, holders.c.job == job)
    return bool(connection.scalar(held.returning(holders.c.wanted)))
