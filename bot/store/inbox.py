"""Deliveries, each kept once and handled in the order of arrival."""

from collections.abc import Callable

import sqlalchemy as sa

from bot.core.events import EVENT, Event, Origin
from bot.core.values import Value
from bot.store.database import Connection, Engine, now
from bot.store.schema import holders, inbox, runs


class Letter(Value):
    sequence: int
    delivery: str
    event: Event


class Inbox:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def receive(
        self, delivery: str, event: Event, enqueue: Callable[[Connection, str], None]
    ) -> bool:
        """Store the event and its job together, or neither. False if it was here already."""
        try:
            with self._engine.begin() as connection:
                key = _key(connection, event)
                row = {"delivery": delivery, "key": key, "event": event.model_dump_json()}
                connection.execute(inbox.insert().values(**row, handled=False, received_at=now()))
                enqueue(connection, key)
        except sa.exc.IntegrityError:
            return False
        return True

    def claim(self, key: str, job: str, is_unfinished: Callable[[str], bool]) -> bool:
        """Make `job` the key's holder, unless an earlier one has work left."""
        with self._engine.begin() as connection:
            holder = connection.scalar(sa.select(holders.c.job).where(holders.c.key == key))
            if holder and holder != job and is_unfinished(holder):
                return False
            connection.execute(holders.delete().where(holders.c.key == key))
            connection.execute(holders.insert().values(key=key, job=job))
        return True

    def unhandled(self, key: str) -> list[Letter]:
        query = (
            inbox.select().where(inbox.c.key == key, ~inbox.c.handled).order_by(inbox.c.sequence)
        )
        with self._engine.connect() as connection:
            return [
                Letter(
                    sequence=row.sequence,
                    delivery=row.delivery,
                    event=EVENT.validate_json(row.event),
                )
                for row in connection.execute(query)
            ]

    def origin(self, key: str) -> Origin:
        """The repository as its latest event described it."""
        query = sa.select(inbox.c.event).where(inbox.c.key == key).order_by(inbox.c.sequence.desc())
        with self._engine.connect() as connection:
            return EVENT.validate_json(connection.execute(query.limit(1)).scalar_one()).origin


def key_of(repository: int, number: int) -> str:
    return f"{repository}#{number}"


def _key(connection: Connection, event: Event) -> str:
    """A feature's pull request has the key of its issue."""
    owner = sa.select(runs.c.key).where(
        runs.c.repository == event.origin.id, runs.c.pull == event.number, runs.c.key.is_not(None)
    )
    key: str | None = connection.scalar(owner.order_by(runs.c.updated_at.desc()))
    return key or key_of(event.origin.id, event.number)
