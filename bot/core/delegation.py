"""What an agent is given, and what comes back."""

from bot.core.budget import Account
from bot.core.commands import Commands
from bot.core.config import Effort
from bot.core.evidence import Evidence
from bot.core.findings import Finding
from bot.core.values import Json, Request, RoleName, Span, Value


class Inputs(Value):
    request: Request
    span: Span
    trusted: str  # the default branch's commit: the only source of commands and dependencies
    since: str | None = None  # the commit that this role judged last, if it need not start over
    findings: tuple[Finding, ...] = ()
    evidence: Evidence | None = None
    commands: Commands = Commands()


class Limits(Value):
    turns: int
    tokens_per_turn: int
    account: Account
    protected_paths: tuple[str, ...] = ()


class Delegation(Value):
    role: RoleName
    model: str
    effort: Effort

    objective: str
    inputs: Inputs
    output: str
    tools: tuple[str, ...]
    limits: Limits


class Edits(Value):
    """Changes to a commit's files, as binary patches from which any worker rebuilds the tree."""

    parent: str
    tree: str | None = None
    patches: tuple[str, ...] = ()  # base64


class Report(Value):
    """A valid submission, or the reason that there is none."""

    submission: Json | None = None
    edits: Edits | None = None
    failure: str | None = None
