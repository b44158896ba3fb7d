"""Both versions of each changed file, from git's objects."""

from collections.abc import Iterable, Sequence

from bot.analysis.static.source import Change, Source
from bot.core.diff import FileChange, as_text
from bot.workspace.repository import Repository

MAX_FILE_BYTES = 500_000
_REGULAR = ("plain file", "executable")


def read_texts(repository: Repository, blobs: Iterable[str]) -> dict[str, str | None]:
    contents = repository.blobs(blobs, MAX_FILE_BYTES)
    return {blob: as_text(content) for blob, content in contents.items()}


def read_changes(repository: Repository, files: Sequence[FileChange]) -> list[Change]:
    blobs = (blob for file in files if not file.binary for blob in (file.old_blob, file.blob))
    texts = read_texts(repository, filter(None, blobs))
    return [_change(file, texts) for file in files]


def _change(file: FileChange, texts: dict[str, str | None]) -> Change:
    lines = [line for hunk in file.hunks for line in hunk]
    removed = frozenset(line.source_line_no or 0 for line in lines if line.is_removed)
    added = frozenset(line.target_line_no or 0 for line in lines if line.is_added)
    before = Source(file.old_path, texts.get(file.old_blob or ""), removed)
    after = Source(file.path, texts.get(file.blob or ""), added)
    return Change(
        before if file.old_kind in _REGULAR else None, after if file.kind in _REGULAR else None
    )
