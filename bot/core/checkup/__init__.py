"""What `gatecrew doctor` makes of the facts that it gathers."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from bot.core.text import counted

Status = Literal["ok", "warning", "failed", "skipped"]


@dataclass(frozen=True)
class Check:
    name: str
    status: Status
    text: str  # of a fault, its cause and then its remedy


def skipped(names: Sequence[str], needs: str) -> list[Check]:
    return [Check(name, "skipped", f"Not checked, as it needs {needs}.") for name in names]


def has_failure(checks: Sequence[Check]) -> bool:
    return any(check.status == "failed" for check in checks)


def summary(checks: Sequence[Check]) -> str:
    counts = Counter(check.status for check in checks)
    parts: dict[Status, str] = {
        "failed": f"{counts['failed']} failed",
        "warning": counted(counts["warning"], "warning"),
        "skipped": f"{counts['skipped']} skipped",
        "ok": f"{counts['ok']} ok",
    }
    tally = ", ".join(words for status, words in parts.items() if counts[status])
    return f"{tally}. Mend what failed, then run this again." if counts["failed"] else f"{tally}."
