"""What happened on GitHub, reduced to what Gatecrew acts on."""

import re
from typing import Annotated, Literal, cast

from pydantic import Field, TypeAdapter

from bot.core.values import Request, Value

FEATURE_LABEL = "gatecrew"
FIX_LABEL = "gatecrew:fix"
NEEDS_HUMAN_LABEL = "gatecrew:needs-human"

Verb = Literal["fix", "review", "retry"]
_COMMAND = re.compile(r"(?:\s*\n)? {0,3}/gatecrew[ \t]+(fix|review|retry)[.!]?(?!\S)", re.I | re.A)


class Origin(Value):
    """A repository, and the installation through which it is reached."""

    installation: int
    id: int
    name: str
    clone_url: str
    default_branch: str


class Happening(Value):
    origin: Origin
    number: int
    on_pull: bool
    sender: str


class FeatureLabelled(Happening):
    kind: Literal["feature_labelled"] = "feature_labelled"
    request: Request


class FixLabelled(Happening):
    kind: Literal["fix_labelled"] = "fix_labelled"


class PullChanged(Happening):
    kind: Literal["pull_changed"] = "pull_changed"
    action: str
    author: str


class Commanded(Happening):
    kind: Literal["commanded"] = "commanded"
    verb: Verb
    comment: int


Event = Annotated[
    FeatureLabelled | FixLabelled | PullChanged | Commanded, Field(discriminator="kind")
]
EVENT: TypeAdapter[Event] = TypeAdapter(Event)


def command_in(comment: str) -> Verb | None:
    """A command opens its comment, so one in a quotation or a code block is not obeyed."""
    match = _COMMAND.match(comment)
    return cast(Verb, match[1].lower()) if match else None
