"""Locks that hold across every process that uses the database."""

import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar

from bot.store import database
from bot.store.database import Connection, Engine, is_shared, serialise

_IN_PROCESS = [threading.RLock() for _ in range(256)]
_held: ContextVar[frozenset[str]] = ContextVar("held", default=frozenset())


@contextmanager
def locked(engine: Engine, name: str) -> Iterator[None]:
    with _IN_PROCESS[hash(name) % len(_IN_PROCESS)]:
        if not is_shared(engine) or name in _held.get():
            yield
            return
        before = _held.set(_held.get() | {name})
        try:
            with engine.begin() as connection:
                serialise(connection, name)
                with _kept_busy(connection):
                    yield
        finally:
            _held.reset(before)


@contextmanager
def _kept_busy(connection: Connection) -> Iterator[None]:
    """The database ends an idle transaction. That is to befall a frozen holder, not a slow one."""
    done = threading.Event()

    def keep_busy() -> None:
        while not done.wait(database.IDLE_SECONDS / 4):
            connection.exec_driver_sql("SELECT 1")

    with ThreadPoolExecutor(1) as thread:
        keeping = thread.submit(keep_busy)
        try:
            yield
        finally:
            done.set()
    keeping.result()
