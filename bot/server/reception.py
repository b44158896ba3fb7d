"""What does not wait for a run's turn: reactions, `help`, `status`, and the halt for `cancel`.

All of it is safe to repeat, and none of it calls a model.
"""

import logging

from bot.core import routing, steering
from bot.core.events import Commanded, Event, FollowedUp, Remarked
from bot.core.run import Run
from bot.flows import help as texts
from bot.flows import markdown
from bot.github.api import RefusedError
from bot.github.repository import GitHubRepository
from bot.server import sorting
from bot.server.services import Services
from bot.store.inbox import Inbox
from bot.store.runs import Runs

log = logging.getLogger(__name__)


def attend(services: Services, delivery: str, received: Event) -> Event | None:
    """Returns the event if it is an inquiry that is to be answered."""
    event = sorting.meant(services, received)
    if not event or not routing.is_for_reception(event):
        return None
    run = Runs(services.database, event.origin.id).of(event)
    with services.github(event.origin) as github:
        if not _calls_for_an_answer(github, run, event) or not github.may_write(event.sender):
            return None
        if routing.is_cancel(event):
            Inbox(services.database).halt(delivery)
        if isinstance(event, Commanded) and event.verb == "help":
            reply(github, event, texts.table(services.app.identity.login))
        elif isinstance(event, Commanded) and event.verb == "status":
            reply(github, event, _status(services, run, event))
        # Last, as its repeats count against the rate limit and could crowd out every reply.
        _react(github, event)
    return event if routing.is_inquiry(event) else None


def reply(github: GitHubRepository, event: Commanded, text: str) -> None:
    """A refusal, as on a locked conversation, would only be repeated."""
    try:
        github.reply(event.number, event.thread, texts.marker(event), text)
    except RefusedError as error:
        log.warning("No reply was left: %s", error)


def _calls_for_an_answer(github: GitHubRepository, run: Run | None, event: Event) -> bool:
    if not isinstance(event, Remarked):
        return True
    return steering.concerns(run, sorting.with_finding(github, run, event))


def _react(github: GitHubRepository, event: Event) -> None:
    try:
        match event:
            case Commanded(in_review=True) | Remarked(thread=None):
                github.react(event.number)  # the REST API has no reactions on a review
            case Commanded() | Remarked() | FollowedUp():
                github.react(event.number, event.comment, in_thread=bool(event.thread))
            case _:
                github.react(event.number)
    except RefusedError as error:
        log.warning("No reaction was left: %s", error)


def _status(services: Services, run: Run | None, event: Commanded) -> str:
    if run and (run.position or run.wait or run.closed):
        return markdown.status(run, services.ledger(event.origin).spent(run.id).cost_usd)
    inbox = Inbox(services.database)
    waiting = (letter.event for letter in inbox.unhandled(inbox.key(event)))
    is_starting = run or any(map(routing.starts_a_run, waiting))
    return texts.about_to_start(event) if is_starting else texts.nothing_runs(event)
