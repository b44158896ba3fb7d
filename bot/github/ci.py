"""Reading the repository's own CI: what has ended, why it failed, and whether that is new."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import islice
from pathlib import PurePosixPath

from bot.core.ci import CiFailure, CiReport
from bot.core.ci_logs import errors_in, essence, excerpt
from bot.core.text import clip, printable
from bot.core.values import Json
from bot.github.api import RefusedError
from bot.github.ci_results import Result, Results, State
from bot.github.repository import GitHubRepository

MAX_FAILURES_READ = 5
MAX_DETAILS = 6_000
MAX_LOG_BYTES = 2_000_000  # from its end
MAX_ANNOTATIONS = 100

_ENDINGS = {
    "failure": "",
    "cancelled": "It was cancelled.",
    "timed_out": "It timed out.",
    "error": "It ended in an error.",
}
_INSTALLED = {"..", "node_modules", "site-packages", ".venv"}


@dataclass
class _Details:
    annotations: list[Json] = field(default_factory=list)
    log: str = ""
    notes: list[str] = field(default_factory=list)  # on what could not be read


def read_ci(github: GitHubRepository, head: str, base: str) -> CiReport:
    """While anything is pending, failures are only named."""
    results = Results(github.api, github.root, github.app.identity.id)
    named = _named(results.latest(head))
    passed, pending, failed = (
        {name: result for name, result in named.items() if result.state == state}
        for state in ("passed", "pending", "failed")
    )
    if failed and not pending:
        failures = _examined(results, failed, base)
    else:
        failures = [CiFailure(name=name) for name in failed]
    return CiReport(
        passed=tuple(passed),
        pending=tuple(pending),
        failures=tuple(failures),
        is_expected=bool(passed or pending or failed) or results.exist(base),
    )


def _named(results: list[Result]) -> dict[str, Result]:
    """Of a job that ran both for the push and for the pull request, the worse result counts."""
    order: list[State] = ["skipped", "passed", "failed", "pending"]
    worst = {each.key: each for each in sorted(results, key=lambda each: order.index(each.state))}
    uses = Counter(name for _, name in worst)
    return {
        name if uses[name] == 1 else f"{source} / {name}": worst[source, name]
        for source, name in sorted(worst)
    }


def _examined(results: Results, failed: dict[str, Result], base: str) -> list[CiFailure]:
    older = {each.key: each for each in results.latest(base) if each.state == "failed"}
    readable = [each for each in failed.values() if each.has_log or each.has_annotations]
    # One failure in a matrix cancels the other jobs, whose logs then tell nothing.
    readable.sort(key=lambda each: (each.outcome == "cancelled", each.key in older))
    failures = []
    for name, result in failed.items():
        before = older.get(result.key)
        if before and before.outcome == "cancelled" != result.outcome:
            before = None  # it might have passed
        if result in readable[MAX_FAILURES_READ:]:
            also = " The base fails it too, perhaps for another reason." if before else ""
            details = _Details(notes=[f"Not read: only {MAX_FAILURES_READ} failures are.{also}"])
            on_base = False
        else:
            details = _read(results, result)
            on_base = before is not None and not _is_worse(details, _read(results, before))
        failures.append(_failure(name, result, details).but(on_base=on_base))
    return failures


def _read(results: Results, result: Result) -> _Details:
    api, root, details = results.api, results.root, _Details()
    if result.has_annotations:
        try:
            found = api.pages(f"{root}/check-runs/{result.check_run}/annotations")
            first = list(islice(found, MAX_ANNOTATIONS))
            # Warnings are mostly about the runner, unless they are all that the check has.
            errors = [each for each in first if each["annotation_level"] == "failure"]
            details.annotations = errors or first
        except RefusedError as error:
            details.notes.append(f"Its annotations could not be read: {_why(error, 'checks')}.")
    if result.has_log:
        try:
            path = f"{root}/actions/jobs/{result.check_run}/logs"
            details.log = api.download_end(path, MAX_LOG_BYTES)
        except RefusedError as error:
            details.notes.append(f"Its log could not be read: {_why(error, 'actions')}.")
    return details


def _why(error: RefusedError, permission: str) -> str:
    if error.status in (404, 410):
        return "gone from GitHub"
    return f"forbidden (the App needs to read {permission})" if error.status == 403 else str(error)


def _is_worse(head: _Details, base: _Details) -> bool:
    if head.annotations and base.annotations and _faults(head) - _faults(base):
        return True
    return bool(head.log and base.log and errors_in(head.log) - errors_in(base.log))


def _faults(details: _Details) -> Counter[tuple[str, str]]:
    return Counter((each["path"], essence(_message(each))) for each in details.annotations)


def _failure(name: str, result: Result, details: _Details) -> CiFailure:
    parts = [
        _ENDINGS.get(result.outcome or "", f"It ended as {result.outcome}."),
        clip("\n".join(map(_described, details.annotations)), MAX_DETAILS // 3),
        clip(result.description, MAX_DETAILS // (6 if details.log else 2)),
        *details.notes,
    ]
    text = printable("\n\n".join(filter(None, parts)))
    text = f"{text}\n\n{excerpt(details.log, MAX_DETAILS - len(text) - 2)}".strip()
    place = next(filter(_is_in_repository, details.annotations), {})
    return CiFailure(
        name=name,
        details=text or "It failed, and gave no reason.",
        path=place.get("path"),
        line=place.get("start_line") or None,
    )


def _described(annotation: Json) -> str:
    place = f"{annotation['path']}:{annotation['start_line']}: "
    return ("" if annotation["path"] == ".github" else place) + _message(annotation)


def _message(annotation: Json) -> str:
    return ": ".join(filter(None, (annotation["title"], annotation["message"])))


def _is_in_repository(annotation: Json) -> bool:
    """The runner puts what concerns no file on `.github`."""
    path = PurePosixPath(annotation["path"].replace("\\", "/"))
    is_absolute = path.is_absolute() or ":/" in str(path)
    return not (is_absolute or str(path) in (".", ".github") or _INSTALLED & {*path.parts})
