"""Telling whether two runs of a test failed in the same way."""

import re
from posixpath import basename

from bot.analysis.qa.files import Files
from bot.analysis.qa.results import Case
from bot.core.text import digest

_PYTEST_ERROR = re.compile(r"^E  .*", re.MULTILINE)
# The way to an error changes with any refactoring.
_TRACE = re.compile(
    r"^ *(at|❯) .*:\d+.*|^ +at .*\)$|^ +File .*(\n {4}.*)*|^[ >]*\d* ?\|.*|^note: run with .*",  # noqa: RUF001
    re.MULTILINE,
)
_INCIDENTAL = re.compile(
    r"""0x[\da-f]+ | \b[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12} | \b[\da-f]{10,}\b  # addresses, ids
      | \w*\.\.\.\w*                                                 # a part of one, cut short
      | \d{4}[-/]\d\d[-/]\d\d | T?\d\d:\d\d:[\d.]+ | datetime\([^)]*\) | [\d.]+\ ?[mµn]?s\b
      | /(tmp|cache)/[^\s'"]* | (?<=\w):\d+ | \bline\ \d+ | \(\d+\)\ panicked""",
    re.VERBOSE,
)


def with_symptom(case: Case, files: Files) -> Case:
    """A failure is known by its message, and by the statements of the test that led to it."""
    if case.status != "failed":
        return case
    message = "\n".join(_PYTEST_ERROR.findall(case.detail)) or _TRACE.sub("", case.detail)
    words = re.findall(r"-?\w+", _INCIDENTAL.sub(" ", message))
    source = dict(enumerate(files.get(case.path or "", "").split("\n"), start=1))
    place = rf'{re.escape(basename(case.path or ""))}(?::|", line )(\d{{1,7}})'
    steps = {source.get(int(number), "").strip() for number in re.findall(place, case.detail)}
    # Sorted, since a set is printed in another order each time.
    return case.but(symptom=digest(ascii((sorted(words), sorted(steps - {""})))))
