"""What an agent is given, and what comes back."""

from pydantic import Field

from bot.core.budget import Account
from bot.core.commands import Commands
from bot.core.config import Effort
from bot.core.evidence import Evidence
from bot.core.findings import Finding
from bot.core.house_rules import HouseRule
from bot.core.leads import Lead
from bot.core.patience import Pause
from bot.core.spec import Requirement
from bot.core.subjects import CHANGE
from bot.core.tasks import Task, is_within
from bot.core.values import Json, Request, Span, Speaker, Value

SUBMIT = "submit"


class Edits(Value):
    """Changes to a commit's files, as binary patches from which any worker rebuilds the tree."""

    parent: str
    tree: str | None = None
    patches: tuple[str, ...] = ()  # base64


class Excerpt(Value):
    """What a judge is handed of a change."""

    overview: str
    diff: str | None  # None in the last pass over a change that was read in parts
    part: int | None = None
    parts: int = 1
    leads: tuple[Lead, ...] = ()
    since: str | None = None  # the commit that this role judged last, if it need not start over
    skipped: tuple[str, ...] = ()  # files that have changed since then, and are not shown
    beneath: str = ""  # what a newer base has changed, of the files that the change relies on
    summaries: tuple[str, ...] = ()  # of its parts, for the last pass


class Note(Value):
    """What an earlier agent passed on."""

    author: str
    text: str


class Inputs(Value):
    request: Request
    span: Span
    trusted: str  # the default branch's commit: the only source of commands and dependencies
    granted: dict[str, str] = Field(default_factory=dict)  # but for these approved manifests
    questions: tuple[str, ...] = ()
    answers: tuple[str, ...] = ()
    research: str = ""  # a report that was made on the issue beforehand
    notes: tuple[Note, ...] = ()

    subject: str = CHANGE
    paths: tuple[str, ...] | None = None  # the subject's share of the span
    documents: dict[str, str] = Field(default_factory=dict)  # the feature's, by name
    edited_by_people: bool = False  # the document that is being judged
    task: Task | None = None
    requirements: tuple[Requirement, ...] = ()
    guides: tuple[str, ...] = ()
    design_system: tuple[str, ...] | None = None  # None if the change has no UI
    rules: tuple[HouseRule, ...] = ()
    language: str = "English"
    linked: tuple[Request, ...] = ()  # the issues that the request names

    excerpt: Excerpt | None = None
    findings: tuple[Finding, ...] = ()
    caught: tuple[Finding, ...] = ()  # by others, and so not to be raised again
    evidence: Evidence | None = None
    commands: Commands = Commands()
    start: Edits | None = None  # a merge to finish
    conflicts: tuple[str, ...] = ()


class Bounds(Value):
    """Files and folders, as limits on a diff."""

    only: tuple[str, ...] | None = None
    forbidden: tuple[str, ...] = ()

    def allow(self, path: str) -> bool:
        inside = self.only is None or is_within(path, self.only)
        return inside and not is_within(path, self.forbidden)


class Limits(Value):
    turns: int
    tokens_per_turn: int
    account: Account
    bounds: Bounds = Bounds()
    protected: tuple[str, ...] = ()  # patterns of files whose change a person must approve


class Delegation(Value):
    role: Speaker
    brief: str  # which of the role's jobs this is
    model: str
    effort: Effort

    objective: str
    inputs: Inputs
    output: str
    tools: tuple[str, ...]
    limits: Limits


class Report(Value):
    """A valid submission, or the reason that there is none."""

    submission: Json | None = None
    ending: str = SUBMIT  # the tool that took it
    edits: Edits | None = None
    consulted: tuple[str, ...] = ()  # the files that it read
    failure: str | None = None
    pause: Pause | None = None  # if it can go on from where it stopped
