"""Rate limits. Like GitHub Enterprise Server, the stand-in has none until they are turned on."""

import time
from dataclasses import dataclass
from math import ceil
from threading import Lock

from bot.simulator.github.refusal import Refusal

PRIMARY = "API rate limit exceeded for installation."
SECONDARY = (
    "You have exceeded a secondary rate limit. Please wait a few minutes before you try again."
)


@dataclass(frozen=True)
class Limits:
    """github.com's. A test can lower them, or make a minute shorter."""

    requests_an_hour: int = 5000
    points_a_minute: int = 900
    content_a_minute: int = 80
    content_an_hour: int = 500
    minute: float = 60


@dataclass(frozen=True)
class _Use:
    at: float
    points: int
    is_content: bool


@dataclass(frozen=True)
class _Block:
    until: float
    status: int
    primary: bool


class Meter:
    def __init__(self) -> None:
        self.limits: Limits | None = None
        self.refused = 0
        """How many requests have met a limit."""
        self._uses: list[_Use] = []
        self._used, self._reset = 0, 0.0
        self._block = _Block(0, 403, primary=False)
        self._lock = Lock()

    def block(self, seconds: float, status: int, primary: bool) -> None:
        self._block = _Block(time.time() + seconds, status, primary)

    def charge(self, *, is_write: bool, is_content: bool) -> None:
        with self._lock:
            use = _Use(time.time(), 5 if is_write else 1, is_content)
            if self.limits and self._block.until <= use.at:
                self._count(use, self.limits)
            if (left := self._block.until - use.at) > 0:
                self.refused += 1
                if self._block.primary:
                    raise Refusal(self._block.status, PRIMARY)
                raise Refusal(
                    self._block.status, SECONDARY, headers={"Retry-After": str(ceil(left))}
                )

    @property
    def headers(self) -> dict[str, str]:
        is_spent = self._block.primary and self._block.until > time.time() - 0.1
        if not (self.limits or is_spent):
            return {}
        limit = (self.limits or Limits()).requests_an_hour
        used, reset = (limit, self._block.until) if is_spent else (self._used, self._reset)
        return {
            "X-RateLimit-Limit": str(limit),
            "X-RateLimit-Remaining": str(limit - used),
            "X-RateLimit-Used": str(used),
            "X-RateLimit-Reset": str(ceil(reset)),
            "X-RateLimit-Resource": "core",
        }

    def _count(self, use: _Use, limits: Limits) -> None:
        hour = 60 * limits.minute
        if self._reset <= use.at:
            self._used, self._reset = 0, use.at + hour
        in_hour = [each for each in (*self._uses, use) if each.at > use.at - hour]
        in_minute = [each for each in in_hour if each.at > use.at - limits.minute]
        if self._used >= limits.requests_an_hour:
            self._block = _Block(self._reset, 403, primary=True)
        elif (
            sum(each.points for each in in_minute) > limits.points_a_minute
            or sum(each.is_content for each in in_minute) > limits.content_a_minute
            or sum(each.is_content for each in in_hour) > limits.content_an_hour
        ):
            self._block = _Block(use.at + limits.minute, 403, primary=False)
        else:
            self._uses, self._used = in_hour, self._used + 1
