"""The JSON reports of Node's runners. Unlike their JUnit, these name every test's file."""

from bot.analysis.qa.files import Folder
from bot.analysis.qa.readers.records import Record, json_lines
from bot.analysis.qa.results import Case, Status


class _JestTest(Record):
    ancestorTitles: list[str]
    title: str
    status: str
    failureMessages: list[str] | None = None


class _JestFile(Record):
    name: str
    status: str
    message: str = ""
    assertionResults: list[_JestTest]


class _JestReport(Record):
    testResults: list[_JestFile]


def read_jest(report: bytes, folder: Folder) -> list[Case]:
    """Vitest writes the same."""
    statuses: dict[str, Status] = {"passed": "passed", "failed": "failed"}
    cases = []
    for file in _JestReport.model_validate_json(report).testResults:
        path = folder.path_of(file.name)
        tests = [
            Case(
                path=path,
                name=" > ".join(filter(None, [*test.ancestorTitles, test.title])),
                status=statuses.get(test.status, "skipped"),
                detail="\n".join(test.failureMessages or []),
            )
            for test in file.assertionResults
        ]
        if file.status == "failed" and all(test.status != "failed" for test in tests):
            tests.append(Case(path=path, name="", status="broken", detail=file.message))
        cases += tests
    return cases


class _Reported(Record):
    file: str = ""
    titles: list[str]
    status: Status
    detail: str = ""


class _End(Record):
    finished: bool


def read_ours(report: bytes, folder: Folder) -> list[Case]:
    """What the reporters in aids/ write for node:test and mocha."""
    if not any(json_lines(report, _End)):
        raise ValueError("the runner did not finish")
    return [
        Case(
            path=folder.path_of(test.file) if test.file else None,
            name=" > ".join(test.titles),
            status=test.status,
            detail=test.detail,
        )
        for test in json_lines(report, _Reported)
    ]
