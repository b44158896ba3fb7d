"""A stateful, strict GitHub on loopback. It shares no code with the product that it witnesses."""

from bot.simulator.github.hub import GitHub
from bot.simulator.github.limits import Limits
from bot.simulator.github.person import Person
from bot.simulator.github.records import (
    CheckRun,
    Comment,
    Issue,
    Job,
    Label,
    MergeGroup,
    Pull,
    Reply,
    Review,
    Thread,
)
from bot.simulator.github.repository import Repository

__all__ = [
    "CheckRun",
    "Comment",
    "GitHub",
    "Issue",
    "Job",
    "Label",
    "Limits",
    "MergeGroup",
    "Person",
    "Pull",
    "Reply",
    "Repository",
    "Review",
    "Thread",
]
