"""Everything that happened, as values that later events do not change."""

from dataclasses import dataclass

from bot.simulator.github.records import ReviewComment, ReviewEvent


@dataclass(frozen=True)
class Entry:
    actor: str


@dataclass(frozen=True)
class Pushed(Entry):
    ref: str
    before: str | None
    """None when the push created the ref."""
    after: str | None
    """None when the push deleted the ref."""
    fast_forward: bool
    """True when nothing was dropped, so also for a new ref."""
    subjects: tuple[str, ...]
    """Of the commits that the repository had on no branch before, oldest first."""

    @property
    def branch(self) -> str:
        return self.ref.removeprefix("refs/heads/")


@dataclass(frozen=True)
class CheckReported(Entry):
    name: str
    head_sha: str
    status: str
    conclusion: str | None
    title: str | None


@dataclass(frozen=True)
class CiReported(Entry):
    name: str
    head_sha: str
    state: str


@dataclass(frozen=True)
class IssueEntry(Entry):
    """Something that happened on an issue or a pull request."""

    number: int


@dataclass(frozen=True)
class IssueOpened(IssueEntry):
    title: str
    body: str


@dataclass(frozen=True)
class PullOpened(IssueEntry):
    title: str
    branch: str
    base: str
    draft: bool


@dataclass(frozen=True)
class Edited(IssueEntry):
    fields: tuple[str, ...]


@dataclass(frozen=True)
class Closed(IssueEntry):
    pass


@dataclass(frozen=True)
class Reopened(IssueEntry):
    pass


@dataclass(frozen=True)
class MarkedReady(IssueEntry):
    pass


@dataclass(frozen=True)
class Labelled(IssueEntry):
    label: str


@dataclass(frozen=True)
class Unlabelled(IssueEntry):
    label: str


@dataclass(frozen=True)
class Reacted(IssueEntry):
    content: str


@dataclass(frozen=True)
class Commented(IssueEntry):
    body: str


@dataclass(frozen=True)
class CommentEdited(IssueEntry):
    body: str


@dataclass(frozen=True)
class Reviewed(IssueEntry):
    event: ReviewEvent
    commit_id: str
    body: str
    comments: tuple[ReviewComment, ...]


@dataclass(frozen=True)
class CommentedOnLine(IssueEntry):
    path: str
    line: int
    body: str


@dataclass(frozen=True)
class Replied(IssueEntry):
    path: str
    line: int
    body: str


@dataclass(frozen=True)
class ThreadResolved(IssueEntry):
    path: str
    line: int
    body: str
