"""A test that shows a fault, and what the harness saw when it ran it."""

from typing import Literal

from bot.core.values import Value


class Probe(Value):
    """One new file of tests."""

    path: str
    text: str


class Attempt(Value):
    # `unclear` is anything but a test of the file's that ran to a result.
    outcome: Literal["failed", "passed", "unclear"]
    output: str  # the failure, or why it is unclear
    symptom: str = ""  # the same for two failures that are alike
