"""When an installation's next request fits within GitHub's secondary rate limits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol

RequestKind = Literal["read", "edit", "create", "spare"]  # the last creates what can wait


class Sent(NamedTuple):
    kind: RequestKind
    age: float  # in seconds


@dataclass(frozen=True)
class Limit:
    most: int
    seconds: float
    costs: Mapping[RequestKind, int]


# A little under GitHub's 900, 80 and 500: it counts a request on arrival, and by its own clock.
LIMITS = (
    Limit(850, 60, {"read": 1, "edit": 5, "create": 5, "spare": 5}),
    Limit(75, 60, {"create": 1, "spare": 1}),
    Limit(490, 3600, {"create": 1, "spare": 1}),
    # Our own, which leave the greater part of those to reviews.
    Limit(25, 60, {"spare": 1}),
    Limit(150, 3600, {"spare": 1}),
)
# A job that was put off repeats its step. Woken for one free place, it could spend that on the
# repeat each time, and never get further.
FREE_ON_RETURN = 0.1


class Traffic(Protocol):
    """What every process knows of an installation's requests."""

    def admit(self, installation: int, kind: RequestKind) -> float:
        """Count the request and return 0, or return the seconds after which to ask again."""

    def hold_off(self, installation: int, seconds: float) -> None:
        """GitHub wants no request for so long."""

    def held_for(self, installation: int) -> float:
        """The seconds that are left of that."""


def seconds_until_room(kind: RequestKind, sent: Sequence[Sent], limits: Sequence[Limit]) -> float:
    return max((_wait(kind, sent, limit) for limit in limits if kind in limit.costs), default=0)


def memory_of(kind: RequestKind, limits: Sequence[Limit]) -> float:
    """For how many seconds such a request counts."""
    return max((limit.seconds for limit in limits if kind in limit.costs), default=0)


def _wait(kind: RequestKind, sent: Sequence[Sent], limit: Limit) -> float:
    counted = [each for each in sent if each.age < limit.seconds and each.kind in limit.costs]
    used = limit.costs[kind] + sum(limit.costs[each.kind] for each in counted)
    if used <= limit.most:
        return 0
    for oldest in sorted(counted, key=lambda each: -each.age):
        used -= limit.costs[oldest.kind]
        if used <= limit.most * (1 - FREE_ON_RETURN):
            return limit.seconds - oldest.age
    return limit.seconds
