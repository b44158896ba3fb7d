"""Running the analysers that are programs. They see only what we hand them."""

import json
import subprocess
import sys
from collections.abc import Container, Sequence
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from bot.core.diff import decode
from bot.core.errors import GatecrewError
from bot.core.text import clip

SECONDS = 300
_REINSTALL = "Install Gatecrew again, with its dependencies."


@cache
def installed(name: str) -> str:
    """A dependency's executable, from its wheel's own record: its folder may not be on PATH."""
    try:
        files = metadata.files(name) or []
    except metadata.PackageNotFoundError:
        files = []
    for file in files:
        if file.name == name:
            return str(file.locate())
    raise GatecrewError(f"Static analysis needs {name}, which is not installed. {_REINSTALL}")


def ask(name: str, script: str, questions: Sequence[object]) -> list[Any]:
    """One answer to each question, from a script of ours that needs a process to itself."""
    if not questions:
        return []
    command = [sys.executable, "-P", str(Path(__file__).with_name(script))]
    return list(json.loads(run(name, command, stdin=json.dumps(questions))))


def run(
    name: str,
    command: Sequence[str],
    *,
    folder: Path = Path("/"),
    stdin: str = "",
    success: Container[int] = (0,),
) -> str:
    try:
        done = subprocess.run(
            command, cwd=folder, input=stdin.encode(), capture_output=True, timeout=SECONDS
        )
    except subprocess.TimeoutExpired:
        raise GatecrewError(
            f"{name} did not finish in {SECONDS} seconds. "
            "Split the change, or name its generated files in `analysis.exclude`."
        ) from None
    except OSError as error:
        raise GatecrewError(f"{name} did not start: {error.strerror}. {_REINSTALL}") from None
    if done.returncode not in success:
        raise GatecrewError(
            f"{name} failed with status {done.returncode}: {clip(decode(done.stderr), 1000)}\n"
            "If it names a file, add that to `analysis.exclude`."
        )
    return decode(done.stdout)
