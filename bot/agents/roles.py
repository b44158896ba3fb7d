"""Every role that the loop can run."""

from dataclasses import replace

from bot.agents import acceptance
from bot.agents.research_roles import RESEARCH_ROLES
from bot.agents.role import READING, WRITING, Role
from bot.agents.specialists import SPECIALISTS
from bot.agents.tools.reading import ListFiles, ListTests, ReadFile, Search
from bot.agents.tools.writing import EditFile, RunCommand, WriteFile
from bot.core.sizing import Sizing
from bot.core.subjects import DESIGN, NOTES, SPEC, TASKS, is_code, producer_of
from bot.core.submissions import Assessment, Implementation, Validation, Verification, Work
from bot.core.values import Judge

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
_DISPUTED = replace(_REBUTTING, brief="dispute.md", objections=acceptance.to_dispute)
ROLES = {
    role.brief: role
    for role in (
        *(SIZER, *_WRITERS.values(), _DEVELOPER, MERGER),
        *(*_JUDGES.values(), _CRITIC_OF_DOCUMENTS, VERIFIER, _REBUTTING, _DISPUTED),
        *RESEARCH_ROLES,
        *SPECIALISTS,
    )
}
TOOLS = {tool.name: tool for role in ROLES.values() for tool in (*role.tools, *role.with_sandbox)}


def producer(subject: str) -> Role:
    return _WRITERS.get(subject, _DEVELOPER)


def judge(name: Judge, subject: str) -> Role:
    return _JUDGES[name] if is_code(subject) else _CRITIC_OF_DOCUMENTS


def rebutting(name: Judge) -> Role:
    return replace(_REBUTTING, name=name)


def disputed_with(name: Judge) -> Role:
    return replace(_DISPUTED, name=name)
