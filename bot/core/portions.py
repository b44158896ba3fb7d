"""A large change as portions that one agent can read, and a map of the whole."""

import math
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from bot.core.diff import Diff, FileChange, shown
from bot.core.paths import is_lock_file, is_test
from bot.core.pieces import cut
from bot.core.text import counted

PORTION_SIZE = 160_000
OVERVIEW_SIZE = 12_000
_WORTH_A_WHOLE_FOLDER = 1.25  # times as many portions as the tightest packing needs
_STRETCHES = 30

_TEST_MARK = re.compile(r"^test_|[_-](tests?|spec)$|(?<=[a-z0-9])(Tests?|IT)$")
_MANIFEST = re.compile(r"(pyproject|Cargo)\.toml|(package|composer)\.json|go\.mod|Gemfile|Pipfile")


@dataclass(frozen=True)
class Portion:
    files: tuple[FileChange, ...]
    text: str


_Bundle = list[Portion]  # files or pieces, one in each, that should stay together


def split(diff: Diff, size: int = PORTION_SIZE) -> tuple[Portion, ...]:
    singles = [_single(file) for file in diff.files]
    if _length(singles) <= size + 1:
        return (_joined(singles),)
    families = _families(singles)
    by_folder: dict[str, list[_Bundle]] = defaultdict(list)
    for (folder, _), family in sorted(families.items()):
        by_folder[folder] += _fitting(family, size)
    tight = _packed((bundle for bundles in by_folder.values() for bundle in bundles), size)
    tidy = _packed((b for bundles in by_folder.values() for b in _whole(bundles, size)), size)
    is_affordable = len(tidy) <= math.ceil(len(tight) * _WORTH_A_WHOLE_FOLDER)
    return tuple(map(_joined, tidy if is_affordable else tight))


def _single(file: FileChange) -> Portion:
    return Portion((file,), file.numbered())


def _joined(bundle: _Bundle) -> Portion:
    files = tuple(file for single in bundle for file in single.files)
    return Portion(files, "\n".join(single.text for single in bundle))


def _length(bundle: _Bundle) -> int:
    return sum(len(single.text) + 1 for single in bundle)


def _families(singles: Iterable[Portion]) -> dict[tuple[str, str], _Bundle]:
    """By folder and name. A test goes with the file of its name whose path is most like its own."""
    places = [(single, *_place(single.files[0].path)) for single in singles]
    homes = defaultdict(list)
    for single, folder, name in places:
        if not is_test(single.files[0].path):
            homes[name].append((folder, set(folder.split("/"))))
    families = defaultdict(list)
    for single, folder, name in places:
        if name and homes[name] and is_test(single.files[0].path):
            words = set(folder.split("/"))
            folder, _ = min(homes[name], key=lambda home: len(home[1] ^ words))
        families[folder, name].append(single)
    return families


def _place(path: str) -> tuple[str, str]:
    folder, name = posixpath.split(path)
    if _MANIFEST.fullmatch(name) or is_lock_file(name):
        return folder, ""
    return folder, _TEST_MARK.sub("", name.lstrip(".").partition(".")[0])


def _fitting(family: _Bundle, size: int) -> list[_Bundle]:
    if _length(family) <= size:
        return [family]
    parts = (
        [single] if len(single.text) <= size else map(_single, cut(single.files[0], size))
        for single in family
    )
    return [[single] for part in parts for single in part]


def _whole(bundles: list[_Bundle], size: int) -> list[_Bundle]:
    everything = [single for bundle in bundles for single in bundle]
    return [everything] if _length(everything) <= size else bundles


def _packed(bundles: Iterable[_Bundle], size: int) -> list[_Bundle]:
    """Each into the first portion with room."""
    portions: list[_Bundle] = []
    rooms: list[int] = []
    for bundle in bundles:
        needed = _length(bundle)
        at = next((at for at, room in enumerate(rooms) if room >= needed), len(rooms))
        if at == len(rooms):
            portions.append([])
            rooms.append(size)
        portions[at] += bundle
        rooms[at] -= needed
    return portions


@dataclass(frozen=True)
class _Row:
    file: FileChange
    skip_reason: str | None
    parts: Sequence[int]

    def __str__(self) -> str:
        notes = [f"skipped: {self.skip_reason}"] if self.skip_reason else _part_notes(self.parts)
        return ", ".join([f"- {self.file.description} {self.file.size}", *notes]) + "\n"


def overview(diff: Diff, skipped: Mapping[str, str], portions: Sequence[Portion]) -> str:
    """A line for each file or, where that would be too long, for each folder."""
    parts = defaultdict(list)
    for number, portion in enumerate(portions if len(portions) > 1 else (), 1):
        for file in portion.files:
            parts[file.path].append(number)
    files = sorted(diff.files, key=lambda file: file.path)
    rows = [_Row(file, skipped.get(file.path), parts[file.path]) for file in files]
    return next(text for text in _ever_shorter(rows) if len(text) <= OVERVIEW_SIZE).rstrip("\n")


def _ever_shorter(rows: Sequence[_Row]) -> Iterator[str]:
    yield "".join(map(str, rows))
    for depth in range(min(max(row.file.path.count("/") for row in rows), 12), 0, -1):
        yield _by_folder(rows, lambda path, depth=depth: "/".join(path.split("/")[:-1][:depth]))
    step = math.ceil(len(rows) / _STRETCHES)
    stretches = (rows[start : start + step] for start in range(0, len(rows), step))
    yield "".join(_folded(f"{_brief(s[0])} to {_brief(s[-1])}", s) for s in stretches)
    yield _folded("./", rows)


def _by_folder(rows: Sequence[_Row], folder_of: Callable[..., str]) -> str:
    """With what room is left, the smallest folders are listed in full."""
    folders = defaultdict(list)
    for row in rows:
        folders[folder_of(row.file.path)].append(row)
    full = {folder: "".join(map(str, inside)) for folder, inside in folders.items()}
    texts = {name: _folded(f"{shown(name) or '.'}/", inside) for name, inside in folders.items()}
    room = OVERVIEW_SIZE - sum(map(len, texts.values()))
    for folder in sorted(folders, key=lambda folder: len(full[folder]) - len(texts[folder])):
        if (room := room - len(full[folder]) + len(texts[folder])) >= 0:
            texts[folder] = full[folder]
    return "".join(texts.values())


def _folded(label: str, rows: Sequence[_Row]) -> str:
    statuses = Counter(row.file.status for row in rows)
    reasons = Counter(row.skip_reason for row in rows if row.skip_reason)
    kinds = ", ".join(f"{count} {status}" for status, count in statuses.items())
    added, removed = map(sum, zip(*(row.file.counts for row in rows), strict=True))
    notes = _part_notes([number for row in rows for number in row.parts])
    notes += [f"{count} skipped: {reason}" for reason, count in reasons.most_common(2)]
    if others := sum(count for _, count in reasons.most_common()[2:]):
        notes.append(f"{others} skipped for other reasons")
    head = f"- {label} ({counted(len(rows), 'file')}: {kinds}) +{added} -{removed}"
    return ", ".join([head, *notes]) + "\n"


def _brief(row: _Row) -> str:
    path = shown(row.file.path)
    return path if len(path) <= 80 else f"{path[:79]}…"


def _part_notes(numbers: Sequence[int]) -> list[str]:
    """Such as "parts 1-3 and 7"."""
    ordered = sorted(set(numbers))
    runs = ([n for _, n in run] for _, run in groupby(enumerate(ordered), lambda x: x[1] - x[0]))
    spans = " and ".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)
    return [f"part{'s' * (len(ordered) > 1)} {spans}"] if ordered else []
