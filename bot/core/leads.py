"""Places beyond a diff that a change may have broken, or left behind."""

from typing import Literal

from bot.core.values import Value

# `history` only says that two files tend to change together. The others say how code is tied.
Tie = Literal[
    "caller", "overrider", "leftover", "definition", "reader", "sibling", "test", "history"
]


class Lead(Value):
    path: str
    lines: tuple[int, ...] = ()  # at the head; none if it concerns the whole file
    tie: Tie
    reason: str  # a phrase, such as "calls `parse`, whose signature changed"
    origin: str  # the changed file that it follows from
