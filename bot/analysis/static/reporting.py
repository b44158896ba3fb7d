"""From the suspects that a change introduced to the hits that a person reads."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence

from bot.analysis.static.silencing import comment_for, is_silenced
from bot.analysis.static.suspects import Suspect
from bot.core.findings import in_order
from bot.core.scan import Hit
from bot.core.text import code_span, digest

MAX_PER_RULE = 10
_MAX_FILES_NAMED = 20


def report(suspects: Iterable[Suspect], ignored: Collection[str]) -> tuple[Hit, ...]:
    alike: dict[tuple[str, str, bool], list[Hit]] = defaultdict(list)
    for key, suspect in _keyed(suspect for suspect in suspects if suspect.rule not in ignored):
        silenced = is_silenced(suspect)
        if suspect.blocks or not silenced:
            hit = _silenced(key, suspect) if silenced else _hit(key, suspect)
            alike[suspect.rule, hit.severity, silenced].append(hit)
    return tuple(in_order(hit for kind, hits in alike.items() for hit in _folded(kind, hits)))


def _keyed(suspects: Iterable[Suspect]) -> Iterable[tuple[str, Suspect]]:
    """No line number goes into a key. Those that differ in nothing else are counted off."""
    seen: Counter[str] = Counter()
    for suspect in sorted(suspects, key=lambda suspect: (suspect.source.path, suspect.lines.start)):
        identity = digest(suspect.source.path, suspect.rule, suspect.subject, suspect.shape)
        seen[identity] += 1
        yield f"{suspect.rule}:{identity}:{seen[identity]}", suspect


def _hit(key: str, suspect: Suspect) -> Hit:
    way_out = (
        f" If it is harmless, say why beside a comment {code_span(comment_for(suspect.rule))}."
    )
    return Hit(
        key=key,
        aspect=suspect.fault.aspect,
        severity="blocking" if suspect.blocks else "minor",
        path=suspect.source.path or None,
        line=suspect.lines.start if suspect.lines else None,
        title=suspect.fault.title,
        body=f"{suspect.fault.body} Rule: {code_span(suspect.rule)}.",
        remedy=suspect.fault.remedy + (way_out if suspect.blocks and suspect.lines else ""),
    )


def _silenced(key: str, suspect: Suspect) -> Hit:
    hit = _hit(key, suspect)
    return hit.but(
        severity="minor",
        title=f"{hit.title} (silenced)",
        body=f"{hit.body} This would block, had the change not silenced it with a comment.",
        remedy=f"Check that it is harmless. If not: {suspect.fault.remedy}",
    )


def _folded(kind: tuple[str, str, bool], hits: Sequence[Hit]) -> Sequence[Hit]:
    """The first few of a flood, and one hit of the same severity that stands for the rest."""
    shown, rest = hits[:MAX_PER_RULE], hits[MAX_PER_RULE:]
    if len(rest) < 2:
        return hits
    rule, severity, silenced = kind
    # Dismissing one heap of blockers must not dismiss those that a later commit adds to it.
    members = sorted(hit.key for hit in rest) if severity == "blocking" else []
    files = Counter(hit.path for hit in rest if hit.path)
    places = [f"{code_span(path)} ({count})" for path, count in files.most_common(_MAX_FILES_NAMED)]
    if len(files) > len(places):
        places.append(f"{len(files) - len(places)} more")
    summary = rest[0].but(
        key=f"{rule}:{digest(severity, str(silenced), *members)}:rest",
        title=f"{len(rest)} more {'silenced ' if silenced else ''}hits of {code_span(rule)}",
        body=f"{len(shown)} are listed apart. The rest: {', '.join(places) or 'no file'}.",
        remedy="Settle them in the same way as those that are listed.",
    )
    return [*shown, summary]
