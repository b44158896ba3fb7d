"""The bench that a job's agents work at."""

import logging

from bot.agents.bench import Bench
from bot.core.durable import Durable
from bot.core.events import Origin
from bot.server.services import Services
from bot.store.inbox import Inbox
from bot.workspace.workshop import Workshop

log = logging.getLogger(__name__)


def bench_for(
    services: Services, durable: Durable, key: str, origin: Origin, inquiry: str | None
) -> Bench:
    """For the key's run, or for the inquiry that this delivery asked for."""
    inbox = Inbox(services.database)
    return Bench(
        durable=durable,
        model=services.model,
        ledger=services.ledger(origin),
        source=services.remote(origin).obtain,
        workshop=Workshop(services.sandbox, services.folder(origin)),
        progress=lambda who, what: log.debug("%s %s: %s", key, who, what),
        is_halted=lambda: inbox.is_cancelled(inquiry) if inquiry else inbox.is_halted(key),
    )
