"""What an event means, given what is stored and who the App is."""

import re

from bot.core.events import Commanded, Event, FollowedUp, Mentioned, Remarked, Replied
from bot.core.run import Run
from bot.core.signals import CheckEnded, Signal
from bot.github.repository import GitHubRepository
from bot.server import inquiries
from bot.server.services import Services
from bot.store.runs import Runs


def worth_keeping(services: Services, event: Event | Signal) -> Event | Signal | None:
    """Most comments and checks are nothing to Gatecrew. The webhook waits: no request is made."""
    match event:
        case CheckEnded():
            runs = Runs(services.database, event.origin.id).open_at(event.head)
            return event if any(run.kind == "feature" for run in runs) else None
        case Mentioned(otherwise=plain):
            return event.but(otherwise=plain and _plain(services, plain))
        case Replied() | Remarked() | FollowedUp():
            return _plain(services, event)
    return event


def _plain(services: Services, event: Replied | Remarked | FollowedUp) -> Event | None:
    """A comment goes to the run or to an inquiry, never to both."""
    follow_up = FollowedUp(**event.model_dump(include={*FollowedUp.model_fields} - {"kind"}))
    is_review = isinstance(event, Remarked) and not event.thread
    if is_review or not inquiries.is_follow_up(services, follow_up):
        return None if isinstance(event, FollowedUp) else event
    return follow_up


def meant(services: Services, event: Event) -> Event | None:
    return event.meaning(services.app.identity.login) if isinstance(event, Mentioned) else event


def with_finding(github: GitHubRepository, run: Run | None, event: Event) -> Event:
    """Anyone can write a marker, so it counts only in the App's own comment."""
    if not (run and isinstance(event, Commanded | Remarked)):
        return event
    if not event.thread or event.thread == event.comment:
        return event
    first = github.opening(event.thread)
    found = (
        first
        and first.is_ours
        and re.match(rf"<!-- gatecrew {run.id} finding (\w+) -->", first.text)
    )
    return event.but(finding=found[1]) if found else event
