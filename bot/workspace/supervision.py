"""Running a command until it ends or meets a cap, and keeping both ends of what it prints."""

import os
import re
import selectors
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from bot.core.caps import Caps, Stop
from bot.core.diff import decode
from bot.core.registries import Endpoint

MAX_OUTPUT_BYTES = 16_000
_SAMPLE_SECONDS = 0.1
_DYING_SECONDS = 2
_COLOUR = re.compile(r"\x1b\[[\d;]*m")


@dataclass(frozen=True)
class Outcome:
    status: int | None  # None if it was stopped
    output: str
    stop: Stop | None = None
    refused: frozenset[Endpoint] = frozenset()  # by set-up's proxy

    def stopped(self, stop: Stop | None) -> "Outcome":
        return Outcome(None, f"{self.output}\n[{stop}]", stop) if stop else self


class _Log:
    """The middle of a long output is dropped as it comes, so none of it is ever on disk."""

    def __init__(self) -> None:
        self.size = 0
        self._kept = bytearray()

    def add(self, data: bytes) -> None:
        self.size += len(data)
        self._kept += data
        del self._kept[MAX_OUTPUT_BYTES // 4 : -MAX_OUTPUT_BYTES * 3 // 4]

    def __str__(self) -> str:
        kept, cut = bytes(self._kept), MAX_OUTPUT_BYTES // 4
        if left_out := self.size - len(kept):
            kept = kept[:cut] + f"\n[{left_out} bytes left out]\n".encode() + kept[cut:]
        return _COLOUR.sub("", decode(kept))


def supervise(
    arguments: Sequence[str],
    folder: Path,
    env: Mapping[str, str],
    seconds: int,
    caps: Caps,
    check: Callable[[int], Stop | None] = lambda pid: None,
) -> Outcome:
    log, stop = _Log(), None
    deadline = time.monotonic() + seconds
    due = time.monotonic() + _SAMPLE_SECONDS
    with (
        subprocess.Popen(
            arguments,
            cwd=folder,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        ) as process,
        selectors.DefaultSelector() as selector,
    ):
        assert process.stdout
        selector.register(process.stdout, selectors.EVENT_READ)
        try:
            while not stop:
                if selector.select(due - time.monotonic()):
                    # bwrap holds the pipe to its end, whatever the command closes.
                    if not (data := os.read(process.stdout.fileno(), 65536)):
                        return Outcome(process.wait(), str(log))
                    log.add(data)
                    stop = caps.passed_by("output", log.size)
                if not stop and (now := time.monotonic()) >= due:
                    stop = Stop("time", seconds) if now >= deadline else check(process.pid)
                    due = time.monotonic() + _SAMPLE_SECONDS
        finally:
            process.kill()
        # Its descendants die a moment later, and till then they can still write files.
        with suppress(subprocess.TimeoutExpired):
            process.communicate(timeout=_DYING_SECONDS)
    return Outcome(None, str(log)).stopped(stop)
