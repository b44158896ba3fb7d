"""Which processes are alive, by the database's clock, since their own may disagree."""

from datetime import datetime, timedelta

import sqlalchemy as sa

from bot.store.database import Connection, Engine, upsert
from bot.store.schema import workers


class Workers:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def report(self, name: str) -> None:
        with self._engine.begin() as connection:
            upsert(connection, workers, id=name, seen_at=_now(connection))

    def retire(self, name: str) -> None:
        with self._engine.begin() as connection:
            connection.execute(workers.delete().where(workers.c.id == name))

    def alive(self, seconds: float) -> set[str]:
        """Those that have been silent for longer are forgotten."""
        with self._engine.begin() as connection:
            cut_off = _now(connection) - timedelta(seconds=seconds)
            connection.execute(workers.delete().where(workers.c.seen_at < cut_off))
            return set(connection.scalars(sa.select(workers.c.id)))


def _now(connection: Connection) -> datetime:
    return connection.execute(sa.select(sa.func.now())).scalar_one().replace(tzinfo=None)
