"""The bench that a job's agents work at."""

import logging
from dataclasses import replace

from dbos import DBOS

from bot.agents.bench import Bench
from bot.core.durable import Durable
from bot.core.errors import GatecrewError
from bot.core.events import Origin
from bot.server.services import Services
from bot.store.inbox import Inbox
from bot.store.journal import StoredJournal
from bot.store.ledger import StoredLedger
from bot.store.locks import locked
from bot.store.shelf import StoredShelf
from bot.workspace.workshop import Workshop

log = logging.getLogger(__name__)


def bench_for(
    services: Services, durable: Durable, key: str, origin: Origin, inquiry: str | None
) -> Bench:
    """For the key's run, or for the inquiry that this delivery asked for."""
    inbox = Inbox(services.database)

    def is_halted() -> bool:
        is_called_off = inbox.is_cancelled(inquiry) if inquiry else inbox.is_halted(key)
        return is_called_off or services.app.has_lost(origin)

    bench = Bench(
        durable=durable,
        model=services.model,
        prices=services.policy.prices,
        patience=services.policy.patience,
        ledger=services.ledger(origin),
        source=services.remote(origin).obtain,
        workshop=Workshop(services.sandbox, services.folder(origin)),
        progress=lambda who, what: log.debug("%s %s: %s", key, who, what),
        is_halted=is_halted,
    )
    if inquiry:
        return bench

    def tell_of_delay(agent: str, is_delayed: bool) -> None:
        """The key's turn is waiting for its agents, so only they can change the run meanwhile."""
        with locked(services.database, f"delays of {key}"):
            if not (run := services.runs(origin).load(key)):
                return
            run = run.but(delayed=run.delayed | {agent} if is_delayed else run.delayed - {agent})
            with services.crew(key, origin, bench, None) as crew:
                crew.save(run.but(shown=run.shown.in_doubt(None)))
                try:
                    crew.save(run.but(shown=crew.publisher.show(run)))
                except GatecrewError as error:
                    log.warning("%s: a delay could not be shown. %s", key, error)

    job = str(DBOS.workflow_id)  # each agent has its own
    return replace(
        bench,
        ledger=StoredLedger(services.database, origin, services.daily_cap, job),
        shelf=StoredShelf(services.database),
        journal=StoredJournal(services.database, job),
        tell_of_delay=tell_of_delay,
    )
