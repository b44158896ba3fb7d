"""Running git on the host, where nothing that a repository holds may run."""

import os
import tempfile
from collections.abc import Mapping
from pathlib import Path

import git

from bot.core.diff import decode
from bot.core.disk import DISK_IS_FULL, tells_of_full_disk
from bot.core.errors import GatecrewError, OutageError

TIMEOUT_SECONDS = 900
NO_USER_CONFIG = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
_SETTINGS = (
    f"core.hooksPath={os.devnull}",
    "core.fsmonitor=false",
    "core.splitIndex=false",
    "core.quotePath=false",
    "maintenance.auto=false",
    "gc.auto=0",
    "fetch.unpackLimit=1",  # a pack arrives whole or not at all
)


class GitError(GatecrewError):
    def __init__(self, status: int, output: str) -> None:
        super().__init__(f"git failed: {output}")
        self.status = status
        self.output = output


def run_git(
    folder: Path,
    *args: str,
    env: Mapping[str, str] | None = None,
    stdin: bytes = b"",
    timeout: float = TIMEOUT_SECONDS,
) -> bytes:
    settings = [word for setting in _SETTINGS for word in ("-c", setting)]
    with tempfile.TemporaryFile() as source:
        source.write(stdin)
        source.seek(0)
        status, output, errors = git.Git(folder).execute(
            ["git", *settings, *args],
            istream=source,
            env={"GIT_TERMINAL_PROMPT": "0", **(env or {})},
            with_extended_output=True,
            with_exceptions=False,
            stdout_as_string=False,
            strip_newline_in_stdout=False,
            kill_after_timeout=timeout,
        )
    if status and tells_of_full_disk(errors):
        raise OutageError(DISK_IS_FULL)
    if status:
        raise GitError(status, f"{errors}\n{decode(output)}".strip())
    return bytes(output)


def line(output: bytes) -> str:
    return os.fsdecode(output).removesuffix("\n")


def forget_inherited_repository() -> None:
    """A git hook that calls us hands down variables that would aim every command at its repo."""
    for name in [
        *line(run_git(Path("/"), "rev-parse", "--local-env-vars")).split(),
        "GIT_DIFF_OPTS",
    ]:
        if not name.startswith("GIT_CONFIG"):
            os.environ.pop(name, None)
