"""Signs that a change passes its tests by doing less testing."""

import re
from collections import defaultdict
from collections.abc import Iterator
from posixpath import basename
from typing import NamedTuple

from bot.analysis.qa.files import Files
from bot.analysis.tampering.cases import cases_in, helpers_in
from bot.analysis.tampering.languages import GO, PYTHON, RUST, language_of
from bot.analysis.tampering.losses import Kind, Loss, Tests, losses
from bot.analysis.tampering.runner import reader_of, runner_changes
from bot.core.diff import Diff, FileChange
from bot.core.findings import Observation
from bot.core.paths import is_borrowed, is_test
from bot.core.text import code_span, digest

_WORDING: dict[Kind, tuple[str, str]] = {
    "lost": ("Tests were deleted or skipped", "Run them again, or say why they no longer apply."),
    "weakened": ("Tests check less than before", "Restore the checks, or say why they were wrong."),
    "runner": ("The test runner's configuration changed", "Undo it, or say why it is needed."),
}
_SAMPLES = re.compile(r"(^|/)(testdata|_*fixtures_*)/")
_MOST_LISTED = 10


class Revision(NamedTuple):
    file: FileChange
    old: str
    new: str


def revisions_of(diff: Diff, base: Files, head: Files) -> list[Revision]:
    """The changed files that may hold tests, or a runner's settings."""
    return [
        Revision(
            file,
            base[file.old_path] if file.old_blob else "",
            head[file.path] if file.blob else "",
        )
        for file in diff.files
        if any(_holds_tests(path) or _is_settings(path) for path in (file.old_path, file.path))
    ]


def tests_in(revisions: list[Revision]) -> tuple[Tests, Tests]:
    """Before the change and after it, both by the paths that their files have now."""
    before, after = Tests([], [], []), Tests([], [], [])
    for file, old, new in revisions:
        _read(file.old_path, file.path, old, into=before)
        _read(file.path, file.path, "" if _is_hidden(file) else new, into=after)
    return before, after


def observations(revisions: list[Revision]) -> list[Observation]:
    """One for each file and kind of loss."""
    files = {revision.file.path: revision.file for revision in revisions}
    grouped = defaultdict(list)
    for loss in [*_test_losses(revisions), *_runner_losses(revisions)]:
        grouped[loss.path, loss.kind].append(loss)
    return [_observation(files[path], kind, grouped[path, kind]) for path, kind in sorted(grouped)]


def is_never_run(path: str) -> bool:
    return is_borrowed(path) or bool(_SAMPLES.search(path))


def _holds_tests(path: str) -> bool:
    language = language_of(path)
    if is_never_run(path):
        return False
    if language is GO:
        return path.endswith("_test.go")
    # Rust keeps tests beside the code. In other languages than ours, only a file's name tells.
    return (language is RUST or is_test(path)) if language else _is_named_as_test(path)


def _is_named_as_test(path: str) -> bool:
    return is_test(basename(path)) and not path.endswith(("conftest.py", ".snap"))


def _is_settings(path: str) -> bool:
    return bool(reader_of(path)) and not is_never_run(path)


def _test_losses(revisions: list[Revision]) -> Iterator[Loss]:
    before, after = tests_in(revisions)
    understood = {case.path for case in before.cases}
    for file, old, _ in revisions:
        was_tests = old.strip() and _holds_tests(file.old_path) and _is_named_as_test(file.old_path)
        if was_tests and file.path not in understood and (not file.blob or _is_hidden(file)):
            yield Loss("lost", file.path, basename(file.old_path), "was deleted", None, 1, True)
    yield from losses(before, after)


def _is_hidden(file: FileChange) -> bool:
    """Whether it was renamed to something that a runner does not look for."""
    by_folder = language_of(file.path) is RUST or re.search(
        r"(^|/)(__tests__|test)/.*[jt]sx?$", file.path
    )
    return _is_named_as_test(file.old_path) and not (_is_named_as_test(file.path) or by_folder)


def _read(path: str, now_at: str, source: str, into: Tests) -> None:
    if not (language := language_of(path)) or not _holds_tests(path):
        return
    root = language.outline(source)
    cases = cases_in(now_at, root, language)
    last = {(case.suites, case.name): case for case in cases}
    for case in cases:
        is_shadowed = language is PYTHON and last[case.suites, case.name] is not case
        (into.shadowed if is_shadowed else into.cases).append(case)
    if is_test(path):  # the other functions of a Rust source file are the program
        into.helpers.extend(helpers_in(now_at, root, language))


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
        key=f"{kind}:{file.path}:{digest(ascii(facts))}",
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
