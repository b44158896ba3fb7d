"""From many hints to the best few leads, one to a file."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice

from bot.analysis.leads.hints import DEFINING, Hint, Kind
from bot.analysis.leads.page import LONGEST_LINE, Page, is_comment, is_import
from bot.core.diff import FileChange
from bot.core.leads import Lead
from bot.core.paths import is_source, is_test
from bot.core.text import code_span

MAX_LINES = 5
_LINES_A_HINT = 3
_HINTS_A_LEAD = 3
_LONGEST_TERM = 60
_ECHO = 0.5
# What the first file of each sort is worth, and each later one against the one before it.
_SORTS = {"source": (1, 1), "changed": (1, 0.7), "test": (0.7, 0.6), "other": (0.4, 0.6)}


def best_leads(
    hints: Iterable[Hint], group: Sequence[FileChange], pages: Mapping[str, Page], limit: int
) -> tuple[Lead, ...]:
    changed = {file.path: file for file in group}
    by_path = defaultdict(list)
    for hint in sorted(hints, key=lambda hint: -hint.strength * hint.kind.weight):
        if hint.path in pages:
            by_path[hint.path].append(hint)
    for path in changed.keys() & by_path.keys():
        by_path[path] = [h for h in by_path[path] if _lines(h, pages[path], changed[path])]
    scores = {path: _score(hints) for path, hints in by_path.items() if hints}
    leads = (
        _lead(by_path[path], pages[path], changed.get(path)) for path in _mixed(scores, changed)
    )
    return tuple(islice(filter(None, leads), limit))


def _score(hints: Sequence[Hint]) -> float:
    """Hints of different kinds add up. More of the same kind add less and less."""
    seen: Counter[Kind] = Counter()
    score = 0.0
    for hint in hints:
        score += hint.strength * hint.kind.weight * _ECHO ** seen[hint.kind]
        seen[hint.kind] += 1
    return score


def _mixed(scores: Mapping[str, float], changed: Mapping[str, FileChange]) -> list[str]:
    """Best first, without letting tests, documents or the changed files crowd out the rest."""
    seen: Counter[str] = Counter()
    worth = {}
    for path in sorted(scores, key=lambda path: (-scores[path], path)):
        sort = "changed" if path in changed else _sort_of(path)
        first, decay = _SORTS[sort]
        worth[path] = scores[path] * first * decay ** seen[sort]
        seen[sort] += 1
    return sorted(worth, key=lambda path: -worth[path])


def _sort_of(path: str) -> str:
    return "source" if is_source(path) else "test" if is_test(path) else "other"


def _lead(hints: Sequence[Hint], page: Page, change: FileChange | None) -> Lead | None:
    lines: dict[int, None] = {}
    told: dict[str, Hint] = {}
    for hint in hints:
        found = _lines(hint, page, change)[:_LINES_A_HINT]
        if hint.term not in told and (found or not hint.term):
            told[hint.term] = hint
            lines |= dict.fromkeys(found)
        if len(lines) >= MAX_LINES or len(told) == _HINTS_A_LEAD:
            break
    if not told:
        return None
    first = next(iter(told.values()))
    return Lead(
        path=page.path,
        lines=tuple(sorted(islice(lines, MAX_LINES))),
        tie=first.kind.tie,
        reason="; ".join(map(_reason, told.values())),
        origin=first.origin,
    )


def _lines(hint: Hint, page: Page, change: FileChange | None) -> list[int]:
    """Those outside the hunks, with code ahead of imports and comments."""
    if not hint.term:
        return []
    found = page.definitions[hint.term] if hint.kind in DEFINING else page.mentions(hint.term)

    def is_aside(line: int) -> bool:
        text = page.lines[line - 1][:LONGEST_LINE]
        return is_comment(text) or is_import(text)

    return sorted((line for line in found if not (change and change.shows(line))), key=is_aside)


def _reason(hint: Hint) -> str:
    return hint.kind.reason.format(hint.subject or code_span(hint.term[:_LONGEST_TERM]))
