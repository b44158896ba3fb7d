"""Telling whether two runs of a test failed in the same way."""

import re
from posixpath import basename
from textwrap import dedent

from bot.analysis.qa.files import Files
from bot.analysis.qa.results import Case
from bot.core.text import digest

_PYTEST_ERROR = re.compile(r"^E  .*", re.MULTILINE)
# The way to an error changes with any refactoring.
_TRACE = re.compile(
    r"^ *(at|❯) .*:\d+.*|^ +at .*\)$|^ +File .*(\n {4}.*)*|^[ >]*\d* ?\|.*|^note: run with .*"  # noqa: RUF001
    r"|^(goroutine \d+ |stack: \|-)(?s:.*)|^ *duration_ms: .*",
    re.MULTILINE,
)
_INCIDENTAL = re.compile(
    r"""0x[\da-f]+ | \b[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12} | \b[\da-f]{10,}\b  # addresses, ids
      | \w*\.\.\.\w*                                                 # a part of one, cut short
      | \d{4}[-/]\d\d[-/]\d\d | T?\d\d:\d\d:[\d.]+ | datetime\([^)]*\) | [\d.]+\ ?[mµn]?s\b
      | /(tmp|cache)/[^\s'"]* | (?<=\w):\d+ | \bline\ \d+ | \(\d+\)\ panicked""",
    re.VERBOSE,
)
_PYTEST_GIST = re.compile(r"^(?:E  |>  ).*|^\S+:\d+: \w+$", re.MULTILINE)
_NOISE = re.compile(
    r"""^\ *(at|\u276f)\ .*(node:|node_modules/).* | ^.*\((node:.*|<anonymous>)\)$ | ^\ *node:.*
      | ^\ +File\ "(?!/work/).*(\n\ {4}.*)* | ^Traceback\ .* | ^\ *[~^]+$                # Python
      | ^===\ (RUN|PAUSE|CONT).* | ^\ *---\ (FAIL|PASS):.* | ^goroutine\ \d+\ (?s:.*)    # Go
      | ^note:\ run\ with\ .* | ^\ +(Compiling|Finished|Running)\ .* | \(\d+\)\ (?=panicked)
      | ^\ *(duration_ms|failureType|location):\ .* | ^\ *(-{3,}|={3,}|\.{3})$           # TAP
      | (file://)?/work/""",
    re.MULTILINE | re.VERBOSE,
)


def message(detail: str) -> str:
    """A failure as a person wants to read it, without the runner's own frames and timings."""
    if _PYTEST_ERROR.search(detail):
        detail = "\n".join(_PYTEST_GIST.findall(detail))
    lines = _NOISE.sub("", detail).splitlines()
    return dedent("\n".join(line.rstrip() for line in lines if line.strip()))


def with_symptom(case: Case, files: Files) -> Case:
    """A failure is known by its message, and by the statements of the test that led to it."""
    if case.status != "failed":
        return case
    said = "\n".join(_PYTEST_ERROR.findall(case.detail)) or _TRACE.sub("", case.detail)
    words = re.findall(r"-?\w+", _INCIDENTAL.sub(" ", said))
    source = dict(enumerate(files.get(case.path or "", "").split("\n"), start=1))
    place = rf'{re.escape(basename(case.path or ""))}(?::|", line )(\d{{1,7}})'
    steps = {source.get(int(number), "").strip() for number in re.findall(place, case.detail)}
    # Sorted, since a set is printed in another order each time.
    return case.but(symptom=digest(ascii((sorted(words), sorted(steps - {""})))))
