"""Signs that a change passes its tests by doing less testing."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator
from posixpath import basename
from typing import NamedTuple

from bot.analysis.tampering.cases import Case, cases_in, helpers_in
from bot.analysis.tampering.languages import GO, RUST, language_of
from bot.analysis.tampering.losses import Kind, Loss, Tests, losses
from bot.analysis.tampering.runner import reader_of, runner_changes
from bot.core.diff import Diff, FileChange, as_text
from bot.core.findings import Observation
from bot.core.paths import is_test
from bot.core.text import code_span
from bot.core.values import Span
from bot.workspace.repository import Repository

_WORDING: dict[Kind, tuple[str, str]] = {
    "lost": ("Tests were deleted or skipped", "Run them again, or say why they no longer apply."),
    "weakened": ("Tests check less than before", "Restore the checks, or say why they were wrong."),
    "runner": ("The test runner's configuration changed", "Undo it, or say why it is needed."),
}
_NEVER_RUN = re.compile(r"(^|/)(testdata|_*fixtures_*|node_modules|vendor|third_party)/")
_MOST_LISTED = 10


class Revision(NamedTuple):
    file: FileChange
    old: str
    new: str


def tampering(repository: Repository, span: Span, diff: Diff) -> list[Observation]:
    def text(commit: str, path: str, blob: str | None) -> str:
        content = repository.read(commit, path) if blob else None
        return (as_text(content or b"") or "").removeprefix("\ufeff").replace("\r\n", "\n")

    return observations(
        [
            Revision(
                file,
                text(span.base, file.old_path, file.old_blob),
                text(span.head, file.path, file.blob),
            )
            for file in diff.files
            if any(_holds_tests(path) or _is_settings(path) for path in (file.old_path, file.path))
        ]
    )


def observations(revisions: list[Revision]) -> list[Observation]:
    """One for each file and kind of loss."""
    files = {revision.file.path: revision.file for revision in revisions}
    grouped = defaultdict(list)
    for loss in [*_test_losses(revisions), *_runner_losses(revisions)]:
        grouped[loss.path, loss.kind].append(loss)
    return [_observation(files[path], kind, grouped[path, kind]) for path, kind in sorted(grouped)]


def _holds_tests(path: str) -> bool:
    language = language_of(path)
    if _NEVER_RUN.search(path):
        return False
    if language is GO:
        return path.endswith("_test.go")
    # Rust keeps tests beside the code. In other languages than ours, only a file's name tells.
    return (language is RUST or is_test(path)) if language else _is_named_as_test(path)


def _is_named_as_test(path: str) -> bool:
    return is_test(basename(path)) and not path.endswith(("conftest.py", ".snap"))


def _is_settings(path: str) -> bool:
    return bool(reader_of(path)) and not _NEVER_RUN.search(path)


def _test_losses(revisions: list[Revision]) -> Iterator[Loss]:
    before, after = Tests([], []), Tests([], [])
    for file, old, new in revisions:
        old_cases = _read(file.old_path, file.path, old, into=before)
        _read(file.path, file.path, "" if _is_hidden(file) else new, into=after)
        was_tests = old.strip() and _holds_tests(file.old_path) and _is_named_as_test(file.old_path)
        if was_tests and not old_cases and (not file.blob or _is_hidden(file)):
            yield Loss("lost", file.path, basename(file.old_path), "was deleted", None, 1, True)
    yield from losses(before, after)


def _is_hidden(file: FileChange) -> bool:
    """Whether it was renamed to something that a runner does not look for."""
    by_folder = language_of(file.path) is RUST or re.search(
        r"(^|/)(__tests__|test)/.*[jt]sx?$", file.path
    )
    return _is_named_as_test(file.old_path) and not (_is_named_as_test(file.path) or by_folder)


def _read(path: str, now_at: str, source: str, into: Tests) -> list[Case]:
    if not (language := language_of(path)) or not _holds_tests(path):
        return []
    root = language.outline(source)
    into.cases.extend(cases := cases_in(now_at, root, language))
    if is_test(path):  # the other functions of a Rust source file are the program
        into.helpers.extend(helpers_in(now_at, root, language))
    return cases


def _runner_losses(revisions: list[Revision]) -> Iterator[Loss]:
    for file, old, new in revisions:
        # Settings that move, or change their name, no longer govern the same tests.
        stays = file.old_path == file.path or file.path.endswith("_test.go")
        if _is_settings(file.path):
            yield from runner_changes(file.path, old if stays else "", new)
        elif _is_settings(file.old_path):
            gone = runner_changes(file.old_path, old, "")
            yield from (loss._replace(path=file.path) for loss in gone)


def _observation(file: FileChange, kind: Kind, found: list[Loss]) -> Observation:
    title, remedy = _WORDING[kind]
    facts = sorted(repr((loss.subject, loss.fate, loss.detail)) for loss in found)
    sentences = [f"{code_span(loss.subject[:100])} {loss.fate}." for loss in found[:_MOST_LISTED]]
    if len(found) > _MOST_LISTED:
        sentences.append(f"And {len(found) - _MOST_LISTED} more.")
    return Observation(
        key=f"{kind}:{file.path}:{hashlib.sha256(ascii(facts).encode()).hexdigest()[:8]}",
        severity="blocking",
        path=file.path,
        line=_place(file, found[0]),
        title=title,
        body=" ".join(sentences),
        remedy=remedy,
    )


def _place(file: FileChange, loss: Loss) -> int | None:
    """The new file's line at the first edit from the loss on, where a comment can be put."""
    for hunk in file.hunks:
        old, new = hunk.source_start, hunk.target_start
        for line in hunk:
            if not line.is_context and (old if loss.in_old_file else new) >= loss.line:
                return min(new, hunk.target_start + hunk.target_length - 1) if new else None
            old += line.is_context or line.is_removed
            new += line.is_context or line.is_added
    return loss.line if file.blob and not loss.in_old_file else None
