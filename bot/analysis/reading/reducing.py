"""The diff as the agents read it."""

from collections.abc import Collection
from dataclasses import replace

from bot.analysis.reading.lock_changes import describe
from bot.analysis.reading.lock_formats import reader_of
from bot.analysis.reading.locks import Lock
from bot.core.diff import Diff, FileChange
from bot.workspace.repository import Repository

_MAX_LOCK_BYTES = 20_000_000


def readable(repository: Repository, diff: Diff, skipped: Collection[str]) -> Diff:
    """Without the skipped files, and with lock files reduced to what changed in them."""
    left_out = set(skipped)
    # A binary file's heading is all there is of it, and tells of a new mode.
    files = [f for f in diff.files if f.path not in left_out or (f.binary and f.changes_mode)]
    versions = repository.versions(list(filter(_is_reducible, files)), _MAX_LOCK_BYTES)
    reduced = {id(file): _reduced(file, old, new) for file, old, new in versions}
    return Diff(tuple(reduced.get(id(file), file) for file in files))


def _is_reducible(file: FileChange) -> bool:
    is_regular = not {file.old_kind, file.kind} & {"symlink", "submodule"}
    is_known = reader_of(file.path) is not None and reader_of(file.path) is reader_of(file.old_path)
    return is_regular and is_known and file.old_blob != file.blob


def _reduced(file: FileChange, old: bytes, new: bytes) -> FileChange:
    try:
        return replace(file, reduction=describe(_read(file.path, old), _read(file.path, new)))
    except (ValueError, TypeError, AttributeError, LookupError, RecursionError):
        # Bad syntax, a value of the wrong shape, or nesting too deep: it is read whole.
        return file


def _read(path: str, content: bytes) -> Lock:
    read = reader_of(path)
    text = content.decode("utf-8-sig").replace("\r\n", "\n")
    return read(text) if read and text.strip() else Lock()
