"""Run every analyser over a change, and gather what they say."""

from collections.abc import Iterable
from functools import partial

from bot.analysis.static import (
    command,
    coupling,
    credentials,
    functions,
    python_rules,
    script_rules,
    spelling,
)
from bot.analysis.static.changes import read_changes
from bot.analysis.static.novelty import compare
from bot.analysis.static.reporting import report
from bot.analysis.static.source import Source
from bot.core.diff import Diff
from bot.core.globs import matcher
from bot.core.scan import AnalysisConfig, Aspect, Scan
from bot.core.values import Span
from bot.workspace.repository import Repository
from bot.workspace.workshop import Workshop


def scan(
    workshop: Workshop,
    repository: Repository,
    span: Span,
    diff: Diff,
    trusted: str,
    config: AnalysisConfig,
) -> Scan:
    """What the files of `diff` have at the span's head that they did not have at its base."""
    excluded = matcher(config.exclude)
    files = [file for file in diff.files if not excluded(file.path)]
    changes = read_changes(repository, files)
    language = config.language or spelling.readme_language(repository, trusted)

    results = [
        python := compare(python_rules.check, changes),
        scripts := compare(script_rules.check, changes),
        sizes := functions.check(changes, config),
        credentials.check(files),
        coupling.check(repository, span, changes, config),
        compare(partial(spelling.check, usual=language, only=config.language), changes),
        command.check(workshop, repository, span, trusted, changes, config.sarif),
    ]

    code = [change.after for change in changes if change.after and change.after.is_code]
    covered = matcher(config.sarif_covers if config.sarif else ())
    # lizard and ast-grep make what they can of broken code, which is not to have read it.
    parsed = python.read | {source for source in code if source.parses}
    secured = python.read | (scripts.read & parsed) | {s for s in code if covered(s.path)}
    measured = {source for source in parsed if source in sizes.read or source.is_auxiliary}
    unread: dict[Aspect, tuple[str, ...]] = {
        "security": _paths(set(code) - secured),
        "maintainability": _paths(set(code) - measured),
    }
    suspects = [suspect for result in results for suspect in result.suspects]
    return Scan(span=span, hits=report(suspects, config.ignore), unread=unread)


def _paths(sources: Iterable[Source]) -> tuple[str, ...]:
    return tuple(sorted(source.path for source in sources))
