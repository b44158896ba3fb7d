"""`gatecrew serve` and `gatecrew worker`."""

import logging
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from typing import NoReturn

from bot.agents.bench import Model
from bot.cli.credentials import private_key, require_whole, webhook_secret
from bot.cli.data_folder import database_address, own_folder, sqlite_file
from bot.cli.first_run import app_created
from bot.cli.logs import configure_logging
from bot.cli.password import password_of
from bot.cli.settings import Settings, required
from bot.cli.wiring import connect_model, make_sandbox
from bot.core.errors import GatecrewError
from bot.core.text import counted
from bot.github.app import App
from bot.server.door import listening
from bot.server.fleet import Worker
from bot.server.services import Services
from bot.server.serving import Server, drain, running_server, running_worker
from bot.store.database import open_database, parse_address
from bot.store.traffic import StoredTraffic
from bot.workspace.sandbox import Sandbox

log = logging.getLogger(__name__)

DRAIN_SECONDS = 60


def serve_until_stopped(settings: Settings, host: str, port: int) -> None:
    if settings.has_app:
        require_whole(settings)
    model, sandbox = connect_model(settings), make_sandbox(settings)
    stopping = _prepare_process(settings)
    # Bound before any job starts, so that a server which cannot listen does no work.
    with (
        listening(host, port) as door,
        nullcontext(settings)
        if settings.has_app
        else app_created(settings, door, stopping) as ready,
        _services(ready, sandbox, model) as services,
        running_server(services, webhook_secret(ready), password_of(ready), door) as server,
    ):
        log.info("Taking webhooks at %s/webhook", server.url)
        _work_until(stopping, services)


def work_until_stopped(settings: Settings) -> None:
    if sqlite_file(settings):
        raise GatecrewError(
            "A worker shares the server's database, so GATECREW_DATABASE_URL must name a "
            "PostgreSQL one. With SQLite, `gatecrew serve` does all the work."
        )
    stopping = _prepare_process(settings)
    with _services(settings, make_sandbox(settings)) as services, running_worker(services):
        log.info("Taking jobs as %s", services.worker.name)
        _work_until(stopping, services)


@contextmanager
def started(
    settings: Settings, sandbox: Sandbox, host: str, port: int, model: Model | None = None
) -> Iterator[Server]:
    """A server within this process, which goes on afterwards."""
    with (
        listening(host, port) as door,
        _services(settings, sandbox, model) as services,
        running_server(services, webhook_secret(settings), password_of(settings), door) as server,
    ):
        yield server


def _prepare_process(settings: Settings) -> threading.Event:
    """The first signal sets the event. A second ends the process at once, which loses nothing."""
    password = parse_address(database_address(settings)).password
    key = private_key(settings) if settings.private_key else ""
    configure_logging([*settings.secrets, key, password or ""], settings.log_format)
    stopping = threading.Event()
    for signal_number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(
            signal_number, lambda *_: os._exit(1) if stopping.is_set() else stopping.set()
        )
    return stopping


def _work_until(stopping: threading.Event, services: Services) -> NoReturn:
    if problem := services.sandbox.unavailable:
        log.warning("%s Until then no tests run, and no feature goes green.", problem)
    stopping.wait()
    log.info("Stopping: the steps under way have %d seconds to end.", DRAIN_SECONDS)
    if unfinished := drain(services, DRAIN_SECONDS):
        log.warning("Cut short, and to be repeated: %s.", counted(unfinished, "step"))
    log.info("Stopped. Unfinished work goes on in another process, or at the next start.")
    os._exit(0)  # the jobs' threads are parked for good


@contextmanager
def _services(
    settings: Settings, sandbox: Sandbox, model: Model | None = None
) -> Iterator[Services]:
    app_id = required(settings.app_id, "GATECREW_APP_ID", "the App ID on the App's settings page")
    key, model = private_key(settings), model or connect_model(settings)
    with ExitStack() as held:
        home = own_folder(settings, held)
        database = open_database(database_address(settings))
        held.callback(database.dispose)
        worker = Worker(database)
        yield Services(
            home=home,
            database=database,
            worker=worker,
            app=App(settings.github_url.rstrip("/"), app_id, key, StoredTraffic(database), worker),
            model=model,
            sandbox=sandbox,
            policy=settings.policy,
            daily_cap=settings.daily_cap,
            quiet_seconds=settings.quiet_seconds,
            keep_days=settings.keep_days,
            url=settings.url and settings.url.rstrip("/"),
        )
