import re
import unicodedata
from collections.abc import Collection
from itertools import count

from bot.core.run import Run
from bot.core.subjects import FEATURES

BRANCHES = "gatecrew*"  # those that a new name could clash with


def branch_name(run: Run, taken: Collection[str]) -> str:
    """A name for a feature's branch that no one has used."""
    title = unicodedata.normalize("NFKD", run.request.title).encode("ascii", "ignore").decode()
    words = re.findall("[a-z0-9]+", f"{run.issue or ''} {title.lower()}")
    # Git cannot have both a branch and a folder of branches with one name.
    prefix = "gatecrew-" if "gatecrew" in taken else "gatecrew/"
    name = prefix + ("-".join(words[:7])[:60].rstrip("-") or "change")
    return _unused(name, taken)


def folder_name(branch: str, taken: Collection[str]) -> str:
    """For a feature's documents. It is never that of an earlier feature's."""
    return _unused(FEATURES + re.sub("^gatecrew[/-]", "", branch), taken)


def _unused(name: str, taken: Collection[str]) -> str:
    candidates = (name if number == 1 else f"{name}-{number}" for number in count(1))
    return next(candidate for candidate in candidates if candidate not in taken)
