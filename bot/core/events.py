"""What happened on GitHub, reduced to what Gatecrew acts on."""

import re
from datetime import datetime
from typing import Annotated, Literal, cast, get_args

from pydantic import Field, TypeAdapter

from bot.core.values import Request, Value

FEATURE_LABEL = "gatecrew"
FIX_LABEL = "gatecrew:fix"
SKIP_LABEL = "gatecrew:skip"
QUICK_LABEL = "gatecrew:quick"
FULL_LABEL = "gatecrew:full"
PLAN_LABEL = "gatecrew:plan"
STEERING_LABELS = frozenset({QUICK_LABEL, FULL_LABEL, PLAN_LABEL})
NEEDS_HUMAN_LABEL = "gatecrew:needs-human"

RunVerb = Literal["review", "fix", "approve", "dismiss", "override", "retry", "cancel"]
Verb = Literal[RunVerb, "status", "ask", "research", "help"]
_COMMAND = re.compile(
    rf"(?:\s*\n)? {{0,3}}/gatecrew[ \t]+({'|'.join(get_args(Verb))})[.!:,]?(?!\S)", re.I | re.A
)


class Origin(Value):
    """A repository, and the installation through which it is reached."""

    installation: int
    id: int
    name: str
    clone_url: str
    default_branch: str


class Proposal(Value):
    """What a pull request asks for at one moment: this commit, merged into that branch."""

    head: str
    base_branch: str


class Happening(Value):
    origin: Origin
    number: int
    on_pull: bool
    sender: str


class FeatureLabelled(Happening):
    kind: Literal["feature_labelled"] = "feature_labelled"
    request: Request
    labels: frozenset[str] = frozenset()  # the steering labels that the issue had then


class Steered(Happening):
    kind: Literal["steered"] = "steered"
    label: str
    added: bool


class IssueEdited(Happening):
    kind: Literal["issue_edited"] = "issue_edited"


class Replied(Happening):
    """A comment with no command, on an issue that has the feature label."""

    kind: Literal["replied"] = "replied"
    text: str


class FixLabelled(Happening):
    kind: Literal["fix_labelled"] = "fix_labelled"
    proposal: Proposal
    at: datetime


class PullChanged(Happening):
    kind: Literal["pull_changed"] = "pull_changed"
    action: str
    proposal: Proposal
    at: datetime
    from_fork: bool
    owners: frozenset[str] = frozenset()  # its author and, for a fork, whose fork it is


class Commanded(Happening):
    kind: Literal["commanded"] = "commanded"
    verb: Verb
    text: str  # what follows the verb
    comment: int
    thread: int | None = None  # the first comment of its review thread, if it is in one
    finding: str | None = None  # whose thread that is, once it has been looked up
    at: datetime


class Remarked(Happening):
    """A review's comment with no command, or the body of a review that requests changes."""

    kind: Literal["remarked"] = "remarked"
    text: str
    comment: int
    thread: int | None = None
    finding: str | None = None
    path: str | None = None
    line: int | None = None
    commit: str  # where that path and line hold


class SkipLabelled(Happening):
    kind: Literal["skip_labelled"] = "skip_labelled"
    proposal: Proposal
    at: datetime


class ChecksChanged(Happening):
    """A check or a status of the repository's own has ended, on a feature's pull request."""

    kind: Literal["checks_changed"] = "checks_changed"
    head: str


class Rerun(Happening):
    """The Re-run button was pressed on this pull request's head."""

    kind: Literal["rerun"] = "rerun"
    head: str
    at: datetime


class BaseMoved(Happening):
    """A push to another branch has changed what this pull request brings in, or the mode."""

    kind: Literal["base_moved"] = "base_moved"


Event = Annotated[
    FeatureLabelled
    | Steered
    | IssueEdited
    | Replied
    | FixLabelled
    | PullChanged
    | Commanded
    | Remarked
    | SkipLabelled
    | ChecksChanged
    | Rerun
    | BaseMoved,
    Field(discriminator="kind"),
]
EVENT: TypeAdapter[Event] = TypeAdapter(Event)


def command_in(comment: str) -> tuple[Verb, str] | None:
    """A command opens its comment, so one in a quotation or a code block is not obeyed."""
    match = _COMMAND.match(comment)
    return (cast(Verb, match[1].lower()), comment[match.end() :].strip()) if match else None
