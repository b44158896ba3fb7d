"""From many hints to the best few leads, one to a file."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import islice
from math import hypot
from posixpath import basename

from bot.analysis.leads.hints import DEFINING, Hint, Kind
from bot.analysis.leads.page import Page
from bot.analysis.leads.syntax import is_comment, is_import, words_in
from bot.core.diff import FileChange
from bot.core.leads import Lead
from bot.core.paths import is_source, is_test
from bot.core.text import code_span

MAX_LINES = 5
_LINES_A_HINT = 3
_HINTS_A_LEAD = 3
_WORTH_TELLING = 0.15  # against the lead's best hint
_LONGEST_TERM = 60
_PRECEDENCE = {kind: place for place, kind in enumerate(Kind)}
# What the first file of each sort is worth, and each later one against the one before it.
_SORTS = {"source": (1, 1), "changed": (0.8, 0.6), "test": (0.7, 0.6), "other": (0.4, 0.6)}


def best_leads(
    hints: Iterable[Hint], group: Sequence[FileChange], pages: Mapping[str, Page], limit: int
) -> tuple[Lead, ...]:
    changed = {file.path: file for file in group}
    by_path = defaultdict(list)
    for hint in hints:
        if hint.path in pages:
            by_path[hint.path].append(hint)
    for path in changed.keys() & by_path.keys():
        by_path[path] = _beyond_hunks(by_path[path], pages[path], changed[path])
    scores = {path: _score(hints) for path, hints in by_path.items() if hints}
    leads = (_lead(by_path[p], pages[p], changed.get(p)) for p in _mixed(scores, changed))
    return tuple(islice(filter(None, leads), limit))


def _beyond_hunks(hints: Sequence[Hint], page: Page, change: FileChange) -> list[Hint]:
    shown = {line.target_line_no for hunk in change.hunks for line in hunk}
    rest = (text for number, text in enumerate(page.lines, 1) if number not in shown)
    words = set(words_in("\n".join(rest)))

    def is_beyond(hint: Hint) -> bool:
        if hint.kind in DEFINING:
            return not shown.issuperset(page.definitions[hint.term])
        return bool(hint.term) and words.issuperset(words_in(hint.term))

    return list(filter(is_beyond, hints))


def _score(hints: Sequence[Hint]) -> float:
    """Hints of different kinds add up. More of the same kind add less and less."""
    by_kind = defaultdict(list)
    for hint in hints:
        by_kind[hint.kind].append(hint.worth)
    return sum(hypot(*worths) for worths in by_kind.values())


def _mixed(scores: Mapping[str, float], changed: Container[str]) -> list[str]:
    """Best first, without letting tests, documents or the changed files crowd out the rest."""
    seen: Counter[str] = Counter()
    worth = {}
    for path in sorted(scores, key=lambda path: (-scores[path], path)):
        sort = "changed" if path in changed else _sort_of(path)
        first, decay = _SORTS[sort]
        worth[path] = scores[path] * first * decay ** seen[sort]
        seen[sort] += 1
    return sorted(worth, key=lambda path: -worth[path])


@lru_cache(maxsize=20_000)
def _sort_of(path: str) -> str:
    return "source" if is_source(path) else "test" if is_test(path) else "other"


def _lead(hints: Sequence[Hint], page: Page, change: FileChange | None) -> Lead | None:
    told: list[Hint] = []
    lines: dict[int, None] = {}
    for hint in _one_a_term(hints):
        found = _lines(hint, page, change)[:_LINES_A_HINT]
        if found or not hint.term:
            told.append(hint)
            lines |= dict.fromkeys(found)
        if len(lines) >= MAX_LINES or len(told) == _HINTS_A_LEAD:
            break
    if not told:
        return None
    told.sort(key=lambda hint: hint.kind is Kind.HISTORY)
    return Lead(
        path=page.path,
        lines=tuple(sorted(islice(lines, MAX_LINES))),
        tie=told[0].kind.tie,
        reason="; ".join(map(_reason, told)),
        origin=told[0].origin,
    )


def _one_a_term(hints: Sequence[Hint]) -> list[Hint]:
    """The strongest terms first, each by the hint that says the most about it."""
    by_term = defaultdict(list)
    ranked = sorted(hints, key=lambda hint: -hint.worth)
    for hint in ranked:
        if hint.term in by_term or hint.worth >= ranked[0].worth * _WORTH_TELLING:
            by_term[hint.term].append(hint)
    return [min(same, key=lambda hint: _PRECEDENCE[hint.kind]) for same in by_term.values()]


def _lines(hint: Hint, page: Page, change: FileChange | None) -> list[int]:
    """Those outside the hunks, with code ahead of imports and comments."""
    if not hint.term:
        return []
    found = page.definitions[hint.term] if hint.kind in DEFINING else page.uses(hint.term)
    outside = (line for line in found if not (change and change.shows(line)))
    return sorted(outside, key=lambda n: is_comment(page.line(n)) or is_import(page.line(n)))


def _reason(hint: Hint) -> str:
    term, origin = (code_span(text[:_LONGEST_TERM]) for text in (hint.term, basename(hint.origin)))
    return hint.kind.reason.format(term=term, origin=origin, tally=hint.tally)
