"""Taking in events: who sent them, and what they do to the run."""

from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cache

from bot.core import admission, steering
from bot.core.errors import GatecrewError, OutageError
from bot.core.events import Commanded, Event, Proposal, PullChanged
from bot.core.quiet import seconds_to_wait
from bot.core.run import Run
from bot.core.text import digest
from bot.core.values import Value
from bot.github.repository import GitHubRepository
from bot.server.services import Services
from bot.store.inbox import Inbox
from bot.store.runs import Runs
from bot.workspace.remote import Remote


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
        if run and run.kind == "review" and (letters or key not in services.trusted_keys):
            services.trusted_keys.discard(key)
            past = [letter.event for letter in inbox.handled(key)]
            news = [letter.event for letter in letters]
            history = (*past, *admission.sightings(before), *news)
            intake = _vetted(github, services.remote(origin), run, history)
            if intake.run.admitted and not intake.pinned and not run.closed:
                services.trusted_keys.add(key)
    after = intake.run if intake else None
    if letters or after != before:
        runs.save(key, after, handled=letters)
    return intake


def _is_own_opening(github: GitHubRepository, event: Event) -> bool:
    """This event can outrun the record of which feature the pull request belongs to."""
    opened = isinstance(event, PullChanged) and event.action == "opened"
    return opened and event.sender == github.app.identity.login


def _vetted(
    github: GitHubRepository,
    remote: Remote,
    run: Run,
    history: Sequence[Event | admission.Sighting],
) -> Intake:
    """Decide whether the pull request, as it is now, may be spent on."""
    number = run.pull
    assert number

    @cache
    def is_trusted(login: str) -> bool:
        return login == github.app.identity.login or github.may_write(login)

    if (owners := admission.branch_owners(history)) and all(map(is_trusted, owners)):
        return Intake(run=steering.admitted(run))
    try:
        pull = github.pull(number)
        head = pull.head_among({} if pull.from_fork else remote.tips(pull.branch))
    except OutageError:
        raise
    except GatecrewError:
        return Intake(run=run.but(admitted=False))  # the turn meets it too, and tells people
    if all(map(is_trusted, pull.owners)):
        return Intake(run=steering.admitted(run))
    proposal = Proposal(head=head, base_branch=pull.base_branch)
    changed_at = pull.updated_at if head == pull.head else datetime.now(UTC)
    is_in = (run.admitted and admission.proposal_of(run) == proposal) or any(
        map(is_trusted, admission.sponsors(proposal, history, changed_at))
    )
    run = steering.admitted(run) if is_in else steering.kept_out(run)
    return Intake(run=run, pinned={number: proposal})
