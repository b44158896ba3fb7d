"""Whether the server could use its database and its disks."""

from dataclasses import dataclass
from typing import Literal

from bot.core.caps import GB
from bot.core.checkup import Check

LEAST_ROOM = GB // 2

Schema = Literal["none", "earlier", "current", "later"]

_SCHEMAS: dict[Schema, str] = {
    "none": "`gatecrew serve` will set it up",
    "earlier": "`gatecrew serve` will migrate it from an earlier release",
    "current": "its schema is this release's",
}


@dataclass(frozen=True)
class Condition:
    name: str
    is_file: bool
    is_writable: bool
    schema: Schema


@dataclass(frozen=True)
class Folder:
    path: str
    setting: str  # the variable that moves it
    is_writable: bool
    free: int
    wanted: int = LEAST_ROOM


def judge_database(database: Condition) -> Check:
    name = database.name
    if database.schema == "later":
        text = f"A later release of Gatecrew wrote {name}. Upgrade, or restore a backup."
        return Check("Database", "failed", text)
    if not database.is_writable:
        remedy = (
            "Give this user the file and its folder, or run this as the server's user."
            if database.is_file
            else "Make its user the owner of the database and its tables, and name no replica."
        )
        return Check("Database", "failed", f"{name} cannot be written to. {remedy}")
    return Check("Database", "ok", f"{name} can be written to, and {_SCHEMAS[database.schema]}.")


def judge_folder(folder: Folder) -> Check:
    room = f"{folder.path} has {folder.free / GB:.1f} GB free"
    elsewhere = f"or set {folder.setting} to another place"
    if not folder.is_writable:
        text = f"{folder.path} is no folder that this user can write to. Make it one, {elsewhere}."
        return Check("Disk", "failed", text)
    if folder.free < LEAST_ROOM:
        return Check("Disk", "failed", f"{room}. Make room, {elsewhere}.")
    if folder.free < folder.wanted:
        text = (
            f"{room}, and one command in the sandbox may write {folder.wanted / GB:g} GB. "
            "Make room, or lower GATECREW_SANDBOX_DISK_GB."
        )
        return Check("Disk", "warning", text)
    return Check("Disk", "ok", f"{room}.")
