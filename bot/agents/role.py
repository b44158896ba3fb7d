"""A role is data: a prompt, tools, an output and limits. One loop runs them all."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from bot.agents.bench import Desk
from bot.agents.tools.base import Tool
from bot.agents.tools.reading import Blame, History, ListFiles, ReadFile, Search, ShowDiff
from bot.agents.tools.writing import DeleteFile, EditFile, WriteFile
from bot.core.budget import Account
from bot.core.config import Effort
from bot.core.delegation import SUBMIT, Delegation, Inputs, Limits, Note
from bot.core.findings import Finding
from bot.core.inquiry import Inquiry
from bot.core.submissions import Work
from bot.core.values import Speaker, Value

READING = (ReadFile, Search, ListFiles, ShowDiff, History, Blame)
WRITING = (EditFile, WriteFile, DeleteFile)


@dataclass(frozen=True)
class Role:
    name: Speaker
    brief: str  # a file in prompts/, as is `system`
    system: str
    objective: str
    tools: tuple[type[Tool], ...]
    output: type[Value]
    objections: Callable[[Any, Desk], list[str]]
    turns: int = 30
    tokens_per_turn: int = 24_000
    effort: Effort = "high"
    with_sandbox: tuple[type[Tool], ...] = ()  # further tools, where commands can be run
    ending: str = SUBMIT  # the tool that takes `output`
    other_endings: Mapping[str, type[Value]] = field(default_factory=dict)

    @property
    def endings(self) -> dict[str, type[Value]]:
        """The tools that end the role's work. `objections` is asked about each of them."""
        return {self.ending: self.output, **self.other_endings}

    def consult(
        self, inquiry: Inquiry, *notes: Note, findings: tuple[Finding, ...] = ()
    ) -> Delegation:
        inputs = inquiry.inputs(*notes).but(findings=findings)
        return self.delegate(inputs, inquiry.model(self.name), inquiry.account)

    def delegate(
        self, inputs: Inputs, model: str, account: Account, *, can_run: bool = False, **limits: Any
    ) -> Delegation:
        is_fix = inputs.findings and issubclass(self.output, Work)
        tools = (*self.tools, *(self.with_sandbox if can_run else ()))
        return Delegation(
            role=self.name,
            brief=self.brief,
            model=model,
            effort=self.effort,
            objective="Settle these findings." if is_fix else self.objective,
            inputs=inputs,
            output=self.output.__name__,
            tools=tuple(tool.name for tool in tools),
            limits=Limits(
                turns=self.turns, tokens_per_turn=self.tokens_per_turn, account=account, **limits
            ),
        )
