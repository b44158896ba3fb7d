"""The base of every value that is stored or passed between steps."""

from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, ValidationError

Json = dict[str, Any]
Judge = Literal["critic", "reviewer", "qa"]
Validator = Literal["tests", "static", "plan", "score", "ci", "person", Judge]
RoleName = Literal["analyst", "architect", "developer", "verifier", Judge]
# These have no model setting of their own: they run on the analyst's.
Adviser = Literal[
    "supervisor", "researcher", "writer", "generalist", "legal", "financial", "technical"
]
Speaker = Literal[RoleName, Adviser]

MAX_AGENTS_AT_ONCE = 4


class Value(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    def but(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)


class Span(Value):
    """A change, from its merge base to its head."""

    base: str
    head: str


class Request(Value):
    """What was asked for: an issue, a pull request's description or a command line."""

    title: str
    body: str = ""

    @classmethod
    def from_text(cls, text: str) -> Self:
        title, _, body = text.strip().partition("\n")
        return cls(title=title, body=body.strip())


def explain(error: ValidationError) -> str:
    """Name each bad field and its fault. The values are left out, as one may be a secret."""
    faults = []
    for fault in error.errors():
        place = ".".join(map(str, fault["loc"]))
        reason = fault["msg"].removeprefix("Value error, ")
        faults.append(f"{place}: {reason}" if place else reason)
    return "; ".join(faults)


def model_of(speaker: Speaker, models: Mapping[RoleName, str]) -> str:
    return next((models[role] for role in models if role == speaker), models["analyst"])
