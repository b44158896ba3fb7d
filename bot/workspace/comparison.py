"""The diff between two trees: measured before it is built, and with no text left as binary."""

import os
import re
import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from bot.core import extent
from bot.core.diff import UTF16_MARKS, Diff, FileChange, as_text, decode, encoding_of, parse_diff
from bot.core.paths import is_text
from bot.workspace.process import line

if TYPE_CHECKING:
    from bot.workspace.repository import Repository

SOURCE_DRIVER = "source"

# With git's own idea of what is binary, as on GitHub, so that the hunks are GitHub's too.
_DIFF = ("-c", f"diff.{SOURCE_DRIVER}.binary=auto", "diff-tree", "-r", "-z")
_RECORD = re.compile(rb":(\d+) (\d+) (\w+) (\w+) (?:R\d+\0[^\0]+|\w)\0[^\0]+\0")
_COUNTS = re.compile(rb"(\d+|-)\t(\d+|-)\t(?:\0[^\0]+\0)?[^\0]+\0")
_CONTROL = bytes({*range(1, 32)} - {*b"\t\n\f\r\x1b"})


@dataclass
class _Pair:
    """A file's two versions, before they are compared."""

    file: FileChange  # as yet without hunks
    modes: tuple[str, str]
    ids: list[str]
    lines: int | None  # None if git takes it for binary
    size: int = 0


def compare(repository: "Repository", old: str, new: str) -> Diff:
    extent.check_files(_fewest_files(repository, old, new))
    pairs = _measure(repository, "-M", f"-l{extent.MAX_FILES}", old, new)
    extent.check_files(len(pairs))
    sizes = repository.sizes(blob for pair in pairs for blob in pair.file.blobs)
    edited = [pair for pair in pairs if pair.ids[0] != pair.ids[1]]
    for pair in (pair for pair in edited if pair.lines is not None):
        pair.size = sum(sizes[blob] for blob in pair.file.blobs)
    _check(pairs)

    has_decoded = _decode(repository, list(filter(_is_suspect, pairs)), pairs)
    # In these a file's two versions share a name, so renames are not searched for again.
    trees = [_numbered_tree(repository, pairs, side) for side in (0, 1)]
    if has_decoded:
        for numbered in _measure(repository, *trees):
            pairs[int(numbered.file.path)].lines = numbered.lines
        _check(pairs)
    patches = parse_diff(repository.git(*_DIFF, "--raw", "--patch", *trees)).by_path
    return Diff(tuple(_filled(pair.file, patches.get(str(n))) for n, pair in enumerate(pairs)))


def _check(pairs: Sequence[_Pair]) -> None:
    extent.check_lines({pair.file.path: pair.lines or 0 for pair in pairs})
    extent.check_bytes({pair.file.path: pair.size for pair in pairs})


def _fewest_files(repository: "Repository", old: str, new: str) -> int:
    """Were every deletion half of a rename. Finding out takes time."""
    listing = repository.git(*_DIFF, "--name-status", old, new)
    statuses = Counter(listing.split(b"\0")[:-1:2])
    return statuses.total() - min(statuses[b"A"], statuses[b"D"])


def _measure(repository: "Repository", *what: str) -> list[_Pair]:
    """Git lists a record for each file, and then each one's counts."""
    output = repository.git(*_DIFF, "--raw", "--numstat", *what)
    records, end = [], 0
    while record := _RECORD.match(output, end):
        records.append([field.decode() for field in record.groups()])
        end = record.end()
    rows = zip(parse_diff(output[:end]).files, records, _COUNTS.findall(output, end), strict=True)
    return [
        _Pair(file, (old_mode, mode), ids, None if plus == b"-" else int(plus) + int(minus))
        for file, (old_mode, mode, *ids), (plus, minus) in rows
    ]


def _is_suspect(pair: _Pair) -> bool:
    """Git takes it for binary, and it is edited or has only now been given the name of text."""
    is_renamed_to_text = is_text(pair.file.path) and not is_text(pair.file.old_path)
    return pair.lines is None and (pair.ids[0] != pair.ids[1] or is_renamed_to_text)


def _decode(repository: "Repository", suspects: Sequence[_Pair], pairs: Sequence[_Pair]) -> bool:
    """Give those that are text after all their decoded versions. False if there is none."""
    by_file = {id(pair.file): pair for pair in suspects}
    room = extent.MAX_BYTES - sum(pair.size for pair in pairs)
    slots: dict[Path, tuple[_Pair, int]] = {}
    with tempfile.TemporaryDirectory() as folder:
        for file, old, new in repository.versions([p.file for p in suspects], extent.MAX_BYTES):
            if not (texts := _texts(file, old, new)):
                continue
            pair = by_file[id(file)]
            pair.file = replace(file, has_nul=True, encodings=(encoding_of(old), encoding_of(new)))
            pair.size = sum(map(len, texts))
            if (room := room - pair.size) < 0:
                _check(pairs)
            for side in (side for side, blob in enumerate((file.old_blob, file.blob)) if blob):
                path = Path(folder, str(len(slots)))
                path.write_bytes(texts[side])
                slots[path] = pair, side
        paths = os.fsencode("".join(f"{path}\n" for path in slots))
        store = ("hash-object", "-w", "--no-filters", "--stdin-paths")
        blobs = line(repository.git(*store, stdin=paths)).split() if slots else []
    for (pair, side), blob in zip(slots.values(), blobs, strict=True):
        pair.ids[side] = blob
    return bool(slots)


def _texts(file: FileChange, old: bytes, new: bytes) -> tuple[bytes, bytes] | None:
    """None if the file really is binary. An old version that is counts as empty."""
    before = _text(file.old_path, old, was_text=False)
    after = _text(file.path, new, was_text=bool(before))
    if after is None or (before is None and not file.blob):
        return None
    return _without_nuls(before or ""), _without_nuls(after)


def _text(path: str, content: bytes, *, was_text: bool) -> str | None:
    """A few NULs in a comment must not take a script out of review."""
    if (text := as_text(content)) is not None:
        return text
    claims_to_be_text = is_text(path) or content.startswith((b"#!", *UTF16_MARKS))
    return decode(content) if was_text or claims_to_be_text or _is_legible(content) else None


def _is_legible(content: bytes) -> bool:
    controls = len(content) - len(content.translate(None, _CONTROL))
    return controls * 50 < len(content) - content.count(0)


def _without_nuls(text: str) -> bytes:
    return text.replace("\0", "␀").encode()


def _numbered_tree(repository: "Repository", pairs: Sequence[_Pair], side: int) -> str:
    rows = "".join(
        f"{mode} {'commit' if mode == '160000' else 'blob'} {pair.ids[side]}\t{number}\n"
        for number, pair in enumerate(pairs)
        if (mode := pair.modes[side]) != "000000"
    )
    return line(repository.git("mktree", "--missing", stdin=rows.encode()))


def _filled(file: FileChange, patch: FileChange | None) -> FileChange:
    if not patch:
        return file
    has_nul = file.has_nul or patch.binary
    return replace(file, hunks=patch.hunks, binary=patch.binary, has_nul=has_nul)
