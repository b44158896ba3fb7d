"""A change, parsed from the output of `git diff-tree -r -z --raw --patch`."""

import codecs
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from unidiff.patch import Hunk, PatchSet

from bot.core.errors import GatecrewError

Side = Literal["LEFT", "RIGHT"]

# With room for an agent's own reading, what a context of a million tokens holds.
MAX_DIFF_BYTES = 2_000_000
BINARY = "binary"
_STRAY_NULS = 4

_STATUSES = {"A": "added", "D": "deleted", "M": "modified", "R": "renamed", "T": "replaced"}
_KINDS = {
    "100644": "plain file",
    "100755": "executable",
    "120000": "symlink",
    "160000": "submodule",
}
_PATCH_START = re.compile(rb"^diff --git ", re.MULTILINE)
_HUNK_START = re.compile(rb"^@@ ", re.MULTILINE)
_BINARY = re.compile(rb"^Binary files ", re.MULTILINE)


@dataclass(frozen=True)
class FileChange:
    path: str
    old_path: str
    status: str
    old_kind: str | None
    kind: str | None
    old_blob: str | None
    blob: str | None
    binary: bool
    has_nul: bool
    hunks: tuple[Hunk, ...]
    encodings: tuple[str, str] | None = None  # old and new, if the text had to be decoded

    @property
    def skip_reason(self) -> str | None:
        return "binary file" if self.binary else None

    @property
    def side(self) -> Side:
        """Whose line numbers findings use: the new file's, unless there is none."""
        return "LEFT" if self.status == "deleted" else "RIGHT"

    @property
    def added_lines(self) -> frozenset[int]:
        return frozenset(n.target_line_no or 0 for hunk in self.hunks for n in hunk if n.is_added)

    @property
    def removed_lines(self) -> frozenset[int]:
        return frozenset(n.source_line_no or 0 for hunk in self.hunks for n in hunk if n.is_removed)

    def shows(self, line: int) -> bool:
        """Whether a review comment can be placed on this line."""
        return any(line in self._lines_of(hunk) for hunk in self.hunks)

    def _lines_of(self, hunk: Hunk) -> range:
        if self.side == "LEFT":
            return range(hunk.source_start, hunk.source_start + hunk.source_length)
        return range(hunk.target_start, hunk.target_start + hunk.target_length)

    @property
    def description(self) -> str:
        facts = [f"renamed from {_shown(self.old_path)}" if self._moved else self.status]
        if self.old_kind and self.kind and self.old_kind != self.kind:
            facts.append(f"was {self.old_kind}, now {self.kind}")
        elif (kind := self.kind or self.old_kind) != "plain file":
            facts.append(str(kind))
        if self.encodings and len(set(self.encodings)) > 1 and self.old_blob and self.blob:
            facts.append("was {}, now {}".format(*self.encodings))
        if self.binary:
            facts.append("binary, not shown")
        return f"{_shown(self.path)} ({'; '.join(facts)})"

    @property
    def size(self) -> str:
        return f"+{sum(h.added for h in self.hunks)} -{sum(h.removed for h in self.hunks)}"

    @property
    def _moved(self) -> bool:
        return self.old_path != self.path

    def numbered(self) -> str:
        """The change as a model reads it, each line behind the number that a finding cites."""
        return "".join([f"=== {self.description}\n", *self._numbered_lines()])

    def _numbered_lines(self) -> Iterator[str]:
        for hunk in self.hunks:
            yield f"@@ {hunk.section_header}".rstrip() + "\n"
            for line in hunk:
                number = line.source_line_no if self.side == "LEFT" else line.target_line_no
                text = line.value.removesuffix("\n").replace("\r", "␍")
                yield f"{number or '':>4} {line.line_type}{text}\n"


@dataclass(frozen=True)
class Diff:
    files: tuple[FileChange, ...]

    @cached_property
    def by_path(self) -> dict[str, FileChange]:
        return {file.path: file for file in self.files}

    def within(self, paths: Collection[str] | None) -> "Diff":
        if paths is None:
            return self
        return Diff(tuple(file for file in self.files if {file.path, file.old_path} & {*paths}))

    def numbered(self) -> str:
        return "\n".join(file.numbered() for file in self.files)


def parse_diff(output: bytes) -> Diff:
    """Paths come from the NUL-separated listing, because patch headers quote them ambiguously."""
    listing, _, patch_text = output.partition(b"\0\0")
    patches = iter(_PATCH_START.split(patch_text)[1:])
    changes = []
    for record, old_path, path in _records(listing):
        # Git shows a change of type as a deletion and then an addition.
        parts = [next(patches) for _ in range(2 if record.endswith("T") else 1)]
        changes.append((record, old_path, path, parts))
    if len(patch_text) > MAX_DIFF_BYTES:
        _, _, largest, _ = max(changes, key=lambda change: len(change[3][-1]))
        raise GatecrewError(
            f"This change is too large to read: {len(patch_text):,} bytes of diff, where the limit "
            f"is {MAX_DIFF_BYTES:,}. Split it into smaller ones. Its largest file is {largest}."
        )
    return Diff(tuple(_file_change(*change) for change in changes))


def _records(listing: bytes) -> Iterator[tuple[str, str, str]]:
    """Each record is followed by its path, and a rename's by two."""
    fields = iter(decode(listing).split("\0") if listing else ())
    for record in fields:
        old_path = next(fields)
        yield record, old_path, next(fields) if " R" in record else old_path


def _file_change(record: str, old_path: str, path: str, patches: list[bytes]) -> FileChange:
    old_mode, mode, old_blob, blob, status = record.removeprefix(":").split()
    return FileChange(
        path=path,
        old_path=old_path,
        status=_STATUSES[status[0]],
        old_kind=_KINDS.get(old_mode),
        kind=_KINDS.get(mode),
        old_blob=old_blob if old_mode.startswith(("10", "12")) else None,
        blob=blob if mode.startswith(("10", "12")) else None,
        binary=any(_BINARY.search(patch) for patch in patches),
        has_nul=any(b"\0" in patch for patch in patches),
        hunks=tuple(hunk for patch in patches for hunk in parse_hunks(patch)),
    )


def parse_hunks(patch: bytes) -> tuple[Hunk, ...]:
    if not (first := _HUNK_START.search(patch)):
        return ()
    return tuple(PatchSet("--- a\n+++ b\n" + decode(patch[first.start() :]))[0])


def decode(data: bytes) -> str:
    return data.decode(errors="backslashreplace")


def encoding_of(content: bytes) -> str:
    """To git one NUL makes a file binary, which would hide it from review."""
    nuls = content.count(0)
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) and nuls > len(content) // 4:
        return "UTF-16"
    return "UTF-8" if nuls <= _STRAY_NULS else BINARY


def as_text(content: bytes) -> str | None:
    encoding = encoding_of(content)
    return None if encoding == BINARY else content.decode(encoding, errors="backslashreplace")


def plain_text(content: bytes) -> str | None:
    """The same text whatever editor saved it, or None if it is binary."""
    text = as_text(content)
    return text and text.removeprefix("\ufeff").replace("\r\n", "\n")


def _shown(path: str) -> str:
    return path if path.isprintable() else repr(path)
