"""JUnit XML, in the dialects of the common runners."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from junitparser import TestCase

from bot.analysis.qa.files import Folder
from bot.analysis.qa.readers import xml
from bot.analysis.qa.results import Case, Status

_MAX_DEPTH = 50
# How runners pass off as one test a whole file or class that did not load, set up or finish.
_BROKEN_NAME = re.compile(
    r"^$|^(setUp|tearDown)(Class|Module)\b|^(TestMain|initializationError|internal)$"
    r'|\[(build|setup) failed\]|"(before|after) (all|each)" hook|Test suite failed to run'
    r"|^\S+\.[cm]?[jt]sx?$"
)
_BROKEN_DETAIL = re.compile(
    r"^collection failure|Failed to import test module|worker '\w+' crashed"
)


def read(report: bytes, folder: Folder) -> list[Case]:
    root = xml.parse(report)
    if root.tag not in ("testsuites", "testsuite"):
        raise ValueError("not JUnit")
    return list(_cases(root, (), folder))


def _cases(element: Element, suites: tuple[Element, ...], folder: Folder) -> Iterator[Case]:
    if len(suites) > _MAX_DEPTH:
        raise ValueError("nested too deeply")
    if element.tag == "testcase":
        # Node's runner reports a file with no tests as one that passed.
        if len(element) or element.get("classname") != "test" or not _is_file(element, folder):
            yield _case(element, suites, folder)
    elif element.tag in ("testsuites", "testsuite"):
        for child in element:
            yield from _cases(child, (*suites, element), folder)


def _is_file(case: Element, folder: Folder) -> bool:
    return folder.find(case.get("name", "")) is not None


def _case(element: Element, suites: tuple[Element, ...], folder: Folder) -> Case:
    test = TestCase.fromelem(element)  # type: ignore[no-untyped-call]
    detail = "\n".join(
        text for result in test.result for text in (result.message, result.text) if text
    )
    status: Status = "skipped" if test.is_skipped else "passed"
    if element.get("status") in ("notrun", "disabled", "skipped"):
        status = "skipped"
    if test.is_failure or test.is_error:
        hides_tests = _BROKEN_NAME.search(test.name or "") or _BROKEN_DETAIL.search(detail)
        status = "broken" if hides_tests else "failed"
    elif not test.name:  # pytest leaves one such when it is made to exit
        status = "broken"
    path, name = _identity(element, suites, folder)
    return Case(path=path, name=name, status=status, detail=detail)


def _identity(case: Element, suites: tuple[Element, ...], folder: Folder) -> tuple[str | None, str]:
    group, name = case.get("classname", ""), case.get("name", "")
    if group == "unittest.loader._FailedTest":  # its name is the module that did not load
        group = ""
    if found := _python_module(group or name, folder):
        path, classes = found
        return path, "::".join([*classes, name] if group else classes)
    files = [each.get("file", "") for each in (case, *suites)]
    hints = [*files, group, *(suite.get("name", "") for suite in suites), name]
    file = next(filter(None, map(folder.find, hints)), None)
    # Node's runner calls every class "test", and nests suites instead.
    titles = [suite.get("name", "") for suite in suites] if group in ("", "test") else [group]
    words = [title for title in titles if title and not (folder.find(title) or title in name)]
    return file, " > ".join([*words, name])


def _python_module(dotted: str, folder: Folder) -> tuple[str, list[str]] | None:
    """pytest turns tests/test_a.py::TestA into tests.test_a.TestA."""
    parts = dotted.split(".", _MAX_DEPTH)
    for count in range(len(parts), 0, -1):
        if path := folder.find("/".join(parts[:count]) + ".py"):
            return path, parts[count:]
    return None
