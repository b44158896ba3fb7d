"""The repository's own analyser, which runs in the sandbox and prints SARIF."""

import codecs
import tempfile
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

from pydantic import ValidationError

from bot.analysis.project import read_commands
from bot.analysis.static.novelty import introduced
from bot.analysis.static.sarif import NOWHERE, Log
from bot.analysis.static.source import Change, Source
from bot.analysis.static.suspects import Readings, Result
from bot.core.config import CONFIG_PATH
from bot.core.errors import GatecrewError
from bot.core.text import clip, fenced
from bot.core.values import Span, explain
from bot.workspace.repository import Repository
from bot.workspace.sandbox import REPORTS
from bot.workspace.workshop import Installation, Workshop

SECONDS = 600
MAX_LOG_BYTES = 50_000_000
_LOG_NAME = "analysis.sarif"


class NoLogError(GatecrewError):
    def __init__(self, cause: str, transcript: str) -> None:
        super().__init__(
            f"The analysis command {cause}. It must print SARIF 2.1 and nothing else, with no "
            f"network: correct `analysis.sarif` in {CONFIG_PATH}, or install its tool in "
            f"`commands.setup`.\n{fenced(transcript)}"
        )


def check(
    workshop: Workshop,
    repository: Repository,
    span: Span,
    trusted: str,
    changes: Sequence[Change],
    command: str,
) -> Result:
    if not command or not changes:
        return Result()
    if reason := workshop.sandbox.unavailable:
        raise GatecrewError(
            f"The analysis command runs only in the sandbox. {reason} "
            f"Or remove `analysis.sarif` from {CONFIG_PATH}."
        )
    installation = workshop.set_up(repository, trusted, read_commands(repository, trusted).setup)
    return _compare(partial(_run, workshop, repository, installation, command), span, changes)


def _compare(run: Callable[[str], Log], span: Span, changes: Sequence[Change]) -> Result:
    changes = [*changes, Change(Source(NOWHERE, ""), Source(NOWHERE, ""))]
    head = run(span.head).readings(_by_path(change.after for change in changes))
    if not any(head.values()):
        return Result()
    base: Readings
    try:
        base = run(span.base).readings(_by_path(change.before for change in changes))
    except NoLogError:  # the change may be what makes the tool work
        base = {}
    return Result(introduced(base, head, changes))


def _by_path(sources: Iterable[Source | None]) -> dict[str, Source]:
    return {source.path: source for source in sources if source}


def _run(
    workshop: Workshop, repository: Repository, installed: Installation, command: str, commit: str
) -> Log:
    """Its status is not looked at: most analysers fail when they find something."""
    redirected = f"exec > {REPORTS / _LOG_NAME}\n{command}"
    with workshop.worktree(repository) as worktree, tempfile.TemporaryDirectory() as reports:
        worktree.show(commit)
        outcome = workshop.run(redirected, worktree, installed, SECONDS, Path(reports))
        content = _read(Path(reports, _LOG_NAME))
    transcript = f"$ {command}\n{clip(outcome.output, 3000)}"
    if outcome.stop:
        raise NoLogError(f"was {outcome.stop}", transcript)
    if not content:
        raise NoLogError(f"exited with status {outcome.status} and no log to read", transcript)
    try:
        return Log.model_validate_json(content)
    except ValidationError as error:
        reason = clip(explain(error), 300)
        raise NoLogError(f"printed no valid SARIF ({reason})", transcript) from None


def _read(path: Path) -> bytes:
    # The repository's code made this file, and could have made it a link or a pipe.
    try:
        if path.is_symlink() or not path.is_file() or path.stat().st_size > MAX_LOG_BYTES:
            return b""
        return path.read_bytes().removeprefix(codecs.BOM_UTF8)
    except OSError:
        return b""
