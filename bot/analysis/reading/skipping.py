"""Which files are not read. Every rule is the base branch's, so a change cannot excuse itself."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from posixpath import basename

from bot.analysis.house_rules import is_house_rule
from bot.analysis.reading.signs import generated_name, has_generated_header, vendored_folders
from bot.core.config import CONFIG_PATH
from bot.core.diff import Diff, FileChange, paths_of, shown
from bot.core.globs import matcher
from bot.core.paths import is_lock_file
from bot.workspace.repository import Repository

_MARKS = {"linguist-generated": "generated", "linguist-vendored": "vendored"}
_ON, _OFF = ("set", "true"), ("unset", "false")
_MAX_HEADED_BYTES = 20_000_000
_steers = matcher([".gitattributes", ".gitmodules", f"/{CONFIG_PATH}", "/.github/workflows/"])


@dataclass(frozen=True)
class _Base:
    """What the base branch says of the changed paths."""

    is_excluded: Callable[[str], bool]
    globs: Mapping[str, Callable[[str], bool]]
    attributes: Mapping[str, Mapping[str, str]]
    blobs: Mapping[str, str]
    vendored: frozenset[str]

    def excluded(self, path: str) -> str | None:
        if not self.is_excluded(path):
            return None
        glob = next(glob for glob, matches in self.globs.items() if matches(path))
        return f"matches {glob} in review.skip"

    def marked(self, path: str) -> str | None:
        names = (name for name, value in self.attributes[path].items() if value in _ON)
        return next((f"{_MARKS[name]}: {name} in .gitattributes" for name in names), None)

    def is_opted_in(self, path: str) -> bool:
        return any(value in _OFF for value in self.attributes[path].values())

    def evident(self, path: str) -> str | None:
        if self.is_opted_in(path):
            return None
        folders = (path[: at + 1] for at, character in enumerate(path) if character == "/")
        if folder := next((folder for folder in folders if folder in self.vendored), None):
            return f"vendored: {shown(folder)} is on the base branch"
        if path in self.blobs and (pattern := generated_name(path)):
            return f"generated: named {pattern} on the base branch"
        return None


def skip_reasons(
    repository: Repository,
    base_tip: str,
    diff: Diff,
    globs: Sequence[str],
    never: Collection[str] = (),
) -> dict[str, str]:
    """By path. `globs` are those of the base branch's `review.skip`. No rule skips `never`."""
    entries = repository.entries(base_tip, recursive=True)
    blobs = {entry.path: entry.id for entry in entries if entry.kind == "blob"}
    base = _Base(
        is_excluded=matcher(globs),
        globs={glob: matcher([glob]) for glob in globs},
        attributes=repository.attributes(base_tip, paths_of(diff.files), list(_MARKS)),
        blobs=blobs,
        vendored=vendored_folders(blobs),
    )
    # A path that is not UTF-8 is spelt with escapes, and another file may be named just so.
    uses = Counter(file.path for file in diff.files)
    files = [file for file in diff.files if uses[file.path] == 1]
    skippable = [file for file in files if not _is_a_rule(file, never)]
    reasons = {file.path: reason for file in files if (reason := file.skip_reason)}
    reasons |= {file.path: reason for file in skippable if (reason := _reason(file, base))}
    headed = _headed(repository, [file for file in skippable if file.path not in reasons], base)
    reasons |= dict.fromkeys(headed, "generated: its header on the base branch says so")
    return {file.path: reasons[file.path] for file in files if file.path in reasons}


def _reason(file: FileChange, base: _Base) -> str | None:
    rules = [base.excluded, base.marked, base.evident] if _is_ordinary(file) else [base.excluded]
    old, new = (
        next(filter(None, (rule(path) for rule in rules)), None)
        for path in (file.old_path, file.path)
    )
    return old and new


def _headed(repository: Repository, files: Sequence[FileChange], base: _Base) -> list[str]:
    """Those with the header on the base branch that still have it, or are deleted."""
    known = [
        replace(file, old_blob=base.blobs[file.path])
        for file in files
        if _is_ordinary(file) and file.old_path == file.path and file.path in base.blobs
        if not base.is_opted_in(file.path)
    ]
    return [
        file.path
        for file, old, new in repository.versions(known, _MAX_HEADED_BYTES)
        if has_generated_header(old) and (not file.blob or has_generated_header(new))
    ]


def _is_a_rule(file: FileChange, known: Collection[str]) -> bool:
    if file.path in known or file.old_path in known:
        return True
    # By its name too, as one in a vendored folder speaks to other people's agents.
    names = (name for path in (file.path, file.old_path) for name in (path, basename(path)))
    return any(_steers(name) or is_house_rule(name) for name in names)


def _is_plain(file: FileChange) -> bool:
    """No symlink, submodule or change of mode."""
    return {file.old_kind, file.kind} - {None} in ({"plain file"}, {"executable"})


def _is_ordinary(file: FileChange) -> bool:
    return _is_plain(file) and not is_lock_file(file.path) and not is_lock_file(file.old_path)
