"""Taking in events: who sent them, and what they do to the run."""

from collections.abc import Sequence

from bot.core import admission, steering
from bot.core.events import Commanded, Event, Proposal, PullChanged
from bot.core.quiet import seconds_to_wait
from bot.core.run import Run
from bot.core.text import digest
from bot.core.values import Value
from bot.github.api import RefusedError
from bot.github.repository import GitHubRepository
from bot.server.services import Services
from bot.store.inbox import Inbox
from bot.store.runs import Runs


class Intake(Value):
    run: Run
    # What `run.admitted` speaks of. A stranger who pushes before the turn looks gains nothing.
    pinned: dict[int, Proposal] | None = None


def acknowledge(services: Services, event: Event) -> None:
    with services.github(event.origin) as github:
        if github.may_write(event.sender):
            github.react(event.number, event.comment if isinstance(event, Commanded) else None)


def delay(services: Services, key: str) -> float:
    """How long the key's turn should wait for more pushes."""
    inbox = Inbox(services.database)
    news = [(letter.event, letter.age) for letter in inbox.unhandled(key)]
    if not news or not services.quiet_seconds:
        return 0
    run = Runs(services.database, inbox.origin(key).id).load(key)
    if run and run.is_building:
        return 0
    return seconds_to_wait(news, services.quiet_seconds, services.app.identity.login)


def take_in(services: Services, key: str) -> Intake | None:
    """The key's run, after every event that has arrived."""
    inbox = Inbox(services.database)
    origin = inbox.origin(key)
    runs, letters = Runs(services.database, origin.id), inbox.unhandled(key)
    before = run = runs.load(key)
    with services.github(origin) as github:
        for letter in letters:
            event = letter.event
            if steering.concerns(run, event) and not _is_own_opening(github, event):
                authorised = isinstance(event, PullChanged) or github.may_write(event.sender)
                new_id = digest(letter.delivery)[:12]
                run = steering.heed(run, event, authorised=authorised, new_id=new_id)
        intake = Intake(run=run) if run else None
        if run and run.kind == "review":
            past = [letter.event for letter in inbox.handled(key)]
            if letters or not _is_own_branch(past):
                news = [letter.event for letter in letters]
                intake = _vetted(github, run, [*past, *admission.sightings(before), *news])
    after = intake.run if intake else None
    if letters or after != before:
        runs.save(key, after, handled=letters)
    return intake


def _is_own_opening(github: GitHubRepository, event: Event) -> bool:
    """This event can outrun the record of which feature the pull request belongs to."""
    opened = isinstance(event, PullChanged) and event.action == "opened"
    return opened and event.sender == github.app.identity.login


def _is_own_branch(events: Sequence[Event]) -> bool:
    """No stranger can push to it, so there is nothing to vet until there is news."""
    return any(isinstance(event, PullChanged) and not event.from_fork for event in events)


def _vetted(
    github: GitHubRepository, run: Run, history: Sequence[Event | admission.Sighting]
) -> Intake:
    """Decide whether the pull request, as it is now, may be spent on."""
    number = run.pull
    assert number

    def is_trusted(login: str) -> bool:
        return login == github.app.identity.login or github.may_write(login)

    try:
        pull = github.pull(number)
    except RefusedError:
        return Intake(run=run.but(admitted=False))  # the turn meets it too, and tells people
    if all(map(is_trusted, pull.owners)):
        return Intake(run=steering.admitted(run))
    proposal = Proposal(head=pull.head, base_branch=pull.base_branch)
    is_in = (run.admitted and admission.proposal_of(run) == proposal) or any(
        map(is_trusted, admission.sponsors(proposal, history, pull.updated_at))
    )
    run = steering.admitted(run) if is_in else steering.kept_out(run)
    return Intake(run=run, pinned={number: proposal})
