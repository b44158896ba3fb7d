"""Runs: one current run for each key."""

from collections.abc import Callable, Sequence

import sqlalchemy as sa

from bot.core.events import Event
from bot.core.journal import unstarted
from bot.core.run import Run
from bot.store import journal
from bot.store.database import Connection, Engine, now
from bot.store.inbox import Inbox, Letter, key_of
from bot.store.schema import inbox, runs


class Runs:
    """One repository's."""

    def __init__(
        self, engine: Engine, repository: int, fence: Callable[[], None] = lambda: None
    ) -> None:
        self._fence = fence
        self._engine = engine
        self._repository = repository

    def load(self, key: str) -> Run | None:
        return next(iter(self._where(runs.c.key == key)), None)

    def of(self, event: Event) -> Run | None:
        return self.load(Inbox(self._engine).key(event))

    def open_at(self, head: str) -> list[Run]:
        return self._where(runs.c.head == head, runs.c.key.is_not(None))

    def all_open(self) -> list[Run]:
        return self._where(runs.c.head.is_not(None), runs.c.key.is_not(None))

    def save(self, key: str, run: Run | None, handled: Sequence[Letter] = ()) -> None:
        """Letters are ticked off in the same transaction as the run that they changed."""
        with self._engine.begin() as connection:
            if handled:
                letters = inbox.c.sequence.in_(letter.sequence for letter in handled)
                connection.execute(inbox.update().where(letters).values(handled=True))
            if run:
                before = self._stored(connection, run.id) or unstarted(run)
                self._write(connection, key, run)
                journal.record(connection, before, run, handled)
            self._fence()  # with the rows locked, so that a job's next owner writes after this one

    def _stored(self, connection: Connection, run_id: str) -> Run | None:
        """Read by an update, which locks the row on either database until the save has ended."""
        touch = runs.update().where(runs.c.id == run_id).values(updated_at=now())
        state = connection.scalar(touch.returning(runs.c.state))
        return Run.model_validate_json(state) if state else None

    def _write(self, connection: Connection, key: str, run: Run) -> None:
        row = {
            "key": key,
            "pull": run.pull,
            "head": run.at.span.head if run.position and run.pull and not run.closed else None,
            "state": run.model_dump_json(),
            "updated_at": now(),
        }
        if not connection.execute(runs.update().where(runs.c.id == run.id).values(row)).rowcount:
            self._vacate(connection, key)
            connection.execute(runs.insert().values(id=run.id, repository=self._repository, **row))

    def _vacate(self, connection: Connection, key: str) -> None:
        """An issue's earlier run stays with its pull request, which may yet be reopened."""
        pull = connection.scalar(sa.select(runs.c.pull).where(runs.c.key == key))
        new_key = key_of(self._repository, pull) if pull else None
        if new_key:
            connection.execute(runs.update().where(runs.c.key == new_key).values(key=None))
        connection.execute(runs.update().where(runs.c.key == key).values(key=new_key))

    def _where(self, *conditions: sa.ColumnElement[bool]) -> list[Run]:
        query = sa.select(runs.c.state).where(runs.c.repository == self._repository, *conditions)
        with self._engine.connect() as connection:
            states = connection.scalars(query.order_by(runs.c.pull))
            return [Run.model_validate_json(state) for state in states]


def current_runs(engine: Engine) -> list[tuple[str, Run]]:
    """Every repository's, with their keys."""
    query = sa.select(runs.c.key, runs.c.state).where(runs.c.key.is_not(None))
    with engine.connect() as connection:
        return [(key, Run.model_validate_json(state)) for key, state in connection.execute(query)]
