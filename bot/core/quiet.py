"""Waiting for a burst of pushes, or of a review's comments, to end, so that it is answered once."""

from collections.abc import Sequence

from bot.core.events import BaseMoved, ChecksChanged, Event, PullChanged, Remarked

MAX_QUIET_PERIODS = 6  # someone who never stops pushing is reviewed all the same


def seconds_to_wait(
    news: Sequence[tuple[Event, float]], quiet: float, own_login: str, *, is_building: bool = False
) -> float:
    """`news` is each event not yet taken in, with its age in seconds."""
    burst = []
    for event, age in news:
        if isinstance(event, Remarked):
            burst.append(age)
        elif isinstance(event, PullChanged) and event.action == "synchronize":
            burst += [] if is_building or event.sender == own_login else [age]
        elif not isinstance(event, BaseMoved | ChecksChanged):
            return 0  # someone is waiting for an answer
    if not burst:
        return 0
    return max(0, min(quiet - min(burst), MAX_QUIET_PERIODS * quiet - max(burst)))
