"""What GitHub remembers. Tests read these objects directly, and they are always current."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import count
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from bot.simulator.github.repository import Repository

Side = Literal["LEFT", "RIGHT"]
MergeMethod = Literal["merge", "squash", "rebase"]
ReviewEvent = Literal["APPROVE", "REQUEST_CHANGES", "COMMENT"]
StatusState = Literal["error", "failure", "pending", "success"]
Annotation = tuple[str, int, str]
"""A path, a line and a message."""

# Real ids have outgrown 32 bits.
_ids = count(3_000_000_001)


def now() -> datetime:
    return datetime.now(UTC)


@dataclass(kw_only=True, eq=False)
class Record:
    id: int = field(default_factory=lambda: next(_ids), repr=False)
    created_at: datetime = field(default_factory=now, repr=False)

    @property
    def node_id(self) -> str:
        return f"{type(self).__name__}_{self.id}"


@dataclass(kw_only=True, eq=False)
class Reaction(Record):
    author: str
    content: str


@dataclass(kw_only=True, eq=False)
class Post(Record):
    author: str
    body: str
    reacted: list[Reaction] = field(default_factory=list, repr=False)

    @property
    def reactions(self) -> list[str]:
        return [reaction.content for reaction in self.reacted]


@dataclass(kw_only=True, eq=False)
class Comment(Post):
    issue: Issue = field(repr=False)


@dataclass(kw_only=True, eq=False)
class Issue(Post):
    repository: Repository = field(repr=False)
    number: int
    title: str
    state: Literal["open", "closed"] = "open"
    labels: list[str] = field(default_factory=list)
    comments: list[Comment] = field(default_factory=list, repr=False)
    updated_at: datetime = field(default_factory=now, repr=False)


@dataclass(frozen=True)
class ReviewComment:
    path: str
    line: int
    body: str
    side: Side = "RIGHT"
    start_line: int | None = None
    start_side: Side | None = None


@dataclass(kw_only=True, eq=False)
class Review(Record):
    author: str
    body: str
    commit_id: str
    event: ReviewEvent | None
    """None while the review is pending."""
    comments: list[ReviewComment]


@dataclass(kw_only=True, eq=False)
class Thread(Post):
    """A comment on a line, and all that followed it."""

    pull: Pull = field(repr=False)
    review: Review = field(repr=False)
    path: str
    line: int
    side: Side = "RIGHT"
    resolved: bool = False
    replies: list[Reply] = field(default_factory=list)

    @property
    def thread(self) -> Thread:
        return self


@dataclass(kw_only=True, eq=False)
class Reply(Post):
    thread: Thread = field(repr=False)
    review: Review = field(repr=False)


@dataclass(kw_only=True, eq=False)
class CheckRun(Record):
    name: str
    head_sha: str
    status: str = "queued"
    conclusion: str | None = None
    title: str | None = None
    summary: str | None = None
    text: str | None = field(default=None, repr=False)
    external_id: str = ""
    details_url: str | None = None
    completed_at: datetime | None = field(default=None, repr=False)


@dataclass(kw_only=True, eq=False)
class WorkflowRun(Record):
    """It is its own check suite, and has the same id."""

    name: str
    head_sha: str
    jobs: list[Job] = field(default_factory=list, repr=False)
    has_more: bool = False
    """Jobs are still to come, which have no check run until those that they need have ended."""

    @property
    def status(self) -> str:
        latest = {job.name: job.conclusion for job in self.jobs}
        return "completed" if all(latest.values()) and not self.has_more else "in_progress"


@dataclass(kw_only=True, eq=False)
class Job(CheckRun):
    run: WorkflowRun = field(repr=False)
    annotations: list[Annotation] = field(default_factory=list, repr=False)
    log: str | None = field(default=None, repr=False)
    """None until the job ends, and once the log has expired."""


@dataclass(kw_only=True, eq=False)
class Status(Record):
    sha: str
    context: str
    state: StatusState
    description: str


@dataclass(kw_only=True, eq=False)
class Pull(Issue):
    head_repository: Repository = field(repr=False)
    branch: str
    base: str
    draft: bool
    merged_at: datetime | None = None
    head: str = ""
    base_sha: str = ""
    """Where the base was when the pull request last moved; it does not follow the branch."""
    reviews: list[Review] = field(default_factory=list, repr=False)
    """Without the empty ones that GitHub wraps around a lone comment or a reply."""
    threads: list[Thread] = field(default_factory=list, repr=False)

    @property
    def line_comments(self) -> list[Thread | Reply]:
        posts: list[Thread | Reply] = [*self.threads]
        posts += [reply for thread in self.threads for reply in thread.replies]
        return sorted(posts, key=lambda post: post.id)

    @property
    def head_label(self) -> str:
        return f"{self.head_repository.owner}:{self.branch}"

    @property
    def check(self) -> CheckRun | None:
        return next(reversed(self.repository.checks(self.head)), None)

    def contains(self, sha: str) -> bool:
        commits = self.repository.commits(f"{self.base_sha}..{self.head}")
        return any(commit.sha == sha for commit in commits)

    def catch_up(self) -> None:
        """Move to the tip of the branch, and keep that commit as refs/pull/N/head."""
        self.head = self.head_repository.tip(self.branch)
        self.base_sha = self.repository.tip(self.base)
        self.repository.git.fetch(
            self.head_repository.path, self.head, f"refs/pull/{self.number}/head"
        )


@dataclass(kw_only=True, eq=False)
class MergeGroup:
    """One pull request in a merge queue, upon all that are ahead of it."""

    pull: Pull = field(repr=False)
    method: MergeMethod
    parent: str
    head: str

    @property
    def branch(self) -> str:
        return f"gh-readonly-queue/{self.pull.base}/pr-{self.pull.number}-{self.parent}"

    @property
    def check(self) -> CheckRun | None:
        return next(reversed(self.pull.repository.checks(self.head)), None)


@dataclass(frozen=True)
class Label:
    """By default, what GitHub makes of a name that is put on an issue before it exists."""

    color: str = "ededed"
    description: str = ""
