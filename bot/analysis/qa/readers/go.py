"""The events of `go test -json`."""

import posixpath
import re
from collections import defaultdict
from functools import cached_property

from bot.analysis.qa.files import Folder
from bot.analysis.qa.readers.records import Record, json_lines
from bot.analysis.qa.results import Case, Status

_MODULE = re.compile(r'^module\s+"?([^\s"]+)', re.MULTILINE)
FUNCTION = re.compile(r"^func ((?:Test|Example|Fuzz)\w*)\(", re.MULTILINE)
_STATUSES: dict[str, Status] = {"pass": "passed", "fail": "failed", "skip": "skipped"}
# Before Go 1.24 this line was not JSON.
_UNBUILT = re.compile(rb"^FAIL\s+(\S+) \[(?:build|setup) failed\]", re.MULTILINE)


class _Event(Record):
    Action: str
    Package: str = ""
    ImportPath: str = ""  # in place of the package, while it is built
    Test: str = ""
    Output: str = ""


class Packages:
    """From Go's import paths and function names to the repository's paths."""

    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        found = _MODULE.search(folder.read("go.mod"))
        self._module = found[1] if found else ""

    def path_of(self, imported: str) -> str:
        return self._folder.path_of(imported.removeprefix(self._module).lstrip("/"))

    def file_of(self, package: str, test: str) -> str:
        place = self.path_of(package)
        return self._files.get((place, test.partition("/")[0]), place)

    @cached_property
    def _files(self) -> dict[tuple[str, str], str]:
        names = (name for name in self._folder.names if name.endswith("_test.go"))
        return {
            (posixpath.dirname(path), function): path
            for path in map(self._folder.path_of, names)
            for function in FUNCTION.findall(self._folder.files.get(path, ""))
        }


def read(report: bytes, folder: Folder) -> list[Case]:
    events: defaultdict[str, list[_Event]] = defaultdict(list)
    for event in json_lines(report, _Event):
        # "p_test [p.test]" is built for the tests of p.
        built_for = event.ImportPath.split("[")[-1].removesuffix(".test]")
        events[event.Package or built_for].append(event)
    for package in _UNBUILT.findall(report):
        events.setdefault(package.decode(errors="replace"), [])
    packages = Packages(folder)
    return [case for name in sorted(events) for case in _package(name, events[name], packages)]


def _package(package: str, events: list[_Event], packages: Packages) -> list[Case]:
    output: defaultdict[str, list[str]] = defaultdict(list)
    ended: dict[str, Status] = {}
    for event in events:
        output[event.Test].append(event.Output)
        if event.Action in _STATUSES:
            ended[event.Test] = _STATUSES[event.Action]
    cases = [
        Case(
            path=packages.file_of(package, test),
            name=test,
            status=ended.get(test, "broken"),
            detail="" if ended.get(test) == "passed" else "".join(lines),
        )
        for test, lines in output.items()
        if test
    ]
    # A test binary that gets to its end says so on a line of its own. A panic does not.
    named_its_failures = "FAIL\n" in output[""] and any(case.status == "failed" for case in cases)
    only_built = events and not any(event.Package for event in events)
    if ended.get("") in ("passed", "skipped") or named_its_failures or only_built:
        return cases
    place, detail = packages.path_of(package), "".join(output[""])
    return [*cases, Case(path=place, name="" if place else package, status="broken", detail=detail)]
