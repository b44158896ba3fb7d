"""Telling what a change introduced from what its base already had."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from difflib import SequenceMatcher

from bot.analysis.static.source import Change, Source, lines_of, parameters_of
from bot.analysis.static.suspects import Readings, Result, Suspect

Analyser = Callable[[Sequence[Source]], Readings]

_CLEARLY_WORSE = 1.2
_ALIKE = 0.8
# Comparing texts takes quadratic time, so it is done for a few, and on their beginnings.
_MAX_COMPARISONS = 20
_MAX_COMPARED = 300


def compare(analyse: Analyser, changes: Sequence[Change]) -> Result:
    """Analyse the head and, only if that finds something, the base."""
    head = analyse([change.after for change in changes if change.after])
    if not (suspects := {source for source, suspects in head.items() if suspects}):
        return Result(read=head.keys())
    # A suspect was in its own file, or moved from one that lost lines.
    homes = [c.before for c in changes if c.before and (c.before.changed or c.after in suspects)]
    base = analyse(homes)
    return Result(introduced(base, head, changes), head.keys())


def introduced(base: Readings, head: Readings, changes: Sequence[Change]) -> list[Suspect]:
    """Each suspect of the base accounts for at most one of the head's, so a copy is new."""
    origins = {change.after: change.before for change in changes if change.after and change.before}
    old = [suspect for suspects in base.values() for suspect in suspects]
    new = [
        suspect
        for source, suspects in head.items()
        for suspect in suspects
        # Where the base could not be read, the diff is all there is to go by.
        if source not in origins
        or origins[source] in base
        or suspect.on_changed_lines
        or not suspect.lines
    ]
    # Of two that look the same, the one on an untouched line is the old one.
    new.sort(key=lambda suspect: suspect.on_changed_lines)
    for likeness in _likenesses(origins):
        old, new = _cancel(old, new, likeness)
    return new


def _likenesses(origins: Mapping[Source, Source]) -> list[Callable[[Suspect], Hashable]]:
    """The ways to be the same suspect, surest first: in place, moved to another file, edited."""

    def home(suspect: Suspect) -> Source:
        return origins.get(suspect.source, suspect.source)

    return [
        lambda suspect: (home(suspect), suspect.shape),
        lambda suspect: suspect.shape,
        lambda suspect: (home(suspect), _place(suspect)),
    ]


def _place(suspect: Suspect) -> Hashable:
    """Its function, if that begins as it did, or else the run of replaced lines that it is in."""
    source, line = suspect.source, suspect.lines.start
    around = source.around_line(line) if suspect.code and suspect.lines else ()
    function = next(filter(parameters_of, around), None)
    if function and (start := lines_of(function).start) not in source.changed:
        return "function", source.kept_before(start)
    return "lines", source.kept_before(line)


def _cancel(
    old: list[Suspect], new: list[Suspect], likeness: Callable[[Suspect], Hashable]
) -> tuple[list[Suspect], list[Suspect]]:
    """Pair off the suspects that are alike, and return the rest of each side."""
    waiting: dict[Hashable, list[Suspect]] = defaultdict(list)
    for suspect in old:
        waiting[suspect.rule, suspect.subject, suspect.blocks, likeness(suspect)].append(suspect)
    unpaired = []
    for suspect in new:
        candidates = waiting[suspect.rule, suspect.subject, suspect.blocks, likeness(suspect)]
        twins = (other for other in candidates[:_MAX_COMPARISONS] if _alike(other, suspect))
        if twin := next(twins, None):
            candidates.remove(twin)
        else:
            unpaired.append(suspect)
    return [suspect for suspects in waiting.values() for suspect in suspects], unpaired


def _alike(one: Suspect, other: Suspect) -> bool:
    first, second = one.shape[:_MAX_COMPARED], other.shape[:_MAX_COMPARED]
    return first == second or SequenceMatcher(None, first, second).ratio() >= _ALIKE


def worsened(before: int, after: int, limit: int) -> bool:
    """Whether a measure went over its limit or, being over already, grew clearly."""
    return after > limit and (before <= limit or after >= before * _CLEARLY_WORSE)
