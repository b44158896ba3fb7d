"""The diff between two trees: measured before it is built, and with no text left as binary."""

import re
import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from bot.core import extent
from bot.core.diff import Diff, FileChange, Patch, as_text, decode, encoding_of, parse_diff
from bot.core.globs import matcher
from bot.workspace.process import line

if TYPE_CHECKING:
    from bot.workspace.repository import Repository

# Source files are read whatever bytes they hold, so that none can pass as binary.
_SOURCE_ENDINGS = """bash c cc cfg cjs cpp cs css cxx dart ex exs gitattributes go gradle h hpp html
ini java js json jsx kt lock lua m md mjs php pl ps1 py pyi rb rs scala sh sql sum svelte swift tf
toml ts tsx vue xml yaml yml zsh"""
SOURCE_FILES = ("Dockerfile", "Makefile", *(f"*.{end}" for end in _SOURCE_ENDINGS.split()))
SOURCE_DRIVER = "source"
_is_source = matcher(SOURCE_FILES)

# With git's own idea of what is binary, as on GitHub, so that the hunks are GitHub's too.
_DIFF = ("-c", f"diff.{SOURCE_DRIVER}.binary=auto", "diff-tree", "-r", "-z")
_RENAMES = ("-M", f"-l{extent.MAX_FILES}")
_COUNTS = re.compile(rb"(\d+|-)\t(\d+|-)\t(?:\0[^\0]+\0)?([^\0]+)\0")
_RECORDS = re.compile(rb"(?::[^\0R]+(?:R\d+\0[^\0]+)?\0[^\0]+\0)*+")
_CONTROL = bytes({*range(1, 32)} - {*b"\t\n\f\r\x1b"})

_Texts = tuple[bytes, bytes]  # old and new, in UTF-8


def compare(repository: "Repository", old: str, new: str) -> Diff:
    extent.check_files(_fewest_files(repository, old, new))
    files, lines = _measure(repository, *_RENAMES, old, new)
    extent.check_files(len(files))
    extent.check_lines(lines)

    sizes = repository.sizes(blob for file in files for blob in file.blobs)
    edited = [file for file in files if file.old_blob != file.blob]
    volume = {f.path: sum(sizes[blob] for blob in f.blobs) for f in edited if f.path in lines}
    extent.check_bytes(volume)

    suspects = [file for file in edited if file.path not in lines]
    decoded = _decode(repository, suspects, lines, volume)
    diff = parse_diff(repository.git(*_DIFF, "--raw", "--patch", *_RENAMES, old, new))
    return Diff(tuple(_merged(file, decoded.get(_identity(file))) for file in diff.files))


def _fewest_files(repository: "Repository", old: str, new: str) -> int:
    """Were every deletion half of a rename. Finding out takes time."""
    listing = repository.git(*_DIFF, "--name-status", old, new)
    statuses = Counter(listing.split(b"\0")[:-1:2])
    return statuses.total() - min(statuses[b"A"], statuses[b"D"])


def _measure(repository: "Repository", *what: str) -> tuple[Sequence[FileChange], dict[str, int]]:
    """The files, as yet without hunks, and the changed lines of each that git takes for text."""
    output = repository.git(*_DIFF, "--raw", "--numstat", *what)
    end = records.end() if (records := _RECORDS.match(output)) else 0
    rows = _COUNTS.findall(output, end)
    lines = {decode(path): int(plus) + int(minus) for plus, minus, path in rows if plus != b"-"}
    return parse_diff(output[:end]).files, lines


def _decode(
    repository: "Repository",
    suspects: Sequence[FileChange],
    lines: dict[str, int],
    volume: dict[str, int],
) -> dict[tuple[str, ...], FileChange]:
    """Those that are text after all, with the hunks of their decoded versions."""
    files: list[FileChange] = []
    with tempfile.TemporaryDirectory() as folder:
        for file, old, new in repository.versions(suspects, extent.MAX_BYTES):
            if texts := _texts(file, old, new):
                volume[file.path] = sum(map(len, texts))
                extent.check_bytes(volume)
                for side, text in enumerate(texts):
                    Path(folder, f"{side}-{len(files)}").write_bytes(text)
                files.append(replace(file, encodings=(encoding_of(old), encoding_of(new))))
        if not files:
            return {}
        trees = [_tree(repository, f"{folder}/{side}-", len(files)) for side in (0, 1)]
    _, counted = _measure(repository, *trees)
    extent.check_lines(lines | {files[int(name)].path: n for name, n in counted.items()})
    patches = parse_diff(repository.git(*_DIFF, "--raw", "--patch", *trees)).files
    hunks = {int(patch.path): patch.hunks for patch in patches}
    return {_identity(f): replace(f, hunks=hunks.get(n, Patch())) for n, f in enumerate(files)}


def _texts(file: FileChange, old: bytes, new: bytes) -> _Texts | None:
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
    if _is_source(path) or content.startswith(b"#!") or (was_text and _is_legible(content)):
        return decode(content)
    return None


def _is_legible(content: bytes) -> bool:
    controls = len(content) - len(content.translate(None, _CONTROL))
    return controls * 50 < len(content) - content.count(0)


def _without_nuls(text: str) -> bytes:
    return text.replace("\0", "␀").encode()


def _tree(repository: "Repository", prefix: str, count: int) -> str:
    """The files `prefix`0, `prefix`1 and so on, each under its number."""
    paths = "".join(f"{prefix}{number}\n" for number in range(count)).encode()
    blobs = line(repository.git("hash-object", "-w", "--no-filters", "--stdin-paths", stdin=paths))
    rows = "".join(f"100644 blob {blob}\t{number}\n" for number, blob in enumerate(blobs.split()))
    return line(repository.git("mktree", stdin=rows.encode()))


def _identity(file: FileChange) -> tuple[str, ...]:
    return file.path, *file.blobs


def _merged(file: FileChange, decoded: FileChange | None) -> FileChange:
    if not decoded:
        return file
    # A submodule has no blob to decode: its commit is only in git's own hunk.
    is_submodule = "submodule" in (file.old_kind, file.kind)
    hunks = (*decoded.hunks, *file.hunks) if is_submodule else decoded.hunks
    return replace(decoded, has_nul=True, hunks=hunks)
