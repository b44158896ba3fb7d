"""A run as the outside world has it: where its change stands, and what people have been shown."""

from bot.core.events import Proposal
from bot.core.values import Request, Span, Value


class Position(Value):
    """Where the change stands, as its repository last told us."""

    span: Span
    branch: str
    base_branch: str
    trusted: str  # the default branch's commit: the source of the config, commands and dependencies
    base_tip: str  # the base branch's: the source of house rules, and of what may be skipped
    advisory: bool = False
    open: bool = True
    draft: bool = False
    labels: frozenset[str] = frozenset()
    description: Request | None = None
    unpushable: str | None = None  # why Gatecrew may not push to the branch
    conflicts: tuple[str, ...] = ()  # with the base branch, on Gatecrew's own pull request
    called_off: str | None = None  # why the issue no longer asks for the feature
    issue_edited: bool = False

    @property
    def proposal(self) -> Proposal:
        return Proposal(head=self.span.head, base_branch=self.base_branch)


class Shown(Value):
    """What was last published, so that only what differs is written again."""

    heads: frozenset[str] = frozenset()  # commits that may have a check of this run's
    check: str = ""
    status: str = ""
    status_comment: int | None = None
    score: str = ""
    notice: str = ""
    labelled: bool | None = False
    resolved: frozenset[str] = frozenset()
    responded: frozenset[str] = frozenset()

    def in_doubt(self, head: str | None) -> "Shown":
        """What to assume if publishing breaks off half way."""
        heads = self.heads | {head} if head else self.heads
        return self.but(heads=heads, check="", status="", labelled=None)
