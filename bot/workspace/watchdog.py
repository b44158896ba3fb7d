"""Sampling what a sandbox uses. Without a cgroup the kernel keeps no totals, and none for root."""

import os
import stat
import subprocess
import threading
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from bot.core.caps import Caps, Stop

_LEAST_REST_SECONDS = 0.25


class Watchdog:
    def __init__(self, caps: Caps, folders: Sequence[Path], in_memory: Sequence[Path]) -> None:
        """`folders` are the host's that can be written, and `in_memory` the tmpfs mounts inside."""
        self._caps = caps
        self._folders = [folder.resolve() for folder in folders]
        self._disks = {folder.stat().st_dev for folder in folders}
        self._in_memory = in_memory
        self._stored = self._files = 0
        self._next_walk = 0.0

    def check(self, pid: int) -> Stop | None:
        """One sample of the sandbox that this bwrap process holds."""
        if time.monotonic() > self._next_walk:
            # A large tree takes a while, in which memory must not go unwatched.
            self._next_walk = float("inf")
            threading.Thread(target=self._walk_and_rest, daemon=True).start()
        tree = psutil.Process(pid).children(recursive=True)
        if len(tree) < 2:  # until bwrap starts the command, its mounts are still the host's
            return None
        passed_by = self._caps.passed_by
        if stop := passed_by("processes", len(tree)) or passed_by("processes", _threads(tree)):
            return stop
        mounted, inodes = self._tmpfs_use(tree[0])
        deleted = _deleted_but_open(tree)
        on_disk = sum(deleted.pop(device, 0) for device in self._disks)
        # What is left is on a tmpfs, and so counted already, or else a memfd.
        held = (mounted | deleted).total()
        return (
            passed_by("memory", held + _resident(tree, self._caps.memory - held))
            or passed_by("disk", self._stored + on_disk)
            or passed_by("files", self._files + inodes)
        )

    def last_check(self) -> Stop | None:
        """What is left on disk counts, however fast it was written."""
        stored, files = self._walk()
        return self._caps.passed_by("disk", stored) or self._caps.passed_by("files", files)

    def _walk_and_rest(self) -> None:
        began = time.monotonic()
        try:
            self._stored, self._files = self._walk()
        finally:
            now = time.monotonic()
            self._next_walk = now + max(_LEAST_REST_SECONDS, 4 * (now - began))

    def _walk(self) -> tuple[int, int]:
        """Bytes and files. `find` copes with any depth, and with files that vanish under it."""
        command = ["find", *map(str, self._folders), "-printf", r"%i %n %s %b\n"]
        stored = files = 0
        linked = set()
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as find:
            for row in find.stdout or ():
                inode, links, size, blocks = map(int, row.split())
                files += 1
                if inode not in linked:
                    stored += max(size, blocks * 512)  # git would read a sparse file in full
                if links > 1:
                    linked.add(inode)
                if files > self._caps.files:
                    break
        return stored, files

    def _tmpfs_use(self, init: psutil.Process) -> tuple[Counter[int], int]:
        """Bytes by device, and files."""
        used, files = Counter[int](), 0
        for place in self._in_memory:
            with suppress(OSError):
                path = Path(f"/proc/{init.pid}/root{place}")
                if (device := path.stat().st_dev) not in self._disks:
                    usage = os.statvfs(path)
                    used[device] = (usage.f_blocks - usage.f_bfree) * usage.f_frsize
                    files += usage.f_files - usage.f_ffree
        return used, files


def _threads(tree: Iterable[psutil.Process]) -> int:
    total = 0
    for process in tree:
        with suppress(psutil.Error):
            total += process.num_threads()
    return total


def _resident(tree: Iterable[psutil.Process], allowed: int) -> int:
    """A page that processes share counts once. That is slow to learn, so only if it matters."""
    sizes = {}
    for process in tree:
        with suppress(psutil.Error):
            sizes[process] = process.memory_info().rss
    if sum(sizes.values()) > allowed:
        for process in sizes:
            try:
                sizes[process] = process.memory_full_info().pss
            except psutil.NoSuchProcess:
                sizes[process] = 0
            except psutil.AccessDenied:
                continue
    return sum(sizes.values())


def _deleted_but_open(tree: Iterable[psutil.Process]) -> Counter[int]:
    """Bytes by device."""
    files = {}
    for process in tree:
        with suppress(OSError):
            for descriptor in Path(f"/proc/{process.pid}/fd").iterdir():
                with suppress(OSError):
                    found = descriptor.stat()
                    if stat.S_ISREG(found.st_mode) and not found.st_nlink:
                        files[found.st_dev, found.st_ino] = found.st_blocks * 512
    sizes = Counter[int]()
    for (device, _), size in files.items():
        sizes[device] += size
    return sizes
