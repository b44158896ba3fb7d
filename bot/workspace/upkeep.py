"""Clearing a data folder of what no job has used lately. All of it can be made again."""

import fcntl
import logging
import os
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from uuid import uuid4

from bot.workspace.process import GitError, line
from bot.workspace.repository import Repository

log = logging.getLogger(__name__)

MAX_FETCHED_REFS = 200
MAX_PACKS = 20
# By place in one repository's folder: how long a thing stays after its last use.
_KEPT_FOR = {
    "discarded-*": timedelta(0),
    "tmp*": timedelta(days=1),
    "scratch/*": timedelta(days=1),
    "installed/*": timedelta(days=14),
    "results/*": timedelta(days=30),
    "mirror.git": timedelta(days=30),
}
# What a killed git leaves in a mirror. No living one is allowed to run for this long.
_LITTER = (
    "*.lock",
    "packed-refs.new",
    "tmp*",
    "refs/**/*.lock",
    "objects/*/tmp_*",
    "objects/pack/.tmp-*",
    "objects/pack/*.keep",
)
_LITTER_KEPT_FOR = timedelta(hours=1)


def keep(path: Path) -> None:
    """Call it before looking for `path`. If it is there afterwards, no sweep will take it."""
    with suppress(FileNotFoundError), _locked(path.parent):
        os.utime(path)


def sweep(parent: Path) -> None:
    """`parent` holds a folder for each repository. If another process is at it, that will do."""
    with suppress(FileNotFoundError, BlockingIOError), _locked(parent, fcntl.LOCK_NB):
        folders = sorted(parent.iterdir())
        for folder in folders:
            for pattern, period in _KEPT_FOR.items():
                _discard_unused(folder, pattern, period)
        # Last, since packing needs room.
        for mirror in filter(Path.exists, (folder / "mirror.git" for folder in folders)):
            with _carrying_on(mirror):
                _clear_litter(mirror)
                _compact(Repository(mirror))


def _discard_unused(folder: Path, pattern: str, period: timedelta) -> None:
    for path in list(folder.glob(pattern)):
        with _carrying_on(path):
            with _locked(path.parent):
                if not _is_older(path, period):
                    continue
                # Moved aside first, so that a job finds it whole or not at all.
                discarded = path.rename(path.with_name(f"discarded-{uuid4().hex}"))
            _remove(discarded)


def _clear_litter(mirror: Path) -> None:
    for path in [path for pattern in _LITTER for path in mirror.glob(pattern)]:
        with _carrying_on(path):
            if _is_older(path, _LITTER_KEPT_FOR):
                _remove(path)


def _compact(mirror: Repository) -> None:
    """No object is dropped, as a running job may count on any. The refs only shorten fetches."""
    newest_first = ("--sort=-committerdate", "--format=delete %(refname)", "refs/fetched")
    deletions = line(mirror.git("for-each-ref", *newest_first)).splitlines()
    if surplus := deletions[MAX_FETCHED_REFS:]:
        mirror.git("update-ref", "--stdin", stdin="\n".join([*surplus, ""]).encode())
    if len(list(mirror.path.glob("objects/pack/*.pack"))) > MAX_PACKS:
        mirror.git("repack", "-d", "-n", "--geometric=2", "--no-write-bitmap-index")


def _remove(path: Path) -> None:
    """A project's commands leave trees that are read-only, or too deep for `shutil.rmtree`."""
    if not path.is_symlink():
        subprocess.run(["chmod", "-R", "u+rwX", path], check=False, capture_output=True)
    subprocess.run(["rm", "-rf", "--", path], check=True, capture_output=True)


def _is_older(path: Path, period: timedelta) -> bool:
    return time.time() - path.lstat().st_mtime > period.total_seconds()


@contextmanager
def _carrying_on(path: Path) -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        pass  # its owner has removed it meanwhile
    except (OSError, GitError, subprocess.CalledProcessError) as error:
        log.warning("%s could not be cleaned up: %s", path, error)


@contextmanager
def _locked(folder: Path, flags: int = 0) -> Iterator[None]:
    """The folder itself is the lock, since a full disk has no room for a file."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | flags)
        yield
    finally:
        os.close(descriptor)
