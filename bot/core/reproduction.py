"""A test that shows a fault, and what the harness saw when it ran it."""

from typing import Literal

from bot.core.text import digest
from bot.core.values import Value


class Probe(Value):
    """One new file of tests."""

    path: str
    text: str

    @property
    def key(self) -> str:
        return digest(self.path, self.text)


class Attempt(Value):
    # `unclear` is anything but a test of the file's that ran to a result.
    outcome: Literal["failed", "passed", "unclear"]
    output: str  # the failure, or why it is unclear
    symptom: str = ""  # the same for two failures that are alike


class Reproduction(Value):
    probe: Probe
    on_head: Attempt
    on_base: Attempt
    since: Attempt | None = None  # on the last commit where its finding was looked at again

    @property
    def fails_alike(self) -> bool:
        """Whether the base has the very same failure."""
        both = (self.on_head.outcome, self.on_base.outcome) == ("failed", "failed")
        return both and self.on_head.symptom == self.on_base.symptom

    @property
    def still_fails(self) -> bool:
        return self.since is not None and self.since.outcome == "failed"

    @property
    def fails_as_at_first(self) -> bool:
        return self.still_fails and bool(self.since and self.since.symptom == self.on_head.symptom)
