"""Durability, as flows and agents see it. The server backs it with DBOS, the CLI with calls."""

from collections.abc import Callable, Sequence
from typing import Protocol, TypeVar

from bot.core.delegation import Delegation, Report

T = TypeVar("T")


class Durable(Protocol):
    def step(self, name: str, shape: object, action: Callable[[], T]) -> T:
        """Run `action` and keep its result, or its GatecrewError, for any replay.

        All I/O happens in steps. One that is cut short runs again, so it must bear repeating.
        Results are stored as JSON, read back as the type `shape`, and must never hold a token.
        """

    def sleep(self, seconds: float) -> None:
        """Not within a step. A replay waits only for what is left."""

    def parallel(self, delegations: Sequence[Delegation]) -> list[Report]:
        """Run one agent for each delegation, side by side, and report in the same order."""
