"""How large a change may be."""

from collections.abc import Mapping

from bot.core.diff import shown
from bot.core.errors import GatecrewError

MAX_FILES = 3_000
MAX_LINES = 200_000
MAX_BYTES = 200_000_000  # in both versions of the changed text files


def check_files(count: int) -> None:
    if count > MAX_FILES:
        raise _too_large(f"at least {count:,} files", MAX_FILES)


def check_lines(by_path: Mapping[str, int]) -> None:
    _check_total(by_path, "changed lines", MAX_LINES)


def check_bytes(by_path: Mapping[str, int]) -> None:
    _check_total(by_path, "bytes in the old and new versions of its text files", MAX_BYTES)


def _check_total(by_path: Mapping[str, int], unit: str, limit: int) -> None:
    if (total := sum(by_path.values())) > limit:
        largest = shown(max(by_path, key=by_path.__getitem__))
        raise _too_large(f"{total:,} {unit}", limit, f" Its largest file is {largest}.")


def _too_large(amount: str, limit: int, hint: str = "") -> GatecrewError:
    return GatecrewError(
        f"This change is too large to read: {amount}, where the limit is {limit:,}. "
        f"Split it into smaller ones, or check that its base is the right one.{hint}"
    )
