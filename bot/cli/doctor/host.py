"""The sandbox, the database and the disks."""

import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from bot.cli.data_folder import database_address, sqlite_file
from bot.cli.doctor.attempts import checked
from bot.cli.settings import Settings
from bot.cli.wiring import make_sandbox
from bot.core.caps import GB
from bot.core.checkup import Check
from bot.core.checkup.storage import LEAST_ROOM, Folder, judge_database, judge_folder
from bot.core.errors import GatecrewError
from bot.core.secrets import keep_secret
from bot.store.condition import can_write_in, condition_of, nearest_existing
from bot.store.database import parse_address
from bot.workspace.sandbox import Sandbox


def host_checks(settings: Settings) -> Iterator[Check]:
    yield from checked("Sandbox", lambda: _sandbox(settings))
    yield from checked("Database", lambda: _database(settings))
    yield from checked("Disk", lambda: _disks(settings))


def working_sandbox(settings: Settings) -> Sandbox:
    sandbox = make_sandbox(settings)
    if problem := sandbox.unavailable:
        raise GatecrewError(f"{problem} Until then reviews work, but no tests run here.")
    return sandbox


def _sandbox(settings: Settings) -> Iterator[Check]:
    working_sandbox(settings)
    yield Check("Sandbox", "ok", "A command ran in bubblewrap.")


def _database(settings: Settings) -> Iterator[Check]:
    address = database_address(settings)
    keep_secret([parse_address(address).password or ""])
    yield judge_database(condition_of(address))
    if (file := sqlite_file(settings)) and Path(file).parent != settings.data_folder:
        yield judge_folder(_folder(Path(file).parent, "GATECREW_DATABASE_URL"))


def _disks(settings: Settings) -> Iterator[Check]:
    wanted = int(settings.sandbox_disk_gb * GB)
    yield judge_folder(_folder(settings.data_folder, "GATECREW_HOME", wanted))
    yield judge_folder(_folder(Path(tempfile.gettempdir()), "TMPDIR"))


def _folder(path: Path, setting: str, wanted: int = LEAST_ROOM) -> Folder:
    free = shutil.disk_usage(nearest_existing(path)).free
    return Folder(str(path), setting, can_write_in(path), free, wanted)
