"""`gatecrew serve`."""

import fcntl
import logging
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bot.agents.bench import Model
from bot.cli.settings import Settings, required
from bot.cli.wiring import connect_model, make_sandbox, private_folder
from bot.core.errors import GatecrewError
from bot.github.app import App
from bot.server.fleet import Worker
from bot.server.services import Services
from bot.server.serving import Server, running_server
from bot.store.database import open_database
from bot.store.traffic import StoredTraffic
from bot.workspace.sandbox import Sandbox

log = logging.getLogger(__name__)


def serve_until_stopped(settings: Settings, host: str, port: int) -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("bot").setLevel(logging.INFO)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    sandbox, stopping = make_sandbox(settings), threading.Event()
    for signal_number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(signal_number, lambda *_: stopping.set())
    with started(settings, sandbox, host, port) as server:
        if sandbox.unavailable:
            log.warning(
                "%s Until then no tests run, and no feature goes green.", sandbox.unavailable
            )
        log.info("Taking webhooks at %s/webhook", server.url)
        stopping.wait()
    log.info("Stopped. Unfinished work goes on at the next start.")
    os._exit(0)  # a job's thread may be minutes from the end of a model call


@contextmanager
def started(
    settings: Settings, sandbox: Sandbox, host: str, port: int, model: Model | None = None
) -> Iterator[Server]:
    secret = required(
        settings.webhook_secret, "GATECREW_WEBHOOK_SECRET", "the App's webhook secret"
    )
    app_id = required(settings.app_id, "GATECREW_APP_ID", "the App ID on the App's settings page")
    key = _private_key(settings)
    model, home = model or connect_model(settings), private_folder(settings)
    with _alone_in(home):
        database = open_database(settings.database_url or f"sqlite:///{home / 'gatecrew.db'}")
        url, worker = settings.github_url.rstrip("/"), Worker(database)
        app = App(url, app_id, key, StoredTraffic(database), worker)
        services = Services(
            home,
            database,
            app,
            model,
            sandbox,
            settings.policy,
            settings.daily_cap,
            settings.quiet_seconds,
            settings.keep_days,
        )
        with running_server(services, secret, host, port) as server:
            yield server
        database.dispose()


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


@contextmanager
def _alone_in(home: Path) -> Iterator[None]:
    """A second server would take the first one's running jobs for abandoned, and repeat them."""
    with (home / "server.lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise GatecrewError(
                f"Another Gatecrew server is using {home}. Stop it, or set GATECREW_HOME."
            ) from None
        yield
