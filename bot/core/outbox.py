"""Results that are paid for, and wait to be published."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from bot.core.delegation import Edits
from bot.core.evidence import Evidence
from bot.core.findings import Observation
from bot.core.gates import Version
from bot.core.scan import Scan
from bot.core.submissions import Answer, Assessment, Validation
from bot.core.values import Judge, Span, Validator, Value


class Coverage(Value):
    files: int
    skipped: dict[str, str]  # path to reason


class Outgoing(Value):
    sent: bool = False  # it may have reached GitHub, even if the write seemed to fail
    failure: str | None = None  # why some agent's part is missing


class Round(Outgoing):
    """What was said of one subject at one commit."""

    kind: Literal["round"] = "round"
    subject: str
    span: Span
    version: Version
    coverage: Coverage
    scan: Scan | None = None
    observations: tuple[Observation, ...] | None = None  # the harness's, for QA to rule on
    assessments: dict[Judge, Validation | Assessment] = Field(default_factory=dict)

    @property
    def validators(self) -> list[Validator]:
        static: list[Validator] = ["static"] if self.scan else []
        return [*static, *self.assessments]


class Commit(Value):
    """With all it takes to make it again."""

    subject: str
    edits: Edits
    message: str
    id: str = ""  # once it is made
    paths: tuple[str, ...] = ()
    title: str = ""
    summary: str = ""
    answers: tuple[Answer, ...] = ()
    failed_alone: Evidence | None = None  # if it was made beside others


class Draft(Outgoing):
    """Commits that are made, each upon the last, but not yet pushed."""

    kind: Literal["draft"] = "draft"
    commits: tuple[Commit, ...]
    made_at: datetime
    needs_approval: str | None = None  # what in it a person must see first
    manifests: dict[str, str] = Field(default_factory=dict)  # those that name a new dependency

    @property
    def span(self) -> Span:
        return Span(base=self.commits[0].edits.parent, head=self.commits[-1].id)
