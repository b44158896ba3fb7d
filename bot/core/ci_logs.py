"""What the log of a GitHub Actions job says went wrong. All of it takes linear time."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain

from bot.core.secrets import redacted
from bot.core.text import without_controls

_LONGEST_LINE = 400
_BEFORE, _AFTER = 6, 12  # lines shown around an error
_ENDING = 12  # lines at the end of a step, where tools sum up
_GAP = "[...]"

_TIMESTAMP = re.compile(r"^\ufeff?\d{4}-\d\d-\d\dT[\d:.]+Z ?")
_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_STEP = "##[group]Run "
_FAILED = "##[error]"
_NOISE = ("##[group]", "##[endgroup]", "##[debug]", "##[start-action", "##[end-action")
_CLEANUP = ("Post job cleanup.", "Cleaning up orphan processes")

_ERROR = re.compile(
    r"^E {2,}|^\s*(?:[●✕✗✖]|not ok \d|\d+\) )(?! Console)|^_{3,} .* _{3,}$|^Traceback "
    r"|\b(?:FAIL|FAILED|FAILURE|ERROR|ERR!|panicked)(?!\w)|(?:Error|Exception)(?::|$)"
    r"|(?<![\w/.-])(?:error|fatal|panic)[:\[\] ]|^\s*[\w./-]+\.\w+:\d+(?::\d+)?: "
)
_HARMLESS = re.compile(
    r"^\s*(?:[✓✔√]|ok\b|PASS\b|--- PASS|=== RUN|##\[warning)|\bPASSED\b|\.\.\. ok$"
    r"|(?:\bwarning|Warning|: note):"
)
# These differ whenever a test is added or an error mended, and name no error themselves.
_TALLY = re.compile(r"\b\d+ (?:previous )?(?:errors?|failed|passed|problems?)\b|exit code \d")
_INCIDENTAL = re.compile(
    r"\(?\b\d+(?:[.:]\d+){0,2} ?(?:m?s|sec|seconds)\b\)?|\b(?:0x[0-9a-f]+|[0-9a-f-]{12,})\b"
    r"|\d{4}[-/]\d\d[-/]\d\d|\b\d\d:\d\d[:.,\d]*|(?<=\w):\d+(?::\d+)?\b|^\s*\d+:\d+"
    r"|\(\d+(?:,\d+)?\)|\bline \d+|\[(?:gw\d+| *\d+%)\]|/tmp/\S+|^\s*(?:not ok \d+|\d+\))"
)


def excerpt(log: str, limit: int) -> str:
    """The lines around the errors of the steps that failed, in `limit` characters at most."""
    steps = _failing_steps(log)
    lines = list(chain.from_iterable(steps))
    room = limit - len(_GAP)
    chosen: set[int] = set()

    def take(numbers: Iterable[int], leaving: int = 0) -> None:
        nonlocal room
        for number in numbers:
            if 0 <= number < len(lines) and number not in chosen:
                # A line opens a gap if it stands alone, and closes one if it joins two parts.
                gaps = 1 - len(chosen & {number - 1, number + 1})
                cost = len(lines[number]) + 1 + gaps * (len(_GAP) + 1)
                if cost > room - leaving:
                    return
                room -= cost
                chosen.add(number)

    backwards = range(len(lines))[::-1]
    errors = [number for number, line in enumerate(lines) if _is_error(line)]
    take(backwards[:_ENDING], leaving=limit * 2 // 3)
    take([0])
    # The first errors come first, as the later ones often follow from them.
    take(
        number
        for error in errors
        for number in (*range(error, error + _AFTER + 1), *range(error, error - _BEFORE - 1, -1))
    )
    if not any(map(_names_an_error, lines)):
        take(backwards)
    return "\n".join(_with_gaps(lines, sorted(chosen)))


def errors_in(log: str) -> Counter[str]:
    """Each failing step and each of its errors, in a form that two runs of a job would share."""
    found: Counter[str] = Counter()
    for step in _failing_steps(log):
        # Of a tool whose errors are not recognised, the last words must do.
        errors = list(filter(_names_an_error, step)) or step[-_ENDING:]
        found.update(map(essence, [step[0], *errors] if step[0].startswith("Run ") else errors))
    return found


def essence(message: str) -> str:
    """Without the times, addresses and line numbers that change while the error does not."""
    lines = (_INCIDENTAL.sub("", line[:_LONGEST_LINE]) for line in message.split("\n"))
    return " ".join(" ".join(lines).split())


def _failing_steps(log: str) -> list[list[str]]:
    steps: list[list[str]] = [[]]
    in_heading = False  # which repeats the step's script and lists its environment
    for line in filter(None, map(_plain, redacted(log).split("\n"))):
        if line.startswith(_STEP):
            steps.append([line.removeprefix("##[group]")])
            in_heading = True
        elif line in _CLEANUP:
            steps.append([line])
        elif line.startswith(_NOISE):
            in_heading = False
        elif not in_heading or line.startswith(_FAILED):
            steps[-1].append(line)
    failed = [step for step in steps if any(line.startswith(_FAILED) for line in step)]
    failed = failed or [step for step in steps if step and step[0] not in _CLEANUP][-1:]
    return [[line.replace(_FAILED, "Error: ", 1) for line in step] for step in failed]


def _plain(line: str) -> str:
    # A progress bar writes over itself.
    shown = _TIMESTAMP.sub("", line).rstrip().rpartition("\r")[2]
    return without_controls(_COLOUR.sub("", shown))[:_LONGEST_LINE].rstrip()


def _is_error(line: str) -> bool:
    return bool(_ERROR.search(line)) and (
        line.startswith(("FAILED ", "E  ")) or not _HARMLESS.search(line)
    )


def _names_an_error(line: str) -> bool:
    return _is_error(line) and (line.startswith("FAILED ") or not _TALLY.search(line))


def _with_gaps(lines: list[str], numbers: list[int]) -> Iterator[str]:
    for previous, number in zip([-1, *numbers], numbers, strict=False):
        if number > previous + 1:
            yield _GAP
        yield lines[number]
