"""The whole server: the job workers, and Flask under waitress in front of them."""

import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

from dbos import DBOS
from flask import Flask
from waitress import wasyncore
from waitress.server import create_server

from bot.core.errors import GatecrewError
from bot.server import missed, retention
from bot.server.chores import repeated
from bot.server.draining import STEPS
from bot.server.fleet import HEARTBEAT_SECONDS
from bot.server.jobs import Jobs, running_jobs
from bot.server.pages.crowding import PAGE_THREADS
from bot.server.services import Services
from bot.server.spooling import Channel
from bot.server.web import MAX_BODY_BYTES, create_app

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
def running_server(
    services: Services, secret: str, password: str, host: str, port: int
) -> Iterator[Server]:
    # Bound before any job starts, so that a server which cannot listen does no work.
    with (
        _bound(host, port) as listener,
        running_worker(services) as jobs,
        _answering(create_app(services, jobs, secret, password), listener),
        repeated("The search for missed deliveries", 300, partial(missed.recover, services)),
    ):
        yield Server(f"http://{host}:{listener.getsockname()[1]}", jobs)


def drain(services: Services, seconds: float) -> int:
    """The process must end after this. Returns the number of steps that it will cut short."""
    # DBOS takes no more jobs from now on, and keeps the database open for those that it has.
    stop_taking = partial(DBOS.destroy, workflow_completion_timeout_sec=int(seconds) + 60)
    threading.Thread(target=stop_taking, daemon=True).start()
    unfinished = STEPS.close(seconds)
    services.worker.retire()
    return unfinished


def _bound(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except OSError as error:
        raise GatecrewError(
            f"Cannot listen on {host}:{port} ({error.strerror}). Choose another --host or --port."
        ) from None


@contextmanager
def _answering(app: Flask, listener: socket.socket) -> Iterator[None]:
    channels: dict[int, Any] = {}
    server: Any = create_server(
        app,
        map=channels,
        sockets=[listener],
        threads=4 + PAGE_THREADS,  # webhooks always have four, and one write lock to share
        max_request_body_size=MAX_BODY_BYTES,
        # By default a hundred idle connections shut every webhook out for two minutes.
        connection_limit=500,
        channel_timeout=15,
        cleanup_interval=5,
        asyncore_use_poll=True,
    )
    server.channel_class = Channel
    thread = threading.Thread(target=server.run, daemon=True)
    thread.start()
    try:
        yield
    finally:
        server.task_dispatcher.shutdown()
        server.trigger.pull_trigger(lambda: wasyncore.close_all(channels))
        thread.join()
