"""What Gatecrew takes from GitHub's payloads, and what it hands back."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from bot.core.diff import Side
from bot.core.events import Proposal
from bot.core.values import Json, Request

GHOST = "ghost"  # how GitHub shows an account that is gone


@dataclass(frozen=True)
class Issue:
    open: bool
    labels: frozenset[str]
    description: Request


@dataclass(frozen=True)
class Pull(Issue):
    node_id: str
    draft: bool
    head: str
    branch: str
    base_branch: str
    base: str  # where that branch was when the pull request last moved
    from_fork: bool
    owners: frozenset[str]  # its author and, for a fork, whose fork it is
    updated_at: datetime
    pinned: bool

    def head_among(self, tips: Mapping[str, str]) -> str:
        """Just after a push the API can still give the old head; git cannot."""
        return self.head if self.from_fork or self.pinned else tips.get(self.branch, self.head)


@dataclass(frozen=True)
class LineComment:
    path: str
    side: Side
    lines: tuple[int, int]  # the first and the last
    body: str

    @property
    def fields(self) -> Json:
        first, last = self.lines
        start = {"start_line": first, "start_side": self.side} if first < last else {}
        return {"path": self.path, "side": self.side, "line": last, "body": self.body, **start}


@dataclass(frozen=True)
class Review:
    pages: dict[str, str]  # by marker; each is posted as a review, the first with the comments
    comments: list[LineComment]


@dataclass(frozen=True)
class Opening:
    """A review thread's first comment."""

    place: str
    text: str
    is_ours: bool


def labels_of(issue: Json) -> frozenset[str]:
    return frozenset(label["name"].lower() for label in issue.get("labels", ()))


def proposal_of(pull: Json) -> Proposal:
    return Proposal(head=pull["head"]["sha"], base_branch=pull["base"]["ref"])


def is_from_fork(pull: Json) -> bool:
    """A fork that has been deleted is null."""
    return bool((pull["head"]["repo"] or {}).get("id") != pull["base"]["repo"]["id"])


def owners_of(pull: Json) -> frozenset[str]:
    fork = [(pull["head"]["repo"] or {}).get("owner")] if is_from_fork(pull) else []
    return frozenset(user["login"] if user else GHOST for user in (pull["user"], *fork))


def request_of(issue: Json) -> Request:
    return Request(title=issue["title"], body=issue["body"] or "")
