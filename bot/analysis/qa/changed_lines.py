"""Which of a change's lines the tests reached."""

import re
from collections.abc import Sequence
from posixpath import splitext

from bot.analysis.qa.change import Change
from bot.analysis.qa.results import Hits
from bot.analysis.qa.toolchains import node
from bot.analysis.qa.trial import Trial
from bot.core.evidence import ChangedLines

# Scripts and queries, which the tools that measure a program never see.
_NEVER_MEASURED = (".bash", ".ps1", ".sh", ".sql", ".zsh")
_LOADED_AS_SOURCE = (".py", *node.TOOLCHAIN.endings)
_ONLY_TYPES = (".d.ts", ".d.cts", ".d.mts")
_NOT_CODE = re.compile(r"\W*$|\s*(#|//|/\*|\*(\s|/|$)|package |import )")


def changed_lines(change: Change, trials: Sequence[Trial]) -> dict[str, ChangedLines] | None:
    """None unless all of the change's program was measured: a part would flatter the whole."""
    sources = [path for path in change.sources if _code_lines(change, path)]
    measurable = [path for path in sources if not path.endswith(_NEVER_MEASURED)]
    if sources and not (measurable and any(trial.hits is not None for trial in trials)):
        return None
    coverage = {}
    for path in measurable:
        lines = _lines(change, path, [t.hits for t in trials if t.suite.reaches(path)])
        if lines is None:
            return None
        missed = tuple(number for number, ran in sorted(lines.items()) if not ran)
        if lines:
            coverage[path] = ChangedLines(covered=len(lines) - len(missed), missed=missed)
    return coverage


def _lines(change: Change, path: str, reports: list[Hits | None]) -> dict[int, bool] | None:
    code = _code_lines(change, path)
    if found := [
        _spread(hits[path], change.head[path]) for hits in reports if hits and path in hits
    ]:
        listed = (number for number in code if any(number in lines for lines in found))
        return {number: any(lines.get(number) for lines in found) for number in listed}
    if not reports and not path.endswith(_LOADED_AS_SOURCE):
        return None  # it may be compiled into what another language's tests run
    if any(hits is None or not _would_list(hits, path, change) for hits in reports):
        return None
    return dict.fromkeys(code, False)


def _spread(listed: dict[int, bool], source: str) -> dict[int, bool]:
    """Reports list a statement by its first line. The lines within its brackets share its fate."""
    lines, ran, depth = dict(listed), False, 0
    for number, text in enumerate(source.split("\n"), start=1):
        if number in listed:
            ran, depth = listed[number], 0
        elif depth <= 0:
            continue
        lines[number] = ran
        depth += sum(map(text.count, "([{")) - sum(map(text.count, ")]}"))
    return lines


def _would_list(hits: Hits, path: str, change: Change) -> bool:
    """Whether the report would have had this file, if a test had loaded it."""
    is_script = path.endswith(node.TOOLCHAIN.endings)
    endings = node.TOOLCHAIN.endings if is_script else splitext(path)[1]
    kin = [name for name in hits if name.endswith(endings)]
    if is_script and not all(name in change.head for name in kin):
        return False  # it may have run as build output, with no map back to its source
    return any(name in change.head for name in kin)


def _code_lines(change: Change, path: str) -> list[int]:
    """The added lines that look as if they could run."""
    text = change.head.get(path, "")
    if path.endswith(_ONLY_TYPES) or (path.endswith(".go") and "func" not in text):
        return []
    lines = dict(enumerate(text.split("\n"), start=1))
    return [number for number in change.added[path] if not _NOT_CODE.match(lines.get(number, ""))]
