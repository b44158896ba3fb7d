"""What this process has counted for the metrics, and has yet to add to the database's totals."""

from collections import defaultdict
from threading import Lock

Counts = dict[tuple[str, str], float]  # by name and label

_guard = Lock()
_unsaved: Counts = defaultdict(float)


def count(name: str, label: str, amount: float = 1) -> None:
    with _guard:
        _unsaved[name, label] += amount


def take_counts() -> Counts:
    with _guard:
        taken = dict(_unsaved)
        _unsaved.clear()
    return taken
