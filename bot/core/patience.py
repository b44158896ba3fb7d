"""How long a model's passing faults are waited out, and which failures pause the work."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from bot.core.errors import CapError, GatecrewError
from bot.core.text import counted
from bot.core.values import Value

MOST_BROKEN_REPLIES = 3  # in one call, as each is billed
_BROKEN_FACTOR = 10  # so few tries must lie further apart


class ModelOutageError(GatecrewError):
    """The model's faults have outlasted patience. It is no OutageError, which is tried again."""


Pause = Literal["budget", "outage"]
PAUSES: dict[Pause, type[GatecrewError]] = {"budget": CapError, "outage": ModelOutageError}


def pause_for(error: GatecrewError) -> Pause | None:
    """None if the work cannot go on from where this stopped it."""
    return next((pause for pause, kind in PAUSES.items() if isinstance(error, kind)), None)


class Fault(Value):
    reason: str
    retry_after: float = 0
    is_billed: bool = False


@dataclass(frozen=True)
class Patience:
    seconds: float  # in all, for one call

    def wait_after(self, faults: Sequence[Fault]) -> float:
        """Seconds until the next try of a call that has met these, if it is to have one."""
        *earlier, last = faults
        left = self.seconds - sum(self._wait(*each) for each in enumerate(earlier))
        if sum(fault.is_billed for fault in faults) >= MOST_BROKEN_REPLIES:
            why = f"{MOST_BROKEN_REPLIES} replies broke off, and each may be billed."
        elif left <= 0:
            why = f"That went on for {_spoken(self.seconds)}."
        elif last.retry_after > left:
            why = f"It asks for a wait of {_spoken(last.retry_after)}, which is too long."
        else:
            return min(self._wait(len(earlier), last), left)
        raise ModelOutageError(f"{last.reason} {why} Try again later.")

    def _wait(self, tries: int, fault: Fault) -> float:
        first, longest = min(1, self.seconds / 60), min(60, self.seconds / 4)
        backoff: float = first * 2 ** min(tries, 10) * (_BROKEN_FACTOR if fault.is_billed else 1)
        return max(min(backoff, longest), fault.retry_after)


def _spoken(seconds: float) -> str:
    if seconds < 120:
        return counted(max(round(seconds), 1), "second")
    return counted(round(seconds / 60), "minute")
