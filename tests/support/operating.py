"""For tests that act as the operator."""

from contextlib import contextmanager

from bot.store.database import open_database
from tests.support.cast import priced


@contextmanager
def database_of(world):
    database = open_database(world.database_url or f"sqlite:///{world.home / 'gatecrew.db'}")
    yield database
    database.dispose()


def opened(world):
    """Without waiting for the review."""
    world.maintainer.pushes("topic", priced(2))
    return world.maintainer.opens_pull("topic")


def writes(world):
    """The App's requests that change a repository."""
    return [e.path for e in world.hub.exchanges if e.method != "GET" and "/repos/" in e.path]
