"""The ways in which a file can be tied to a change, and what each is worth."""

from enum import Enum
from typing import NamedTuple

from bot.core.leads import Tie


class Kind(Enum):
    LEFTOVER = "leftover", 2.0, "still has {}, which the change removed"
    OLD_PATH = "leftover", 2.0, "still mentions {}, a file that was moved or deleted"
    SIGNATURE = "caller", 1.5, "uses {}, whose declaration changed"
    CALLER = "caller", 1.0, "uses {}, which changed"
    OWNER = "caller", 0.5, "uses {}, a member of which changed"
    INDIRECT = "caller", 0.5, "uses {}, which relies on changed code"
    IMPORTER = "caller", 0.5, "mentions the changed module {}"
    OVERRIDER = "overrider", 1.0, "has its own {}, which changed elsewhere"
    DEFINITION = "definition", 1.0, "defines {}, which the changed lines use"
    BACKGROUND = "definition", 0.4, "defines {}, which is used near the change"
    PRODUCT = "reader", 0.5, "uses {}, which changed code takes or gives"
    SHARED = "reader", 0.5, "also uses {}, as the changed lines do"
    NEIGHBOUR = "sibling", 0.3, "also uses {}, which stands beside the changed lines"
    REGISTRY = "sibling", 0.5, "mentions {}, a sibling of the new file"
    COPY = "sibling", 1.0, "has the same line as the change replaced: {}"
    NAMESAKE = "sibling", 0.3, "is named like the changed file"
    TEST = "test", 2.0, "is the test of the same name"
    TESTED = "test", 1.0, "is what the changed test is named after"
    HISTORY = "history", 3.0, "changed along with it in {} commits"

    def __init__(self, tie: Tie, weight: float, reason: str) -> None:
        self.tie, self.weight, self.reason = tie, weight, reason


DEFINING = (Kind.DEFINITION, Kind.BACKGROUND, Kind.OVERRIDER)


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
    term: str = ""  # what to point at in the file
    subject: str = ""  # what fills the reason, if not the term
