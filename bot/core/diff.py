"""A change, parsed from the output of `git diff-tree -r -z --raw --patch`."""

import codecs
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, Literal

from unidiff.patch import Hunk, Line, PatchSet

Side = Literal["LEFT", "RIGHT"]

BINARY = "binary"
UTF16_MARKS = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_STRAY_NULS = 4
_ASCII_RUN = re.compile(rb"[ -~]{6,}")
_EAST_ASIAN_CHARSETS = ("gb2312", "cp932", "cp949", "cp950")

_STATUSES = {"A": "added", "D": "deleted", "M": "modified", "R": "renamed", "T": "replaced"}
_KINDS = {
    "100644": "plain file",
    "100755": "executable",
    "120000": "symlink",
    "160000": "submodule",
}
_PATCH_START = re.compile(rb"^diff --git ", re.MULTILINE)


@dataclass(frozen=True)
class Patch(Sequence[Hunk]):
    """A file's hunks as git wrote them, parsed when one is first wanted."""

    text: bytes = b""

    @cached_property
    def _hunks(self) -> Sequence[Hunk]:
        return PatchSet("--- a\n+++ b\n" + decode(self.text))[0] if self.text else ()

    def __getitem__(self, index: Any) -> Any:
        return self._hunks[index]

    def __len__(self) -> int:
        return len(self._hunks)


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
    has_nul: bool  # near the start of either version, so that git and GitHub take it for binary
    hunks: Sequence[Hunk]
    encodings: tuple[str, str] | None = None  # old and new, if the text had to be decoded
    has_utf8_path: bool = True  # JSON can name no other
    reduction: str | None = None  # what is read in place of the hunks
    piece: tuple[int, int] | None = None  # which, and of how many, if the file had to be cut

    @property
    def is_reduced(self) -> bool:
        return self.reduction is not None

    @property
    def blobs(self) -> list[str]:
        return [blob for blob in (self.old_blob, self.blob) if blob]

    @property
    def skip_reason(self) -> str | None:
        if not self.binary:
            return None
        return "binary file, apart from its change of mode" if self.changes_mode else "binary file"

    @property
    def changes_mode(self) -> bool:
        return bool(self.old_kind and self.kind) and self.old_kind != self.kind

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

    def shows(self, line: int, end: int | None = None) -> bool:
        """Whether a review comment can be placed on this line, or on the lines from it to `end`."""
        last = line if end is None else end
        if self.has_nul or not self.has_utf8_path or last < line:
            return False
        return any(line in lines and last in lines for lines in map(self._lines_of, self.hunks))

    def _lines_of(self, hunk: Hunk) -> range:
        if self.side == "LEFT":
            return range(hunk.source_start, hunk.source_start + hunk.source_length)
        return range(hunk.target_start, hunk.target_start + hunk.target_length)

    @property
    def description(self) -> str:
        facts = [f"renamed from {shown(self.old_path)}" if self._moved else self.status]
        if self.changes_mode:
            facts.append(f"was {self.old_kind}, now {self.kind}")
        elif (kind := self.kind or self.old_kind) != "plain file":
            facts.append(str(kind))
        if self.encodings and len(set(self.encodings)) > 1 and self.old_blob and self.blob:
            facts.append("was {}, now {}".format(*self.encodings))
        if self.binary:
            facts.append("binary, not shown")
        elif self.status in ("added", "deleted") and self.counts == (0, 0) and not self.piece:
            facts.append("empty")
        if self.is_reduced:
            facts.append("lock file, reduced to what changed")
        if self.piece:
            facts.append("piece {} of {}".format(*self.piece))
        return f"{shown(self.path)} ({'; '.join(facts)})"

    @property
    def counts(self) -> tuple[int, int]:
        """Of added and of removed lines."""
        if isinstance(self.hunks, Patch):
            return self.hunks.text.count(b"\n+"), self.hunks.text.count(b"\n-")
        return sum(h.added for h in self.hunks), sum(h.removed for h in self.hunks)

    @property
    def size(self) -> str:
        return "+{} -{}".format(*self.counts)

    @property
    def _moved(self) -> bool:
        return self.old_path != self.path

    def numbered(self) -> str:
        """The change as a model reads it, each line behind the number that a finding cites."""
        body = map(self.numbered_hunk, self.hunks) if self.reduction is None else [self.reduction]
        return "".join([f"=== {self.description}\n", *body])

    def numbered_hunk(self, hunk: Hunk) -> str:
        heading = f"@@ {hunk.section_header}".rstrip() + "\n"
        return "".join([heading, *map(self.numbered_line, hunk)])

    def numbered_line(self, line: Line) -> str:
        number = line.source_line_no if self.side == "LEFT" else line.target_line_no
        text = line.value.removesuffix("\n").replace("\r", "␍")
        return f"{number or '':>4} {line.line_type}{text}\n"


@dataclass(frozen=True)
class Diff:
    files: tuple[FileChange, ...]

    @cached_property
    def by_path(self) -> dict[str, FileChange]:
        return {file.path: file for file in self.files}

    def within(self, paths: Collection[str] | None) -> "Diff":
        if paths is None:
            return self
        wanted = set(paths)
        return Diff(tuple(file for file in self.files if {file.path, file.old_path} & wanted))

    def numbered(self) -> str:
        return "\n".join(file.numbered() for file in self.files)


def parse_diff(output: bytes) -> Diff:
    """Paths come from the NUL-separated listing, because patch headers quote them ambiguously."""
    listing, _, patch_text = output.partition(b"\0\0")
    patches = iter(_PATCH_START.split(patch_text)[1:])
    files = []
    for record, old_path, path in _records(listing):
        # Git shows a change of type as a deletion and then an addition.
        parts = [next(patches, b"") for _ in range(2 if record.endswith("T") else 1)]
        files.append(_file_change(record, old_path, path, parts))
    return Diff(tuple(files))


def _records(listing: bytes) -> Iterator[tuple[str, bytes, bytes]]:
    """Each record is followed by its path, and a rename's by two."""
    fields = filter(None, listing.split(b"\0"))
    for record in fields:
        old_path = next(fields)
        yield record.decode(), old_path, next(fields) if b" R" in record else old_path


def _file_change(record: str, old_path: bytes, path: bytes, patches: list[bytes]) -> FileChange:
    old_mode, mode, old_blob, blob, status = record.removeprefix(":").split()
    binary = any(b"\nBinary files " in patch for patch in patches)
    bodies = (patch.partition(b"\n@@ ")[2] for patch in patches)
    return FileChange(
        path=decode(path),
        old_path=decode(old_path),
        status=_STATUSES[status[0]],
        old_kind=_KINDS.get(old_mode),
        kind=_KINDS.get(mode),
        old_blob=old_blob if old_mode.startswith(("10", "12")) else None,
        blob=blob if mode.startswith(("10", "12")) else None,
        binary=binary,
        has_nul=binary,
        hunks=Patch(b"".join(b"@@ " + body for body in bodies if body)),
        has_utf8_path=decode(path).encode() == path,
    )


def decode(data: bytes) -> str:
    return data.decode(errors="backslashreplace")


def encoding_of(content: bytes) -> str:
    """To git one NUL makes a file binary, which would hide it from review."""
    nuls = content.count(0)
    is_marked = content[:2] in UTF16_MARKS and not _hides_ascii(content)
    if is_marked and nuls > len(content) // 4:
        return "UTF-16"
    if nuls <= _STRAY_NULS:
        return "UTF-8"
    # Outside the Latin script, UTF-16 has few NULs.
    is_wide = is_marked and not {"\0", "\ufffd"} & set(content.decode("UTF-16", errors="replace"))
    return "UTF-16" if is_wide else BINARY


def _hides_ascii(marked: bytes) -> bool:
    """Read as UTF-16, ASCII becomes East Asian characters, but many that nobody writes."""
    for run in _ASCII_RUN.finditer(marked):
        pairs = run[0][run.start() % 2 :]
        if sum(map(_is_rare, pairs.decode(UTF16_MARKS[marked[:2]], errors="ignore"))) > 1:
            return True
    return False


@cache
def _is_rare(character: str) -> bool:
    return not any(character.encode(charset, errors="ignore") for charset in _EAST_ASIAN_CHARSETS)


def as_text(content: bytes) -> str | None:
    encoding = encoding_of(content)
    return None if encoding == BINARY else content.decode(encoding, errors="backslashreplace")


def plain_text(content: bytes) -> str | None:
    """The same text whatever editor saved it, or None if it is binary."""
    text = as_text(content)
    return text and text.removeprefix("\ufeff").replace("\r\n", "\n")


def shown(path: str) -> str:
    return path if path.isprintable() else repr(path)


def paths_of(files: Iterable[FileChange]) -> tuple[str, ...]:
    """With the old names of those that were renamed."""
    return tuple(dict.fromkeys(path for file in files for path in (file.path, file.old_path)))
