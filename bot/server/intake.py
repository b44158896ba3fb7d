"""Taking in events: who sent them, and what they do to the run."""

import logging
from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cache

from bot.core import admission, routing, steering
from bot.core.errors import GatecrewError, GoneError, OutageError
from bot.core.events import ChecksChanged, Commanded, Event, IssueWithdrawn, Proposal, PullChanged
from bot.core.quiet import seconds_to_wait
from bot.core.run import Run
from bot.core.text import digest
from bot.core.values import Value
from bot.flows.help import nothing_runs
from bot.github.repository import GitHubRepository
from bot.server import inquiries, reception, restoring, sorting
from bot.server.log_context import concerning
from bot.server.services import Services
from bot.store.inbox import Inbox, Letter
from bot.workspace.remote import Remote

log = logging.getLogger(__name__)


class Intake(Value):
    run: Run
    # What `run.admitted` speaks of. A stranger who pushes before the turn looks gains nothing.
    pinned: dict[int, Proposal] | None = None


def delay(services: Services, key: str) -> float:
    """How long the key's turn should wait for more pushes or review comments."""
    inbox = Inbox(services.database)
    if not services.quiet_seconds or not (letters := inbox.unhandled(key)):
        return 0
    news = [(letter.event, letter.age) for letter in _as_meant(services, letters)]
    run = services.runs(inbox.origin(key)).load(key)
    login, is_building = services.app.identity.login, bool(run and run.is_building)
    return seconds_to_wait(news, services.quiet_seconds, login, is_building=is_building)


def take_in(services: Services, key: str) -> Intake | None:
    """The key's run, after every event that has arrived."""
    inbox = Inbox(services.database)
    origin = inbox.origin(key)
    runs, latest, letters = services.runs(origin), inbox.last_sequence(key), inbox.unhandled(key)
    restoring.hold_if_restored(services.database, runs, key)
    before = run = runs.load(key)
    with services.github(origin) as github:
        for letter in _as_meant(services, letters):
            run = _heeded(services, github, run, letter)
        intake = Intake(run=run) if run else None
        if run and run.kind == "review" and (letters or services.trusted_keys.get(key) != latest):
            services.trusted_keys.pop(key, None)
            past = [letter.event for letter in _as_meant(services, inbox.handled(key))]
            news = [letter.event for letter in _as_meant(services, letters)]
            history = (*past, *admission.sightings(before), *news)
            intake = _vetted(github, services.remote(origin), run, history)
            if intake.run.admitted and not intake.pinned and not run.closed:
                services.trusted_keys[key] = latest
    after = intake.run if intake else None
    if letters or after != before:
        runs.save(key, after, handled=letters)
    for letter in letters:  # one turn may serve several deliveries
        with concerning(delivery=letter.delivery, run=after.id if after else ""):
            log.info("Took in %s.", type(letter.event).__name__)
    return intake


def _as_meant(services: Services, letters: Sequence[Letter]) -> list[Letter]:
    """Those for the run, now that it can be told whom each mention is of."""
    return [
        letter.but(event=event)
        for letter in letters
        if (event := sorting.meant(services, letter.event)) and routing.is_for_run(event)
    ]


def _heeded(
    services: Services, github: GitHubRepository, run: Run | None, letter: Letter
) -> Run | None:
    event = sorting.with_finding(github, run, letter.event)
    if not steering.concerns(run, event) or _is_own_opening(github, event):
        return run
    authorised = isinstance(
        event, PullChanged | ChecksChanged | IssueWithdrawn
    ) or github.may_write(event.sender)
    new_id = digest(letter.delivery)[:12]
    run = steering.heed(run, event, authorised=authorised, new_id=new_id)
    if not run and authorised and isinstance(event, Commanded):
        reception.reply(github, event, nothing_runs(event))
    if run and (run.id, run.kind) == (new_id, "feature"):
        return run.but(research=inquiries.report_on(services, event.origin.id, event.number))
    return run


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
    except (OutageError, GoneError):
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
