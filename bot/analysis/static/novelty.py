"""Telling what a change introduced from what its base already had."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from difflib import SequenceMatcher

from bot.analysis.static.leads import Lead, Readings, Result
from bot.analysis.static.source import Change, Source, lines_of, parameters_of

Analyser = Callable[[Sequence[Source]], Readings]

_CLEARLY_WORSE = 1.2
_ALIKE = 0.8
# Comparing texts takes quadratic time, so it is done for a few, and on their beginnings.
_MAX_COMPARISONS = 20
_MAX_COMPARED = 300


def compare(analyse: Analyser, changes: Sequence[Change]) -> Result:
    """Analyse the head and, only if that finds something, the base."""
    head = analyse([change.after for change in changes if change.after])
    if not (suspects := {source for source, leads in head.items() if leads}):
        return Result(read=head.keys())
    # A lead was in its own file, or moved from one that lost lines.
    homes = [c.before for c in changes if c.before and (c.before.changed or c.after in suspects)]
    base = analyse(homes)
    return Result(introduced(base, head, changes), head.keys())


def introduced(base: Readings, head: Readings, changes: Sequence[Change]) -> list[Lead]:
    """Each lead of the base accounts for at most one of the head's, so a copy is new."""
    origins = {change.after: change.before for change in changes if change.after and change.before}
    old = [lead for leads in base.values() for lead in leads]
    new = [
        lead
        for source, leads in head.items()
        for lead in leads
        # Where the base could not be read, the diff is all there is to go by.
        if source not in origins
        or origins[source] in base
        or lead.on_changed_lines
        or not lead.lines
    ]
    # Of two that look the same, the one on an untouched line is the old one.
    new.sort(key=lambda lead: lead.on_changed_lines)
    for likeness in _likenesses(origins):
        old, new = _cancel(old, new, likeness)
    return new


def _likenesses(origins: Mapping[Source, Source]) -> list[Callable[[Lead], Hashable]]:
    """The ways to be the same lead, surest first: in place, moved to another file, edited."""

    def home(lead: Lead) -> Source:
        return origins.get(lead.source, lead.source)

    return [
        lambda lead: (home(lead), lead.shape),
        lambda lead: lead.shape,
        lambda lead: (home(lead), _place(lead)),
    ]


def _place(lead: Lead) -> Hashable:
    """Its function, if that begins as it did, or else the run of replaced lines that it is in."""
    source, line = lead.source, lead.lines.start
    around = source.around_line(line) if lead.code and lead.lines else ()
    function = next(filter(parameters_of, around), None)
    if function and (start := lines_of(function).start) not in source.changed:
        return "function", source.kept_before(start)
    return "lines", source.kept_before(line)


def _cancel(
    old: list[Lead], new: list[Lead], likeness: Callable[[Lead], Hashable]
) -> tuple[list[Lead], list[Lead]]:
    """Pair off the leads that are alike, and return the rest of each side."""
    waiting: dict[Hashable, list[Lead]] = defaultdict(list)
    for lead in old:
        waiting[lead.rule, lead.subject, lead.blocks, likeness(lead)].append(lead)
    unpaired = []
    for lead in new:
        candidates = waiting[lead.rule, lead.subject, lead.blocks, likeness(lead)]
        twins = (other for other in candidates[:_MAX_COMPARISONS] if _alike(other, lead))
        if twin := next(twins, None):
            candidates.remove(twin)
        else:
            unpaired.append(lead)
    return [lead for leads in waiting.values() for lead in leads], unpaired


def _alike(one: Lead, other: Lead) -> bool:
    first, second = one.shape[:_MAX_COMPARED], other.shape[:_MAX_COMPARED]
    return first == second or SequenceMatcher(None, first, second).ratio() >= _ALIKE


def worsened(before: int, after: int, limit: int) -> bool:
    """Whether a measure went over its limit or, being over already, grew clearly."""
    return after > limit and (before <= limit or after >= before * _CLEARLY_WORSE)
