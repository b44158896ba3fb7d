"""The ways in which a file can be tied to a change, and what each is worth."""

from enum import Enum
from typing import NamedTuple

from bot.core.leads import Tie


class Kind(Enum):
    """A tie, a weight and a reason. Of two that concern one name, the earlier is the one told."""

    LEFTOVER = "leftover", 2.0, "still uses {term}, whose definition left {origin}"
    OLD_PATH = "leftover", 1.5, "still mentions {term}, a file that was moved or deleted"
    OVERRIDER = "overrider", 0.7, "defines its own {term}, as {origin} does"
    DEFINITION = "definition", 0.6, "defines {term}, which the changed lines use"
    BACKGROUND = "definition", 0.3, "defines {term}, which is used near the change"
    SIGNATURE = "caller", 1.0, "uses {term}, whose declaration changed"
    CALLER = "caller", 1.4, "uses {term}, which changed"
    OWNER = "caller", 0.9, "uses {term}, a member of which changed"
    INDIRECT = "caller", 1.1, "uses {term}, which relies on changed code"
    DROPPED = "leftover", 1.2, "still has {term}, which the change removed from {origin}"
    COPY = "sibling", 2.0, "has a line that the change rewrote or removed: {term}"
    FIELD = "reader", 1.0, "uses {term}, which the changed lines declare or set"
    PRODUCT = "reader", 0.8, "uses {term}, which changed code takes or gives"
    IMPORTER = "caller", 0.6, "mentions {term}, the name of a changed file"
    REGISTRY = "sibling", 2.0, "mentions {term}, a sibling of the new {origin}"
    SHARED = "reader", 2.0, "uses {term}, as the changed lines do"
    NEIGHBOUR = "sibling", 1.3, "uses {term}, which stands beside the changed lines"
    TEST = "test", 3.0, "is named as the test of {origin}"
    TESTED = "test", 2.5, "is what {origin} tests"
    NAMESAKE = "sibling", 1.0, "is named like {origin}"
    HISTORY = "history", 2.8, "was in {tally} commits to {origin}"

    def __init__(self, tie: Tie, weight: float, reason: str) -> None:
        self.tie, self.weight, self.reason = tie, weight, reason


DEFINING = (Kind.OVERRIDER, Kind.DEFINITION, Kind.BACKGROUND)
BREAKING = (Kind.LEFTOVER, Kind.SIGNATURE)


class Clue(NamedTuple):
    """A name or a string to look for in the repository."""

    term: str
    kind: Kind
    origin: str
    strength: float


class Hint(NamedTuple):
    """One reason to look at one file."""

    path: str
    kind: Kind
    origin: str
    strength: float
    term: str = ""  # what to point at, unless it concerns the whole file
    tally: str = ""

    @property
    def worth(self) -> float:
        return self.strength * self.kind.weight
