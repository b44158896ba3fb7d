"""The switch that pauses every process's work."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import datetime, timedelta

from bot.store.database import Engine, now
from bot.store.marks import Marks

log = logging.getLogger(__name__)

SECONDS_BETWEEN_LOOKS = 1
_MARK = "paused until"
_FURTHER_NOTICE = datetime(9999, 1, 1)  # and so never old enough to be swept


def is_paused(database: Engine) -> bool:
    return Marks(database).get(_MARK) == _FURTHER_NOTICE


def was_paused_within(database: Engine, period: timedelta) -> bool:
    until = Marks(database).get(_MARK)
    return until is not None and until > now() - period


def set_paused(database: Engine, paused: bool) -> None:
    Marks(database).set(_MARK, _FURTHER_NOTICE if paused else now())
    log.info("All work is paused." if paused else "Work goes on.")


class Abandoned(BaseException):
    """The server stopped during a pause. The job stays unfinished, for the next one."""


class Brake:
    """Where one process's jobs wait out a pause."""

    def __init__(self, database: Engine) -> None:
        self._database = database
        self._front = threading.Lock()  # only the first in line keeps asking the database
        self._is_abandoned = threading.Event()

    @contextmanager
    def fitted(self) -> Iterator[None]:
        """To the job that this thread is running."""
        before = BRAKE.set(self)
        WAS_HELD.set(False)
        try:
            yield
        finally:
            BRAKE.reset(before)

    def wait(self) -> None:
        if not is_paused(self._database):
            return
        log.info("This job waits, since all work is paused.")
        WAS_HELD.set(True)
        with self._front:
            while not self._is_abandoned.is_set() and is_paused(self._database):
                self._is_abandoned.wait(SECONDS_BETWEEN_LOOKS)
        if self._is_abandoned.is_set():
            raise Abandoned

    def abandon(self) -> None:
        self._is_abandoned.set()


BRAKE: ContextVar[Brake] = ContextVar("brake")
WAS_HELD: ContextVar[bool] = ContextVar("was held")  # so what the job has seen may be out of date
