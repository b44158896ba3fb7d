"""Fitting Markdown into GitHub's bodies. Whole paragraphs only, since half of a code block would
let its text out as markup."""

from collections.abc import Iterable

from bot.core.estimate import in_waves

MAX_BYTES = 60_000  # under GitHub's limit on every body
_LINES_IN_A_PARAGRAPH = 10
_MAX_FOLD_BYTES = 50_000


def pages(paragraphs: Iterable[str], room: int = MAX_BYTES) -> list[str]:
    """Everything, on as many pages as it takes."""
    filled: list[list[str]] = []
    left = 0
    for paragraph in filter(None, paragraphs):
        size = len(paragraph.encode()) + 2
        if size > left:
            filled.append([])
            left = room
        filled[-1].append(paragraph)
        left -= size
    return ["\n\n".join(page) for page in filled]


def joined(*paragraphs: str, room: int = MAX_BYTES) -> str:
    """As much as fits on one page."""
    kept = []
    for paragraph in filter(None, paragraphs):
        if (room := room - len(paragraph.encode()) - 2) < 0:
            kept.append("The rest is left out, as GitHub takes no more.")
            break
        kept.append(paragraph)
    return "\n\n".join(kept)


def listed(lines: Iterable[str]) -> list[str]:
    """A list, as paragraphs between which a page may end."""
    return ["\n".join(some) for some in in_waves(list(lines), _LINES_IN_A_PARAGRAPH)]


def folded_away(summary: str, paragraphs: Iterable[str]) -> list[str]:
    return [
        f"<details><summary>{summary}</summary>\n\n{page}\n\n</details>"
        for page in pages(paragraphs, _MAX_FOLD_BYTES)
    ]
