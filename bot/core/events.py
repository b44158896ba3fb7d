"""What happened on GitHub, reduced to what Gatecrew acts on."""

import re
from datetime import datetime
from typing import Annotated, Literal, NamedTuple, cast, get_args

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
InquiryVerb = Literal["ask", "research"]
Verb = Literal[RunVerb, InquiryVerb, "status", "help"]
_COMMAND = re.compile(
    r"(?:\s*\n)? {0,3}(?:/gatecrew|@(?P<name>[\w-]+)(?:\[bot\])?)[:,]?(?!\S)"
    rf"(?:[ \t]+(?P<verb>{'|'.join(get_args(Verb))})[.!?:,]?(?!\S))?",
    re.I | re.A,
)


class Origin(Value):
    """A repository, and the installation through which it is reached."""

    installation: int
    id: int
    name: str
    clone_url: str
    default_branch: str

    @property
    def web_url(self) -> str:
        return self.clone_url.removesuffix(".git")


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


class IssueWithdrawn(Happening):
    """A feature's issue was closed, or lost its label. The turn that follows sees which."""

    kind: Literal["issue_withdrawn"] = "issue_withdrawn"


class Replied(Happening):
    """A comment with no command, on an issue that has the feature label."""

    kind: Literal["replied"] = "replied"
    text: str
    comment: int = 0


class FollowedUp(Happening):
    """A comment with no command, which may carry on from the answer to a question."""

    kind: Literal["followed_up"] = "followed_up"
    text: str
    comment: int
    thread: int | None = None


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
    in_review: bool = False  # `comment` is then a review, whose body this was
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


class Mentioned(Happening):
    """A comment that opens with an @name. Only GitHub can say whether that is the App's."""

    kind: Literal["mentioned"] = "mentioned"
    name: str
    command: Commanded
    otherwise: Replied | Remarked | FollowedUp | None

    def meaning(self, own_login: str) -> "Event | None":
        is_follow_up = isinstance(self.otherwise, FollowedUp) and self.command.verb == "help"
        is_ours = f"{self.name}[bot]" == own_login.lower()
        return (
            self.otherwise if not is_ours or (is_follow_up and self.command.text) else self.command
        )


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
    | IssueWithdrawn
    | Replied
    | FollowedUp
    | Mentioned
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


class Command(NamedTuple):
    verb: Verb
    text: str
    name: str | None  # whom it mentions, if it does not open with the slash


def command_in(comment: str) -> Command | None:
    """A command opens its comment, so one in a quotation or a code block is not obeyed."""
    # Pasting and completing a name leave no-break spaces.
    if not (match := _COMMAND.match(comment.replace("\xa0", " "))):
        return None
    verb = cast(Verb, (match["verb"] or "help").lower())
    return Command(verb, comment[match.end() :].strip(), match["name"] and match["name"].lower())
