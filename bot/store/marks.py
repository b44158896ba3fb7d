"""Named points in time, which every process sees."""

from datetime import datetime

import sqlalchemy as sa

from bot.store.database import Engine, upsert
from bot.store.schema import marks


class Marks:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def get(self, name: str) -> datetime | None:
        query = sa.select(marks.c.time).where(marks.c.name == name)
        with self._engine.connect() as connection:
            return connection.execute(query).scalar_one_or_none()

    def set(self, name: str, time: datetime) -> None:
        with self._engine.begin() as connection:
            upsert(connection, marks, name=name, time=time)

    def clear(self, name: str) -> None:
        with self._engine.begin() as connection:
            connection.execute(marks.delete().where(marks.c.name == name))
