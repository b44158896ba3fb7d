"""A cache entry can be read only once its reply has begun, so like prompts start one at a time."""

import threading
from contextlib import AbstractContextManager, nullcontext
from weakref import WeakValueDictionary


class Turnstile:
    def __init__(self) -> None:
        self._guard = threading.Lock()
        self._lanes: WeakValueDictionary[str, threading.Semaphore] = WeakValueDictionary()

    def entered(self, prefix: str | None) -> AbstractContextManager[object]:
        if prefix is None:
            return nullcontext()
        with self._guard:
            return self._lanes.setdefault(prefix, threading.Semaphore())
