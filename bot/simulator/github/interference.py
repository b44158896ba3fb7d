"""Failures and races that a test has arranged for requests still to come."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from threading import Lock
from typing import Generic, TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Failure:
    status: int
    after_effect: bool


class Traps(Generic[T]):
    """Values that each wait for one matching request."""

    def __init__(self) -> None:
        self._waiting: list[tuple[str, re.Pattern[str], T]] = []
        self._lock = Lock()

    def set(self, method: str, path_regex: str, value: T) -> None:
        with self._lock:
            self._waiting.append((method.upper(), re.compile(path_regex), value))

    def spring(self, method: str, path: str) -> T | None:
        with self._lock:
            for index, (wanted_method, pattern, value) in enumerate(self._waiting):
                if wanted_method == method and pattern.search(path):
                    del self._waiting[index]
                    return value
        return None


class Interference:
    def __init__(self) -> None:
        self.callbacks: Traps[Callable[[], object]] = Traps()
        self.failures: Traps[Failure] = Traps()
        self.callback_errors: list[Exception] = []

    def run_callback(self, method: str, path: str) -> None:
        if callback := self.callbacks.spring(method, path):
            try:
                callback()
            except Exception as error:
                # As a 500 it would be retried by the client and never seen by the test.
                self.callback_errors.append(error)
