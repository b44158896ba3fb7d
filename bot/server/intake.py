"""Taking in events: who sent them, and what they do to the run."""

from bot.core.events import Commanded, Event, PullChanged
from bot.core.run import Run
from bot.core.steering import concerns, heed
from bot.core.text import digest
from bot.github.repository import GitHubRepository
from bot.server.services import Services
from bot.store.inbox import Inbox
from bot.store.runs import Runs


def acknowledge(services: Services, event: Event) -> None:
    with services.github(event.origin) as github:
        if github.may_write(event.sender):
            github.react(event.number, event.comment if isinstance(event, Commanded) else None)


def take_in(services: Services, key: str) -> Run | None:
    """The key's run, after every event that has arrived. A burst of pushes becomes one review."""
    inbox = Inbox(services.database)
    origin = inbox.origin(key)
    runs, letters = Runs(services.database, origin.id), inbox.unhandled(key)
    run = runs.load(key)
    if not letters:
        return run
    with services.github(origin) as github:
        for letter in letters:
            if concerns(run, letter.event) and not _is_own_opening(github, letter.event):
                new_id = digest(letter.delivery)[:12]
                authorised = _is_authorised(github, letter.event)
                run = heed(run, letter.event, authorised=authorised, new_id=new_id)
    runs.save(key, run, handled=letters)
    return run


def _is_own_opening(github: GitHubRepository, event: Event) -> bool:
    """This event can outrun the record of which feature the pull request belongs to."""
    opened = isinstance(event, PullChanged) and event.action == "opened"
    return opened and event.sender == github.app.identity.login


def _is_authorised(github: GitHubRepository, event: Event) -> bool:
    if not isinstance(event, PullChanged):
        return github.may_write(event.sender)
    people = dict.fromkeys((event.sender, event.author))
    return github.app.identity.login in people or any(map(github.may_write, people))
