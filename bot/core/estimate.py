"""What a review will cost, worked out before any of it is spent."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from bot.core.budget import Price, Tally, Usage, worst_case
from bot.core.errors import CapError
from bot.core.text import dollars
from bot.core.values import MAX_AGENTS_AT_ONCE

CHARACTERS_PER_TOKEN = 3
# What a judge is assumed to add to its opening: its instructions, its own reading, its replies.
INSTRUCTION_TOKENS, TOOL_TOKENS, OUTPUT_TOKENS, TURNS = 5_000, 10_000, 4_000, 5

T = TypeVar("T")


@dataclass(frozen=True)
class Job:
    price: Price
    characters: int
    tokens_per_turn: int
    is_cached: bool = False  # another agent sends the same opening just before

    @property
    def likely(self) -> float:
        return Usage(
            cache_write_tokens=TOOL_TOKENS + (0 if self.is_cached else self._opening),
            cache_read_tokens=TURNS * self._opening,
            output_tokens=OUTPUT_TOKENS,
        ).cost(self.price)

    @property
    def reserved(self) -> float:
        return worst_case(self.price, self._opening + TOOL_TOKENS, self.tokens_per_turn)

    @property
    def _opening(self) -> int:
        return INSTRUCTION_TOKENS + self.characters // CHARACTERS_PER_TOKEN


def in_waves(items: Sequence[T], width: int) -> list[Sequence[T]]:
    return [items[first : first + width] for first in range(0, len(items), width)]


def affordable_width(parts: Sequence[Job], last: Sequence[Job], room: Tally) -> int:
    """How many agents may read at once. Fewer hold less in reserve, and so get further."""
    for width in (MAX_AGENTS_AT_ONCE, MAX_AGENTS_AT_ONCE // 2):
        if (needed := _peak([*in_waves(parts, width), last])) <= room.left:
            return width
    cap = f"the cap of {dollars(room.cap.usd)}"
    limit = cap if room.left == room.cap.usd else f"the {dollars(room.left)} that is left of {cap}"
    raise CapError(
        f"Reading this change could take {dollars(needed)}, which is over {limit}, so none of it "
        f"was spent. Split the change, or {room.remedy}."
    )


def _peak(waves: Sequence[Sequence[Job]]) -> float:
    spent = peak = 0.0
    for wave in waves:
        spent += sum(job.likely for job in wave)
        peak = max(peak, spent + sum(job.reserved for job in wave))
    return peak
