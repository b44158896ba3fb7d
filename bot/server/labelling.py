"""Offering the labels in each repository that the App has just been installed on."""

import logging
from collections.abc import Sequence

from bot.core.errors import GatecrewError, OutageError
from bot.core.events import Origin
from bot.core.labels import FOR_PEOPLE, Label
from bot.core.signals import Installed
from bot.github.labels import offer
from bot.server.services import Services
from bot.store.marks import Marks

log = logging.getLogger(__name__)

# Hundreds of repositories take hours. So all get the label that starts work before any gets more.
_ROUNDS = (FOR_PEOPLE[:1], FOR_PEOPLE[1:])


def offer_labels(services: Services, installed: Installed) -> None:
    """The rate limit puts this off many times, and each time it goes on where it stopped."""
    marks, at = Marks(services.database), installed.at.replace(tzinfo=None)
    for number, labels in enumerate(_ROUNDS, start=1):
        for origin in (installed.origin, *installed.others):
            done = marks.get(mark := f"labels of {origin.id}, round {number}")
            if not done or done < at:
                _offer_in(services, origin, labels)
                marks.set(mark, at)


def _offer_in(services: Services, origin: Origin, labels: Sequence[Label]) -> None:
    try:
        with services.github(origin) as github:
            offer(github.api, github.root, labels)
    except OutageError:
        raise
    except GatecrewError as error:  # archived or removed, which must not hold up the others
        log.warning("%s was given no labels: %s", origin.name, error)
