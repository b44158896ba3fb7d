"""Deliveries that GitHub could not make, found in its log and asked for again."""

import logging
from datetime import UTC, datetime

from bot.core import redelivery
from bot.core.text import counted
from bot.github.api import RefusedError
from bot.github.deliveries import attempts_since, redeliver
from bot.server.services import Services
from bot.store.marks import Marks

log = logging.getLogger(__name__)

_MARK = "deliveries settled before"


def recover(services: Services) -> None:
    """Several servers may do this at once: the inbox keeps each delivery only once."""
    marks, now = Marks(services.database), datetime.now(UTC)
    since = now - redelivery.REDELIVERABLE_FOR
    if mark := marks.get(_MARK):
        since = max(since, mark.replace(tzinfo=UTC))
    with services.app.own_api() as api:
        if not (attempts := attempts_since(api, since)):
            return
        if due := [each for each in redelivery.missed(attempts) if redelivery.is_due(each, now)]:
            log.info("Asking GitHub again for %s.", counted(len(due), "missed webhook"))
        for first, *_ in due:
            try:
                redeliver(api, first)
            except RefusedError as error:
                log.warning("Delivery %s was not sent again: %s", first.guid, error)
    marks.set(_MARK, max(since, redelivery.settled_before(attempts)).replace(tzinfo=None))
