"""The demo's material: for each scenario a project, an issue, and the model's replies."""

import json
import os
import re
import sys
from dataclasses import dataclass, field
from pathlib import Path

from bot.agents.bench import Model
from bot.core.caps import Caps
from bot.core.values import Json, Request
from bot.model.messages import Prompt, Reply
from bot.simulator.model import MessagesApi
from bot.simulator.model.replies import call, together
from bot.workspace.sandbox import COVERAGE_NAME, REPORT_NAME, WORK, Job
from bot.workspace.supervision import Outcome, supervise

_ROLE = re.compile(
    r"^You are (?:the analyst, sizing|the \w+, answering|the \w[\w ]*\.|QA\.)", re.MULTILINE
)
_TASK = re.compile(r"^This is task T\d+ alone", re.MULTILINE)


@dataclass(frozen=True)
class Scenario:
    name: str

    @property
    def _folder(self) -> Path:
        return Path(__file__).parent / "scenarios" / self.name

    @property
    def issue(self) -> Request:
        return Request.from_text((self._folder / "issue.md").read_text(encoding="utf-8"))

    @property
    def comments(self) -> list[str]:
        """What the maintainer says on the issue, in turn. With none, they label it instead."""
        file = self._folder / "comments.md"
        return file.read_text(encoding="utf-8").split("\n\n---\n\n") if file.exists() else []

    @property
    def files(self) -> dict[str, str | bytes]:
        root = self._folder / "project"
        return {
            path.relative_to(root).as_posix(): path.read_bytes()
            for path in root.rglob("*")
            if path.is_file() and "__pycache__" not in path.parts
        }

    def load_replies(self, api: MessagesApi) -> None:
        turns = json.loads((self._folder / "replies.json").read_bytes())
        # Of the scripts that match, the newest answers, so the narrowest must come last.
        for turn in sorted(turns, key=lambda turn: len(turn["cues"])):
            calls = (call(item["name"], **item["input"]) for item in turn["calls"])
            api.script(*turn["cues"]).then(together(*calls))


@dataclass(frozen=True)
class Recorder:
    """A model whose replies are kept in the form of a scenario's `replies.json`."""

    model: Model
    turns: list[Json] = field(default_factory=list)

    def input_ceiling(self, prompt: Prompt) -> int:
        return self.model.input_ceiling(prompt)

    def reply(self, prompt: Prompt) -> Reply:
        reply, brief = self.model.reply(prompt), prompt.messages[0]["content"][-1]["text"]
        if calls := [{"name": item["name"], "input": item["input"]} for item in reply.calls]:
            self.turns.append({"cues": _ROLE.findall(brief) + _TASK.findall(brief), "calls": calls})
        return reply


class SampleOnly:
    """No sandbox at all. Only for the recorded demo, where every byte that runs is our own."""

    unavailable = None

    def run(self, job: Job) -> Outcome:
        reports = job.reports or job.files.parent
        env = {
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.defpath]),
            "PYTHONDONTWRITEBYTECODE": "1",
            "GATECREW_JUNIT": str(reports / REPORT_NAME),
            "GATECREW_COVERAGE": str(reports / COVERAGE_NAME),
        }
        command = job.command.replace(f"cd {WORK}", "cd .")
        return supervise(["/bin/sh", "-c", command], job.files, env, job.seconds, Caps())
