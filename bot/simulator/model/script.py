"""The replies waiting for one kind of conversation."""

import threading
from collections import deque
from collections.abc import Callable
from typing import Self, TypeAlias

from bot.simulator.model.replies import HttpError, Streamed
from bot.simulator.model.schema import Json

# A callable runs once the response has begun, which is too late for an HTTP error.
Answer: TypeAlias = Streamed | Callable[[Json], Streamed]
Reply: TypeAlias = Answer | HttpError


class Script:
    def __init__(self) -> None:
        self.requests: list[Json] = []
        self._queue: deque[Reply] = deque()
        self._fallback: Reply | None = None
        self._lock = threading.Lock()

    def then(self, *replies: Reply) -> Self:
        """Queue replies, one for each request, in order."""
        with self._lock:
            self._queue.extend(replies)
        return self

    def always(self, reply: Reply) -> Self:
        """Answer with this whenever the queue is empty."""
        self._fallback = reply
        return self

    @property
    def pending(self) -> int:
        return len(self._queue)

    def take(self, request: Json) -> Reply | None:
        with self._lock:
            reply = self._queue.popleft() if self._queue else self._fallback
            if reply is not None:
                self.requests.append(request)
            return reply
