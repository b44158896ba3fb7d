"""Where the database is, and which folder is this process's own."""

import fcntl
from contextlib import ExitStack
from itertools import chain, count
from pathlib import Path

from bot.cli.settings import Settings
from bot.cli.wiring import private_folder
from bot.core.errors import GatecrewError
from bot.store.database import parse_address


def database_address(settings: Settings) -> str:
    return settings.database_url or f"sqlite:///{settings.data_folder / 'gatecrew.db'}"


def sqlite_file(settings: Settings) -> str | None:
    url = parse_address(database_address(settings))
    return url.database if url.drivername == "sqlite" else None


def own_folder(settings: Settings, held: ExitStack) -> Path:
    """No two processes share workspaces. Nor an SQLite file, where none can tell who is alive."""
    home = private_folder(settings)
    if file := sqlite_file(settings):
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
