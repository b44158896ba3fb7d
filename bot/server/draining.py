"""Letting the steps in flight end, and no other begin, before the process does."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager


class Gate:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._inside = 0
        self._is_closed = False

    @contextmanager
    def entered(self) -> Iterator[None]:
        with self._changed:
            self._changed.wait_for(lambda: not self._is_closed)
            self._inside += 1
        try:
            yield
        finally:
            with self._changed:
                self._inside -= 1
                self._changed.notify_all()

    def close(self, seconds: float) -> int:
        """For good. Returns how many are still inside once they have had that long to leave."""
        with self._changed:
            self._is_closed = True
            self._changed.wait_for(lambda: not self._inside, seconds)
            return self._inside


STEPS = Gate()
