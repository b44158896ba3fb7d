"""`gatecrew serve` before there is an App."""

import logging
import secrets
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from bot.cli import credentials
from bot.cli.data_folder import database_address, own_folder
from bot.cli.password import password_of
from bot.cli.settings import Settings, read_settings
from bot.core.new_app import CreatedApp
from bot.core.secrets import keep_secret
from bot.github.manifest import Registrar
from bot.server.door import Door
from bot.server.setup.creating import Setup
from bot.store.database import open_database
from bot.store.traffic import StoredTraffic

log = logging.getLogger(__name__)

_POLL_SECONDS = 0.1


@contextmanager
def app_created(settings: Settings, door: Door, stopping: threading.Event) -> Iterator[Settings]:
    """Gives the settings once they have an App. Set-up's pages answer until others take over."""

    def store(app: CreatedApp, address: str) -> None:
        credentials.store(settings, app, address)
        door.hold_for_the_next()

    _ = settings.policy  # whatever would stop the server is said before anything is created
    credentials.require_storable(settings)
    with ExitStack() as answering:
        with ExitStack() as held:
            own_folder(settings, held)
            database = open_database(database_address(settings))
            held.callback(database.dispose)
            # On disk, so that a browser that is away on GitHub can come back after a restart.
            key_file = settings.data_folder / "setup.key"
            setup = Setup(
                registrar=Registrar(settings.github_url, StoredTraffic(database)),
                address=settings.url,
                password=password_of(settings),
                require_storable=partial(credentials.require_storable, settings),
                store=store,
                show_link=partial(_show_link, door, settings.url),
            )
            answering.enter_context(door.answering(setup.pages(_session_key(key_file))))
            setup.offer_link()
            while not setup.finished.wait(_POLL_SECONDS):
                if stopping.is_set():
                    raise SystemExit(0)
            key_file.unlink(missing_ok=True)
        log.info("The App's credentials are stored in %s", settings.app_file)
        created = read_settings()
        keep_secret([*created.secrets, credentials.private_key(created)])
        yield created


def _session_key(file: Path) -> bytes:
    file.touch(mode=0o600)
    if not (key := file.read_bytes()):
        file.write_bytes(key := secrets.token_bytes(32))
    return key


def _show_link(door: Door, public: str | None, path: str) -> None:
    """On standard output, where it is not mixed with the log."""
    local = door.url.replace("//0.0.0.0:", "//127.0.0.1:").replace("//[::]:", "//[::1]:")
    links = " or\n".join(f"    {root.rstrip('/')}{path}" for root in (public, local) if root)
    print(
        f"There is no GitHub App yet. To create one, open this one-time link:\n\n{links}\n",
        flush=True,
    )
