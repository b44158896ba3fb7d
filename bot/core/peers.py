"""What keeps the processes that share a database out of one another's way."""

from contextlib import AbstractContextManager
from typing import Protocol


class Peers(Protocol):
    def lock(self, name: str) -> AbstractContextManager[object]:
        """Held by one thread of one process at a time, and for seconds only. It is re-entrant."""

    def check_ownership(self) -> None:
        """Ends the calling job if another process has taken it over. Call it before a write."""
