"""Where an event goes: to its run's next turn, or to the reception, which waits for no turn."""

from typing import get_args

from bot.core import events
from bot.core.events import Commanded, Event, FollowedUp, Mentioned


def is_for_run(event: Event) -> bool:
    if isinstance(event, Mentioned):
        return any(map(is_for_run, filter(None, (event.command, event.otherwise))))
    if isinstance(event, Commanded):
        return event.verb in get_args(events.RunVerb)
    return not isinstance(event, FollowedUp)


def is_for_reception(event: Event) -> bool:
    labelled = events.FeatureLabelled | events.FixLabelled | events.SkipLabelled
    return isinstance(event, labelled | Commanded | Mentioned | events.Remarked | FollowedUp)


def is_inquiry(event: Event) -> bool:
    if isinstance(event, Commanded):
        return event.verb in get_args(events.InquiryVerb)
    return isinstance(event, FollowedUp)


def is_cancel(event: Event) -> bool:
    return isinstance(event, Commanded) and event.verb == "cancel"


def halts_at_once(event: Event) -> bool:
    """GitHub has checked who may do these. Anyone can write `cancel`."""
    is_closing = isinstance(event, events.PullChanged) and event.action == "closed"
    return is_closing or isinstance(event, events.IssueWithdrawn)


def starts_a_run(event: Event) -> bool:
    return isinstance(event, events.FeatureLabelled | events.PullChanged)
