"""Locks that hold across every process that uses the database."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from bot.store.database import Engine, is_shared, serialise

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
                yield
        finally:
            _held.reset(before)
