"""Roles are data: a prompt, tools, an output and limits. One loop runs them all."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from bot.agents import acceptance
from bot.agents.bench import Desk
from bot.agents.tools.base import Tool
from bot.agents.tools.reading import (
    Blame,
    History,
    ListFiles,
    ListTests,
    ReadFile,
    Search,
    ShowDiff,
)
from bot.agents.tools.writing import DeleteFile, EditFile, RunCommand, WriteFile
from bot.core.budget import Account
from bot.core.config import Effort
from bot.core.delegation import Delegation, Inputs, Limits
from bot.core.sizing import Sizing
from bot.core.subjects import DESIGN, NOTES, SPEC, TASKS, is_code, producer_of
from bot.core.submissions import Assessment, Implementation, Validation, Verification, Work
from bot.core.values import Judge, RoleName, Value

READING = (ReadFile, Search, ListFiles, ShowDiff, History, Blame)
WRITING = (EditFile, WriteFile, DeleteFile)
TOOLS: dict[str, type[Tool]] = {
    tool.name: tool for tool in (*READING, *WRITING, RunCommand, ListTests)
}


@dataclass(frozen=True)
class Role:
    name: RoleName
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


SIZER = Role(
    name="analyst",
    brief="sizing.md",
    system="planning.md",
    objective="Decide how much process this issue needs.",
    tools=(ReadFile, Search, ListFiles),
    output=Sizing,
    objections=acceptance.to_sizing,
    turns=12,
    tokens_per_turn=12_000,
    effort="medium",
)
_WRITERS = {
    subject: Role(
        name=producer_of(subject),
        brief=f"{subject}.md",
        system="planning.md",
        objective=objective,
        tools=(*READING, *WRITING),
        output=Work,
        objections=acceptance.to_document,
    )
    for subject, objective in {
        SPEC: "Write the spec of this feature.",
        DESIGN: "Write the design that meets the spec.",
        TASKS: "Break the design into tasks.",
        NOTES: "Bring the project's notes up to date with this feature.",
    }.items()
}
_DEVELOPER = Role(
    name="developer",
    brief="developer.md",
    system="developing.md",
    objective="Implement the task, with tests.",
    tools=(*READING, *WRITING),
    with_sandbox=(RunCommand,),
    output=Implementation,
    objections=acceptance.to_work,
    turns=80,
    tokens_per_turn=48_000,
)
MERGER = replace(
    _DEVELOPER,
    brief="merge.md",
    objective="Resolve the conflicts with the base branch.",
    output=Work,
    objections=acceptance.to_merge,
)
_CRITIC = Role(
    name="critic",
    brief="critic.md",
    system="judging.md",
    objective="Decide whether this change does what was asked.",
    tools=READING,
    output=Assessment,
    objections=acceptance.to_assessment,
)
_JUDGES: dict[Judge, Role] = {
    "critic": _CRITIC,
    # The two differ only after the diff, so they share its cache entry.
    "reviewer": replace(
        _CRITIC,
        name="reviewer",
        brief="reviewer.md",
        objective="Decide whether this change is well made.",
    ),
    "qa": replace(
        _CRITIC,
        name="qa",
        brief="qa.md",
        system="validating.md",
        objective="Show which test that ran proves each requirement.",
        tools=(*READING, ListTests),
        output=Validation,
        objections=acceptance.to_validation,
    ),
}
_CRITIC_OF_DOCUMENTS = replace(
    _CRITIC,
    brief="document_critic.md",
    system="judging_documents.md",
    objective="Decide whether others can rely on this document.",
)
VERIFIER = Role(
    name="verifier",
    brief="verifier.md",
    system="verifying.md",
    objective="Refute this finding if you can, and reproduce it if you cannot.",
    tools=READING,
    with_sandbox=(WriteFile, EditFile, RunCommand),
    output=Verification,
    objections=acceptance.to_verification,
    turns=20,
    tokens_per_turn=16_000,
)
_REBUTTING = replace(
    _CRITIC,
    brief="rebuttal.md",
    objective="Withdraw or hold each of these findings.",
    objections=acceptance.to_rebuttal,
    turns=12,
    tokens_per_turn=16_000,
)
_DISPUTED = replace(_REBUTTING, brief="dispute.md")
ROLES = {
    role.brief: role
    for role in (
        *(SIZER, *_WRITERS.values(), _DEVELOPER, MERGER),
        *(*_JUDGES.values(), _CRITIC_OF_DOCUMENTS, VERIFIER, _REBUTTING, _DISPUTED),
    )
}


def producer(subject: str) -> Role:
    return _WRITERS.get(subject, _DEVELOPER)


def judge(name: Judge, subject: str) -> Role:
    return _JUDGES[name] if is_code(subject) else _CRITIC_OF_DOCUMENTS


def rebutting(name: Judge) -> Role:
    return replace(_REBUTTING, name=name)


def disputed_with(name: Judge) -> Role:
    return replace(_DISPUTED, name=name)
