"""Deliveries, each kept once and handled in the order of arrival."""

from collections.abc import Callable, Sequence

import sqlalchemy as sa

from bot.core import routing
from bot.core.events import EVENT, Event, Origin
from bot.core.signals import SIGNAL, GroupQueued, RefHappening, Signal
from bot.core.values import Value
from bot.store.database import Connection, Engine, now
from bot.store.schema import inbox, runs


class Letter(Value):
    sequence: int
    delivery: str
    event: Event
    age: float  # in seconds


class Inbox:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def receive(
        self, delivery: str, event: Event | Signal, enqueue: Callable[[Connection, str], None]
    ) -> bool:
        """Store the event and its job together, or neither. False if it was here already."""
        try:
            with self._engine.begin() as connection:
                key = _key(connection, event)
                row = {"delivery": delivery, "key": key, "event": event.model_dump_json()}
                # Any other has a job of its own, which is all that reads it.
                for_run = not isinstance(event, RefHappening) and routing.is_for_run(event)
                halts = not isinstance(event, RefHappening) and routing.halts_at_once(event)
                connection.execute(
                    inbox.insert().values(
                        **row, handled=not for_run, halts=halts, received_at=now()
                    )
                )
                enqueue(connection, key)
        except sa.exc.IntegrityError:
            return False
        return True

    def key(self, event: Event) -> str:
        with self._engine.connect() as connection:
            return _key(connection, event)

    def halt(self, delivery: str) -> None:
        with self._engine.begin() as connection:
            connection.execute(
                inbox.update().where(inbox.c.delivery == delivery).values(halts=True)
            )

    def is_halted(self, key: str) -> bool:
        """Whether something that calls the run's work off has yet to be taken in."""
        return bool(self._letters(inbox.c.key == key, inbox.c.halts, ~inbox.c.handled))

    def is_cancelled(self, delivery: str) -> bool:
        """Whether work on its issue or pull request has been called off since this delivery."""
        (asked,) = self._letters(inbox.c.delivery == delivery)
        later = self._letters(
            inbox.c.key == self.key(asked.event), inbox.c.halts, inbox.c.sequence > asked.sequence
        )
        return any(
            not isinstance(event, RefHappening) and event.number == asked.event.number
            for event in (letter.event for letter in later)
        )

    def last_sequence(self, key: str) -> int:
        query = sa.select(sa.func.max(inbox.c.sequence)).where(inbox.c.key == key)
        with self._engine.connect() as connection:
            return int(connection.execute(query).scalar_one())

    def unhandled(self, key: str) -> list[Letter]:
        return self._letters(inbox.c.key == key, ~inbox.c.handled)

    def handled(self, key: str) -> list[Letter]:
        return self._letters(inbox.c.key == key, inbox.c.handled)

    def queue_branches(self, repository: int, commits: Sequence[str]) -> dict[str, str]:
        """For each of the commits that was announced as a merge group, its branch."""
        keys = [_commit_key(repository, commit) for commit in commits]
        with self._engine.connect() as connection:
            rows = connection.scalars(sa.select(inbox.c.event).where(inbox.c.key.in_(keys)))
            found = map(SIGNAL.validate_json, rows)
            return {each.head: each.branch for each in found if isinstance(each, GroupQueued)}

    def _letters(self, *conditions: sa.ColumnElement[bool]) -> list[Letter]:
        query = inbox.select().where(*conditions).order_by(inbox.c.sequence)
        with self._engine.connect() as connection:
            return [
                Letter(
                    sequence=row.sequence,
                    delivery=row.delivery,
                    event=EVENT.validate_json(row.event),
                    age=(now() - row.received_at).total_seconds(),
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


def repository_of(key: str) -> int:
    return int(key.partition("#")[0])


def _commit_key(repository: int, commit: str) -> str:
    return f"{repository}@{commit}"


def _key(connection: Connection, event: Event | Signal) -> str:
    """A feature's pull request has the key of its issue."""
    if isinstance(event, RefHappening):
        return _commit_key(event.origin.id, event.head)
    owner = sa.select(runs.c.key).where(
        runs.c.repository == event.origin.id, runs.c.pull == event.number, runs.c.key.is_not(None)
    )
    key: str | None = connection.scalar(owner.order_by(runs.c.updated_at.desc()))
    return key or key_of(event.origin.id, event.number)
