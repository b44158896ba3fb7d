"""Both versions of each changed file, from git's objects."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from bot.analysis.static import programs
from bot.analysis.static.source import Change, Source
from bot.core.diff import FileChange, as_text
from bot.workspace.repository import Repository

MAX_FILE_BYTES = 500_000
_TOO_SMALL_TO_STALL = 30_000
_REGULAR = ("plain file", "executable")

Version = tuple[str, str]  # a path, and the blob at it


def read_sources(repository: Repository, versions: Collection[Version]) -> dict[Version, Source]:
    contents = repository.blobs((blob for _, blob in versions), MAX_FILE_BYTES)
    texts = {blob: as_text(content) for blob, content in contents.items()}
    sources = {(path, blob): Source(path, texts.get(blob)) for path, blob in versions}
    large = {v: s for v, s in sources.items() if len(s.text) > _TOO_SMALL_TO_STALL and s.grammar}
    answers = programs.ask("ast-grep", "trial.py", [(s.grammar, s.text) for s in large.values()])
    for (path, blob), tractable in zip(large, answers, strict=True):
        if not tractable:
            sources[path, blob] = Source(path, None)
    return sources


def read_changes(repository: Repository, files: Sequence[FileChange]) -> list[Change]:
    versions = [version for file in files for version in _versions(file) if version]
    sources = read_sources(repository, versions)
    return [_change(file, sources) for file in files]


def _versions(file: FileChange) -> tuple[Version | None, Version | None]:
    """The old and the new. A symlink or a submodule is neither."""
    old = (file.old_path, file.old_blob) if file.old_blob and file.old_kind in _REGULAR else None
    return old, (file.path, file.blob) if file.blob and file.kind in _REGULAR else None


def _change(file: FileChange, sources: dict[Version, Source]) -> Change:
    old, new = _versions(file)
    return Change(
        replace(sources[old], changed=file.removed_lines) if old else None,
        replace(sources[new], changed=file.added_lines) if new else None,
    )
