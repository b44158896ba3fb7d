"""What each process does by the clock, beside its jobs."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from bot.core.errors import GatecrewError
from bot.store.database import DATABASE_FAULTS, cause_of

log = logging.getLogger(__name__)

_SECONDS_TO_END = 2


@contextmanager
def repeated(name: str, seconds: float, chore: Callable[[], object]) -> Iterator[None]:
    """Now, and after each interval. It has a thread of its own, so that none delays another."""
    ended = threading.Event()

    def repeat() -> None:
        while not ended.is_set():
            try:
                chore()
            except DATABASE_FAULTS as error:
                log.warning("%s failed: %s", name, cause_of(error))
            except Exception as error:
                is_bug = not isinstance(error, GatecrewError | OSError)
                log.warning("%s failed: %s", name, error, exc_info=is_bug)
            ended.wait(seconds)

    thread = threading.Thread(target=repeat, name=name, daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join(_SECONDS_TO_END)
