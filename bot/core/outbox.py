"""Results that are paid for, and wait to be published."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from bot.core.challenges import Challenge
from bot.core.delegation import Edits
from bot.core.evidence import Evidence
from bot.core.findings import Observation, Place
from bot.core.gates import Seen, Version
from bot.core.reproduction import Attempt
from bot.core.scan import Scan
from bot.core.submissions import Answer, Assessment, Validation
from bot.core.values import Judge, Span, Validator, Value


class Coverage(Value):
    files: int
    skipped: dict[str, str]  # path to reason
    reduced: tuple[str, ...] = ()  # lock files, read as the packages that changed
    unread: tuple[str, ...] = ()  # by one judge or both


class Reading(Value):
    """One role's work in a round."""

    parts: tuple[Assessment, ...] = ()  # if the change was too large for one agent
    whole: Validation | Assessment | None = None
    seen: Seen | None = None  # None if nothing was read to its end

    @property
    def assessments(self) -> tuple[Assessment, ...]:
        return (*self.parts, self.whole) if self.whole else self.parts

    @property
    def is_complete(self) -> bool:
        verdicts = (said.verdict for said in self.assessments)
        return self.whole is not None and "incomplete" not in verdicts


class Outgoing(Value):
    sent: bool = False  # it may have reached GitHub, even if the write seemed to fail
    failure: str | None = None  # why some agent's part is missing

    @property
    def is_whole(self) -> bool:
        return not self.failure


class Round(Outgoing):
    """What was said of one subject at one commit."""

    kind: Literal["round"] = "round"
    subject: str
    span: Span
    version: Version
    coverage: Coverage
    newly_skipped: tuple[str, ...] = ()  # which no earlier review has named
    scan: Scan | None = None
    observations: tuple[Observation, ...] | None = None  # the harness's, for QA to rule on
    places: dict[str, Place] = Field(default_factory=dict)  # to which open findings have moved
    retests: dict[str, Attempt] = Field(default_factory=dict)  # by the key of each probe
    carried: tuple[Judge, ...] = ()  # whose verdicts stand, as the patch is the same
    readings: dict[Judge, Reading] = Field(default_factory=dict)
    challenges: dict[str, Challenge] = Field(default_factory=dict)  # by the finding's id
    rebuttals: dict[Judge, Assessment] = Field(default_factory=dict)
    max_inline_minor: int = 0

    @property
    def is_whole(self) -> bool:
        is_unanswered = any(each.doubt for each in self.challenges.values()) and not self.rebuttals
        is_unchallenged = any(each.failure for each in self.challenges.values())
        return not (self.failure or is_unanswered or is_unchallenged)

    @property
    def validators(self) -> list[Validator]:
        static: list[Validator] = ["static"] if self.scan else []
        return [*static, *self.carried, *self.readings]


class Commit(Value):
    """With all it takes to make it again."""

    subject: str
    edits: Edits
    message: str
    id: str = ""  # once it is made
    paths: tuple[str, ...] = ()
    merges: str | None = None  # its second parent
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
