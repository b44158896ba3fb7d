"""Which of the deliveries in the App's log are to be asked for again."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

REDELIVERABLE_FOR = timedelta(days=3)
# Before each redelivery, counted from the attempt before it. After the last, it is given up.
PAUSES = tuple(timedelta(minutes=minutes) for minutes in (0, 4, 15, 60, 240))
# An attempt enters the log once it has ended, and so perhaps behind a later one.
OVERLAP = timedelta(minutes=5)
_UNREADABLE = (400, 413)  # the same body would get the same answer


@dataclass(frozen=True)
class Attempt:
    id: int
    guid: str
    at: datetime
    status: int
    is_repeat: bool


def missed(log: Iterable[Attempt]) -> list[list[Attempt]]:
    """The attempts at each delivery that is still to be made, oldest first."""
    by_guid = defaultdict(list)
    for attempt in sorted(log, key=lambda attempt: (attempt.at, attempt.is_repeat, attempt.id)):
        by_guid[attempt.guid].append(attempt)
    return list(filter(_is_outstanding, by_guid.values()))


def is_due(attempts: Sequence[Attempt], now: datetime) -> bool:
    pause = PAUSES[len(attempts) - 1]
    return not pause or now - attempts[-1].at >= pause


def settled_before(log: Sequence[Attempt]) -> datetime:
    """Where the next reading of the log can stop."""
    recent = max(attempt.at for attempt in log) - OVERLAP
    return min([recent, *(attempts[0].at for attempts in missed(log))])


def _is_outstanding(attempts: Sequence[Attempt]) -> bool:
    """One whose first attempt is older than the part that was read has been settled."""
    is_answered = any(200 <= each.status < 300 or each.status in _UNREADABLE for each in attempts)
    return not (is_answered or attempts[0].is_repeat or len(attempts) > len(PAUSES))
