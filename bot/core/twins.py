"""One fault is one finding, whoever reports it, how often, and in whatever words.

A twin takes the id of the finding that it repeats, and is kept whole. So a wrong match loses no
words, and each role still closes only what it raised.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from math import sqrt

from bot.core.findings import Finding

NEAR_LINES = 3
# Of two findings' words, the share that they must have in common: side by side, and far apart.
ALIKE_NEARBY, ALIKE_APART = 0.3, 0.65
_WORD = re.compile(r"\w{4,}")
_STEM = 6


def twin_of(new: Finding, earlier: Iterable[Finding]) -> Finding | None:
    """The likeliest of the agents' earlier findings to be the same fault, if any is likely."""
    margins = {
        old: _likeness(new, old) - (ALIKE_NEARBY if _is_near(new, old) else ALIKE_APART)
        for old in earlier
        if old.path == new.path and not old.key
    }
    return max((old for old in margins if margins[old] >= 0), key=margins.__getitem__, default=None)


def is_repeat(new: Finding, twin: Finding) -> bool:
    """Whether a blocker is so plainly the same that it can be left out."""
    has_same_line = bool(new.quote.strip()) and new.quote.split() == twin.quote.split()
    is_alike = has_same_line or _likeness(new, twin) >= ALIKE_APART
    return twin.severity == "blocking" and is_alike


def _is_near(one: Finding, other: Finding) -> bool:
    if one.line is None or other.line is None:
        return one.line == other.line
    return abs(one.line - other.line) <= NEAR_LINES


def _likeness(one: Finding, other: Finding) -> float:
    ours, theirs = _stems(one), _stems(other)
    return len(ours & theirs) / (sqrt(len(ours) * len(theirs)) or 1)


def _stems(finding: Finding) -> set[str]:
    return {word[:_STEM] for word in _WORD.findall(f"{finding.title} {finding.body}".casefold())}


def by_id(findings: Iterable[Finding]) -> list[list[Finding]]:
    groups = defaultdict(list)
    for finding in findings:
        groups[finding.id].append(finding)
    return list(groups.values())


def folded(twins: Iterable[Finding]) -> Finding:
    """It is open while any of them is, and as severe as the worst that is open."""
    first, *rest = sorted(twins, key=lambda item: (not item.open, not item.blocks, item.withdrawn))
    return first.but(also=tuple(item for item in rest if item.open)) if rest else first


def as_one(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    return tuple(map(folded, by_id(findings)))
