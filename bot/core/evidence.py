from typing import Literal

from bot.core.values import Value


class Evidence(Value):
    """What the harness saw when it ran the tests on a commit."""

    commit: str
    outcome: Literal["passed", "failed", "unavailable"]
    summary: str
    output: str = ""
