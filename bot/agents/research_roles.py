"""The supervisor, those to whom it delegates, and the critic of their report."""

from dataclasses import replace
from typing import ClassVar

from bot.agents.bench import Desk
from bot.agents.citing import miscited
from bot.agents.role import READING, Role
from bot.agents.tools.base import Tool
from bot.core.research_forms import Assignment, Closing, Contribution, Critique


def _to_contribution(work: Contribution, desk: Desk) -> list[str]:
    return miscited(desk, work.text, work.summary)


def _to_critique(critique: Critique, desk: Desk) -> list[str]:
    words = (text for flaw in critique.findings for text in (flaw.title, flaw.body, flaw.remedy))
    return critique.contradictions(desk.inputs.findings) + miscited(desk, *words)


RESEARCHER = Role(
    name="researcher",
    brief="research_researcher.md",
    system="researching.md",
    objective="Find the facts that bear on the topic.",
    tools=READING,
    output=Contribution,
    objections=_to_contribution,
    turns=20,
    tokens_per_turn=16_000,
)
ANALYST = replace(
    RESEARCHER,
    name="analyst",
    brief="research_analyst.md",
    objective="Work out the patterns, options and risks.",
    turns=12,
)
WRITER = replace(
    RESEARCHER,
    name="writer",
    brief="research_writer.md",
    objective="Write the report.",
    turns=10,
)
CRITIC = replace(
    RESEARCHER,
    name="critic",
    brief="research_critic.md",
    system="judging_research.md",
    objective="Decide whether a reader can rely on this report.",
    output=Critique,
    objections=_to_critique,
)


class Delegate(Assignment, Tool):
    """Answered by a `Team`, and never inside a step, since it starts an agent."""

    to: ClassVar[Role]


class ToResearcher(Delegate):
    """Have the researcher find facts: in the files, in their history or from general knowledge."""

    name = "delegate_to_researcher"
    to = RESEARCHER


class ToAnalyst(Delegate):
    """Have the analyst work out what the facts mean: patterns, options and risks."""

    name = "delegate_to_analyst"
    to = ANALYST


class ToWriter(Delegate):
    """Have the writer make the report from the work so far. It replaces any earlier report."""

    name = "delegate_to_writer"
    to = WRITER


DELEGATES = {tool.name: tool for tool in (ToResearcher, ToAnalyst, ToWriter)}
SUPERVISOR = Role(
    name="supervisor",
    brief="research_supervisor.md",
    system="supervising.md",
    objective="Get a report that answers what was asked, with as few delegations as that takes.",
    tools=tuple(DELEGATES.values()),
    ending="finish",
    output=Closing,
    objections=lambda closing, desk: miscited(desk, closing.summary),
    turns=10,
    tokens_per_turn=12_000,
    effort="medium",
)
RESEARCH_ROLES = (SUPERVISOR, RESEARCHER, ANALYST, WRITER, CRITIC)
