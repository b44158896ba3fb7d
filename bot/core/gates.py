"""A gate: one validator's say on one subject."""

from collections.abc import Collection

from bot.core.findings import Finding
from bot.core.scan import Scan
from bot.core.score import Score
from bot.core.subjects import CHANGE, DOCUMENTS, TASKS, is_code
from bot.core.submissions import Proof
from bot.core.values import Span, Validator, Value

MAX_CYCLES = 2

REVIEW: tuple[Validator, ...] = ("critic", "static", "reviewer")


class Version(Value):
    """What a verdict is bound to."""

    basis: str  # what the subject was judged against
    own: str


class Verdict(Value):
    span: Span
    version: Version
    approved: bool
    measured: bool = True  # if not, it lets the work go on and proves nothing
    # Its grounds, where later gates or people need them.
    note: str = ""
    scan: Scan | None = None
    proofs: tuple[Proof, ...] = ()
    score: Score | None = None


class Seen(Value):
    """What a judge has read, so that it is not paid for twice."""

    span: Span
    basis: str
    skipped: tuple[str, ...] = ()
    reduced: tuple[str, ...] = ()
    unread: tuple[str, ...] = ()
    as_a_whole: bool = True  # whether the last pass, over what crosses its parts, was made
    summaries: tuple[str, ...] = ()  # of those parts, while it is owed
    relied_on: tuple[str, ...] = ()  # files beyond the diff


class Gate(Value):
    subject: str
    validator: Validator
    cycles: int = 0
    verdict: Verdict | None = None
    seen: Seen | None = None

    def owns(self, finding: Finding) -> bool:
        """A gate on the whole change takes over what was found in its tasks and notes."""
        inherited = self.subject == CHANGE and finding.subject not in DOCUMENTS
        return finding.role == self.validator and (finding.subject == self.subject or inherited)


def validators_of(subject: str, holds: Collection[str]) -> tuple[Validator, ...]:
    """A feature's, in the order in which they speak."""
    if is_code(subject):
        return ("tests", *REVIEW, "qa", "score")
    if subject == TASKS:
        return ("plan",)
    return ("critic", "person") if subject in holds else ("critic",)
