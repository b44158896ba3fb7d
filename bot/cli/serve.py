"""`gatecrew serve` and `gatecrew worker`."""

import fcntl
import logging
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain, count
from pathlib import Path
from typing import NoReturn

from bot.agents.bench import Model
from bot.cli.logs import configure_logging
from bot.cli.settings import Settings, required
from bot.cli.wiring import connect_model, make_sandbox, private_folder
from bot.core.errors import GatecrewError
from bot.core.text import counted
from bot.github.app import App
from bot.server.fleet import Worker
from bot.server.services import Services
from bot.server.serving import Server, drain, running_server, running_worker
from bot.store.database import open_database, parse_address
from bot.store.traffic import StoredTraffic
from bot.workspace.sandbox import Sandbox

log = logging.getLogger(__name__)

DRAIN_SECONDS = 60


def serve_until_stopped(settings: Settings, host: str, port: int) -> None:
    secret, stopping = _webhook_secret(settings), _prepare_process(settings)
    with (
        _services(settings, make_sandbox(settings)) as services,
        running_server(services, secret, host, port) as server,
    ):
        log.info("Taking webhooks at %s/webhook", server.url)
        _work_until(stopping, services)


def work_until_stopped(settings: Settings) -> None:
    if _sqlite_file(settings):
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
        _services(settings, sandbox, model) as services,
        running_server(services, _webhook_secret(settings), host, port) as server,
    ):
        yield server


def _prepare_process(settings: Settings) -> threading.Event:
    """The first signal sets the event. A second ends the process at once, which loses nothing."""
    password = parse_address(_database_address(settings)).password
    configure_logging([*settings.secrets, _private_key(settings), password or ""])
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
    key, model = _private_key(settings), model or connect_model(settings)
    with ExitStack() as held:
        home = _own_folder(settings, held)
        database = open_database(_database_address(settings))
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
        )


def _webhook_secret(settings: Settings) -> str:
    return required(settings.webhook_secret, "GATECREW_WEBHOOK_SECRET", "the App's webhook secret")


def _database_address(settings: Settings) -> str:
    return settings.database_url or f"sqlite:///{settings.data_folder / 'gatecrew.db'}"


def _sqlite_file(settings: Settings) -> str | None:
    url = parse_address(_database_address(settings))
    return url.database if url.drivername == "sqlite" else None


def _private_key(settings: Settings) -> str:
    key = required(settings.private_key, "GATECREW_PRIVATE_KEY", "the App's .pem file, or its text")
    if not settings.key_file:
        return key.replace("\\n", "\n")  # as one-line environment files hold it
    try:
        return settings.key_file.read_text(errors="replace")
    except OSError as error:
        raise GatecrewError(
            f"GATECREW_PRIVATE_KEY is neither PEM text nor a readable file ({error.strerror}). "
            "Set it to the path of the App's .pem file."
        ) from None


def _own_folder(settings: Settings, held: ExitStack) -> Path:
    """No two processes share workspaces. Nor an SQLite file, where none can tell who is alive."""
    home = private_folder(settings)
    if file := _sqlite_file(settings):
        if _lock(Path(f"{file}.lock"), held) and _lock(home / "server.lock", held):
            return home
        raise GatecrewError(
            f"Another Gatecrew server is using {home} or its SQLite file. "
            "Stop it, or set GATECREW_HOME. To run several, use PostgreSQL."
        )
    folders = chain([home], (home / "workers" / str(number) for number in count(2)))
    return next(folder for folder in folders if _lock(folder / "server.lock", held))


def _lock(path: Path, held: ExitStack) -> bool:
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        fcntl.flock(held.enter_context(path.open("w")), fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
