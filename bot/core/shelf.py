"""Work that is paid for, and kept while its run is paused."""

from typing import Protocol

from bot.core.delegation import Delegation
from bot.core.text import digest

_TEST_OUTPUT = {"__all__": {"reproduction": True, "also": {"__all__": {"reproduction"}}}}
# These move on during a pause, as a cap is raised on the default branch or a test is run again.
# What an agent is told of that branch is among its other inputs.
_INCIDENTAL = {
    "limits": {"account": {"cap", "daily_cap"}},
    "inputs": {"trusted": True, "findings": _TEST_OUTPUT, "caught": _TEST_OUTPUT},
}


class Shelf(Protocol):
    def put(self, name: str, run: str, state: str) -> None: ...
    def get(self, name: str) -> str | None: ...
    def remove(self, name: str) -> None: ...


def shelf_name(delegation: Delegation) -> str:
    """The same only for the same run, role, model, commits, findings and words."""
    return digest(delegation.model_dump_json(exclude=_INCIDENTAL))  # type: ignore[arg-type]
