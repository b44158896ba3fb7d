"""What changed between two versions of a lock file, in words."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Set

from bot.analysis.reading.lock_sources import lacking, shape, shapes, usual_shapes
from bot.analysis.reading.locks import PATCHED, Fact, Lock, Package
from bot.core.diff import shown
from bot.core.text import counted

_LONGEST_DETAIL = 300
_MOST_COPIES = 500  # of one package: each is compared with each


def describe(old: Lock, new: Lock) -> str:
    usual = usual_shapes(old.packages or new.packages)
    has_checksums = any(package.of_kind("checksum") for package in (*old.packages, *new.packages))
    entries = dict.fromkeys(
        (heading, *notes) for heading, notes in _entries(old, new, usual, has_checksums)
    )
    lines = [f"{'  ' * bool(at)}{shown(line)}" for e in entries for at, line in enumerate(e)]
    if rest := list(_differences(old.rest, new.rest)):
        lines += ["outside the packages:", *(f"  {shown(line)}" for line in rest)]
    if not lines:
        return "No package, version, source or checksum changed: only layout, order or comments.\n"
    whose = "before this change" if old.packages else "in this new file"
    if usual and any(not heading.startswith("removed") for heading, *_ in entries):
        lines.append(f"Unless noted, sources are like most {whose}:")
        lines += [f"  {shown(each)}" for each in sorted(usual)]
    lines.append("Left out: layout, order, comments, and new versions' checksums and metadata.")
    return "".join(f"{line}\n" for line in lines)


def _entries(
    old: Lock, new: Lock, usual: Set[str], has_checksums: bool
) -> Iterator[tuple[str, list[str]]]:
    before, after = _by_name(old.packages), _by_name(new.packages)
    for name in sorted({*before, *after}):
        if len(before[name]) > _MOST_COPIES:
            raise ValueError("too many copies to compare")
        gone = Counter(before[name]) - Counter(after[name])
        replaced = set()
        for package in Counter(after[name]) - Counter(before[name]):
            former = _most_like(package, before[name], gone)
            replaced.add(former)
            place = _place(package, former if former in gone else None)
            if former and former.version == package.version and not _is_patch_of(former, package):
                verb = "changed" if former in gone else "added a copy of"
                yield f"{verb} {_title(package)}", _same_version(former, package, usual) + place
                continue
            notes = list(_new_version(former, package, usual))
            was_checked = former.of_kind("checksum") if former else has_checksums
            if was_checked and not package.of_kind("checksum"):
                notes.append("no checksum")
            if former and former in gone:
                yield f"updated {_title(former)} -> {package.version}", notes + place
            else:
                yield f"added {_title(package)}", notes + place
        kept = {package.version for package in after[name]}
        for package in (package for package in gone if package not in replaced):
            yield (
                f"removed {'a copy of ' * (package.version in kept)}{_title(package)}",
                _place(package),
            )


def _by_name(packages: Iterable[Package]) -> dict[str, list[Package]]:
    named = defaultdict(list)
    for package in packages:
        named[package.name].append(package)
    return named


def _most_like(package: Package, others: list[Package], gone: Container[Package]) -> Package | None:
    def likeness(other: Package) -> tuple[bool, ...]:
        is_same = other.version == package.version
        is_in_place = other.place == package.place
        return is_same, other in gone, is_in_place, other.version[:2] == package.version[:2]

    return max(others, key=likeness, default=None)


def _is_patch_of(former: Package, package: Package) -> bool:
    return package.place == PATCHED != former.place


def _title(package: Package) -> str:
    return f"{package.name} {package.version}".strip()


def _place(package: Package, former: Package | None = None) -> list[str]:
    """A nested copy shadows the others for the code beside it."""
    if former and former.place != package.place:
        return [f"now at {package.place or 'the top'}, was at {former.place or 'the top'}"]
    return [] if package.is_at_the_top else [f"at {package.place}"]


def _unusual(
    sources: Set[Fact], had: Set[Fact], package: Package, usual: Set[str]
) -> Iterator[str]:
    """Wherever the closing line about usual sources would be untrue of this package."""
    for fact in sorted(sources):
        if shape(fact, package) not in usual:
            yield f"source{', as before' * (fact in had)}: {_said(fact)}"
    if fields := lacking(package, usual):
        yield f"not from the usual source: it has no {', '.join(fields)}"


def _new_version(former: Package | None, package: Package, usual: Set[str]) -> Iterator[str]:
    had = former.facts if former else frozenset()
    yield from _unusual(package.of_kind("source"), had, package, usual)
    if former and (lost := shapes(former) - shapes(package)):
        sources = sorted(former.of_kind("source"))
        examples = {shape(fact, former): fact for fact in sources}
        yield from (f"source was: {_said(examples[each])}" for each in sorted(lost))
    yield from _scripts(had, package)
    others = (fact for fact in had ^ package.facts if fact.kind == "other")
    if former and (fields := {_group(fact) for fact in others} - {"sdist", "wheels"}):
        yield f"also changed: {', '.join(sorted(fields))}"


def _same_version(former: Package, package: Package, usual: Set[str]) -> list[str]:
    lost, gained = former.facts - package.facts, package.facts - former.facts
    notes = [*_checksums(former, package), *_scripts(former.facts, package)]
    was, now = ([fact for fact in side if fact.kind == "source"] for side in (lost, gained))
    files = {fact.item for fact in was} & {fact.item for fact in now}
    if not files and shapes(former) == shapes(package) <= usual and (was or now):
        notes.append(f"downloads from the usual source: {len(now)} added, {len(was)} removed")
    else:
        notes += [f"source changed: {line}" for line in _differences({*was}, {*now})]
    groups = defaultdict(list)
    for fact in lost | gained:
        if fact.kind == "other" or (fact.kind == "script" and fact in lost):
            groups[_group(fact)].append(fact)
    for field, changed in sorted(groups.items()):
        detail = "; ".join(_differences(lost & {*changed}, gained & {*changed}))
        brief = f"{field}: {counted(len(changed), 'value')} added or removed"
        notes.append(detail if len(detail) <= _LONGEST_DETAIL else brief)
    return [*notes, *_unusual(package.of_kind("source") - gained, former.facts, package, usual)]


def _checksums(former: Package, package: Package) -> Iterator[str]:
    before, after = former.of_kind("checksum"), package.of_kind("checksum")
    lost, gained = before - after, after - before
    if lost and gained:
        for line in _differences(lost, gained):
            yield f"CHECKSUM CHANGED, though the version did not: {line}"
    elif gained:
        yield f"{counted(len(gained), 'checksum')} added to the same version"
    elif lost:
        yield f"{counted(len(lost), 'checksum')} removed, leaving {len(after)}"


def _scripts(had: Set[Fact], package: Package) -> Iterator[str]:
    for fact in sorted(package.of_kind("script")):
        is_command = fact.field.lower().removeprefix("has").startswith("bin")
        if fact not in had:
            yield f"new {'command' if is_command else 'install script or hook'}: {_said(fact)}"
        elif not is_command:
            yield f"install script or hook, as before: {_said(fact)}"


def _differences(old: Set[Fact], new: Set[Fact]) -> Iterator[str]:
    sides: dict[str, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    for fact in sorted(old ^ new):
        sides[_subject(fact)][fact in new].append(fact.value)
    for subject, (was, now) in sides.items():
        if was and now:
            yield f"{subject} {', '.join(was)} -> {', '.join(now)}"
        else:
            yield f"{subject} {'added' if now else 'removed'} {', '.join(now or was)}"


def _subject(fact: Fact) -> str:
    is_needed = fact.item and not fact.value.endswith(fact.item)
    return f"{fact.field} of {fact.item}" if is_needed else fact.field


def _said(fact: Fact) -> str:
    return f"{_subject(fact)} {fact.value}"


def _group(fact: Fact) -> str:
    return fact.field.removeprefix("installed.").partition(".")[0]
