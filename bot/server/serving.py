"""The whole server: the job workers, and Flask under waitress in front of them."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from dbos import DBOS

from bot.server import missed, retention
from bot.server.chores import repeated
from bot.server.door import Door
from bot.server.draining import STEPS
from bot.server.fleet import HEARTBEAT_SECONDS
from bot.server.jobs import Jobs, running_jobs
from bot.server.services import Services
from bot.server.web import create_app

_HOUR = 3600


@dataclass(frozen=True)
class Server:
    url: str
    jobs: Jobs


@contextmanager
def running_worker(services: Services) -> Iterator[Jobs]:
    with (
        running_jobs(services) as jobs,
        repeated("The heartbeat", HEARTBEAT_SECONDS, services.worker.beat),
        repeated("Tidying the database", _HOUR, partial(retention.sweep_database, services)),
        repeated("Tidying the disk", _HOUR, partial(retention.sweep_disk, services)),
    ):
        yield jobs


@contextmanager
def running_server(services: Services, secret: str, password: str, door: Door) -> Iterator[Server]:
    with (
        running_worker(services) as jobs,
        door.answering(create_app(services, jobs, secret, password)),
        repeated("The search for missed deliveries", 300, partial(missed.recover, services)),
    ):
        yield Server(door.url, jobs)


def drain(services: Services, seconds: float) -> int:
    """The process must end after this. Returns the number of steps that it will cut short."""
    # DBOS takes no more jobs from now on, and keeps the database open for those that it has.
    stop_taking = partial(DBOS.destroy, workflow_completion_timeout_sec=int(seconds) + 60)
    threading.Thread(target=stop_taking, daemon=True).start()
    unfinished = STEPS.close(seconds)
    services.worker.retire()
    return unfinished
