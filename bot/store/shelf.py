"""Paused runs' conversations, where any process can take them up."""

import sqlalchemy as sa

from bot.store.database import Engine, now, upsert
from bot.store.schema import conversations


class StoredShelf:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def put(self, name: str, run: str, state: str) -> None:
        with self._engine.begin() as connection:
            upsert(connection, conversations, name=name, run=run, state=state, saved_at=now())

    def get(self, name: str) -> str | None:
        query = sa.select(conversations.c.state).where(conversations.c.name == name)
        with self._engine.connect() as connection:
            state: str | None = connection.scalar(query)
        return state

    def remove(self, name: str) -> None:
        with self._engine.begin() as connection:
            connection.execute(conversations.delete().where(conversations.c.name == name))
