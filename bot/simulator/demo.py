"""The demo's material: a sample project, an issue, and the replies recorded for it."""

import os
import sys
import tomllib
from pathlib import Path

from bot.simulator.model import MessagesApi
from bot.simulator.model.replies import call, together
from bot.workspace.sandbox import Job, Outcome, capture

_HERE = Path(__file__).parent
_RECORDING = tomllib.loads((_HERE / "demo.toml").read_text(encoding="utf-8"))

ISSUE: dict[str, str] = _RECORDING["issue"]


def sample_files() -> dict[str, str | bytes]:
    root = _HERE / "sample"
    return {
        path.relative_to(root).as_posix(): path.read_bytes()
        for path in root.rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }


def load_recording(api: MessagesApi) -> None:
    for role in ("developer", "critic", "reviewer"):
        for turn in _RECORDING[role]:
            calls = (call(item["name"], **item["input"]) for item in turn["calls"])
            api.script(f"You are the {role}").then(together(*calls))


class SampleOnly:
    """No sandbox at all. Only for the recorded demo, where every byte that runs is our own."""

    unavailable = None

    def run(self, job: Job) -> Outcome:
        path = os.pathsep.join([str(Path(sys.executable).parent), os.defpath])
        env = {"PATH": path, "PYTHONDONTWRITEBYTECODE": "1"}
        return capture(["/bin/sh", "-c", job.command], job, env)
