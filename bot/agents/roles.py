"""Roles are data: a prompt, tools, an output and limits. One loop runs them all."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from bot.agents import acceptance
from bot.agents.bench import Desk
from bot.agents.tools.base import Tool
from bot.agents.tools.reading import Blame, History, ListFiles, ReadFile, Search, ShowDiff
from bot.agents.tools.writing import DeleteFile, EditFile, RunCommand, WriteFile
from bot.core.budget import Account
from bot.core.config import CONFIG_PATH, Effort
from bot.core.delegation import Delegation, Inputs, Limits
from bot.core.submissions import Assessment, Work
from bot.core.values import RoleName, Value

READING = (ReadFile, Search, ListFiles, ShowDiff, History, Blame)
WRITING = (EditFile, WriteFile, DeleteFile, RunCommand)
TOOLS: dict[str, type[Tool]] = {tool.name: tool for tool in (*READING, *WRITING)}


@dataclass(frozen=True)
class Role:
    name: RoleName
    system: str  # a file in prompts/; the role's own text is in <name>.md
    tools: tuple[type[Tool], ...]
    output: type[Value]
    objections: Callable[[Any, Desk], list[str]]
    turns: int
    tokens_per_turn: int
    effort: Effort = "high"
    reads_diff: bool = False
    protected_paths: tuple[str, ...] = ()

    def delegate(
        self, objective: str, inputs: Inputs, model: str, account: Account, can_run: bool = False
    ) -> Delegation:
        return Delegation(
            role=self.name,
            model=model,
            effort=self.effort,
            objective=objective,
            inputs=inputs,
            output=self.output.__name__,
            tools=tuple(tool.name for tool in self.tools if can_run or tool is not RunCommand),
            limits=Limits(
                turns=self.turns,
                tokens_per_turn=self.tokens_per_turn,
                account=account,
                protected_paths=self.protected_paths,
            ),
        )


def _judge(name: RoleName) -> Role:
    """The critic and the reviewer differ only after the diff, so they share its cache entry."""
    return Role(
        name=name,
        system="judging.md",
        tools=READING,
        output=Assessment,
        objections=acceptance.to_assessment,
        turns=30,
        tokens_per_turn=24_000,
        reads_diff=True,
    )


DEVELOPER = Role(
    name="developer",
    system="developing.md",
    tools=(*READING, *WRITING),
    output=Work,
    objections=acceptance.to_work,
    turns=80,
    tokens_per_turn=48_000,
    protected_paths=(".github/workflows/", CONFIG_PATH),
)
ROLES = {role.name: role for role in (DEVELOPER, _judge("critic"), _judge("reviewer"))}
