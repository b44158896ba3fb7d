"""Waiting for a burst of pushes to end, so that it is reviewed once."""

from collections.abc import Sequence

from bot.core.events import BaseMoved, Event, PullChanged

MAX_QUIET_PERIODS = 6  # someone who never stops pushing is reviewed all the same


def seconds_to_wait(news: Sequence[tuple[Event, float]], quiet: float, own_login: str) -> float:
    """`news` is each event not yet taken in, with its age in seconds."""
    pushes = []
    for event, age in news:
        if isinstance(event, PullChanged) and event.action == "synchronize":
            pushes += [age] if event.sender != own_login else []
        elif not isinstance(event, BaseMoved):
            return 0  # someone is waiting for an answer
    if not pushes:
        return 0
    return max(0, min(quiet - min(pushes), MAX_QUIET_PERIODS * quiet - max(pushes)))
