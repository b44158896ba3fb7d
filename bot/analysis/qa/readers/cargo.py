"""What `cargo test --message-format=json` prints: JSON about the build, then plain results."""

import posixpath
import re

from bot.analysis.qa.files import Folder
from bot.analysis.qa.readers.records import Record, json_lines
from bot.analysis.qa.results import Case, Status
from bot.core.diff import decode

_HEADING = re.compile(r"^ {3,5}(?:Running [^(\n]*\((\S+)\)|Doc-tests \S+)$", re.MULTILINE)
_RESULT = re.compile(r"^test (.+?)(?: - should panic)? \.\.\. (ok|FAILED|ignored)\b", re.MULTILINE)
_PLANNED = re.compile(r"^running (\d+) tests?$", re.MULTILINE)
_FINISHED = re.compile(r"^test result: ", re.MULTILINE)
_DOC_TEST = re.compile(r"(\S+) - (.*?) ?\(line \d+\).*")
_PRINTED = re.compile(r"^---- (.+) stdout ----\n((?:(?!---- |failures:).*\n)*)", re.MULTILINE)
_STATUSES: dict[str, Status] = {"ok": "passed", "FAILED": "failed", "ignored": "skipped"}


class _Target(Record):
    src_path: str


class _Diagnostic(Record):
    level: str
    rendered: str = ""


class _Built(Record):
    target: _Target
    executable: str | None = None
    message: _Diagnostic | None = None


def read(report: bytes, folder: Folder) -> list[Case]:
    roots: dict[str, str] = {}
    errors: dict[str, str] = {}
    for built in json_lines(report, _Built):
        root = folder.path_of(built.target.src_path)
        if built.executable:
            roots[built.executable] = root
        if built.message and built.message.level == "error":
            errors[root] = errors.get(root, "") + built.message.rendered
    cases = [Case(path=root, name="", status="broken", detail=errors[root]) for root in errors]
    _, *sections = _HEADING.split(decode(report))
    for executable, output in zip(sections[::2], sections[1::2], strict=True):
        cases += _binary(output, roots.get(executable), folder)
    return cases


def _binary(output: str, root: str | None, folder: Folder) -> list[Case]:
    printed = dict(_PRINTED.findall(output))
    # By line within each file, since doc tests are told apart by their order alone.
    results = sorted(_RESULT.findall(output), key=lambda result: (len(result[0]), result[0]))
    cases = []
    for title, word in results:
        path, name = _identity(title, root, folder)
        status = _STATUSES[word]
        cases.append(Case(path=path, name=name, status=status, detail=printed.get(title, "")))
    planned = _PLANNED.findall(output)
    if len(cases) < sum(map(int, planned)) or len(_FINISHED.findall(output)) < len(planned):
        cases.append(Case(path=root, name="" if root else "tests", status="broken", detail=output))
    return cases


def _identity(title: str, root: str | None, folder: Folder) -> tuple[str | None, str]:
    if example := _DOC_TEST.fullmatch(title):
        return folder.find(example[1]), f"{example[2]} (doc)".lstrip()
    if root is None:
        return None, title
    parts = title.split("::", 20)
    for count in range(len(parts) - 1, 0, -1):
        module = posixpath.join(posixpath.dirname(root), *parts[:count])
        for path in (f"{module}.rs", f"{module}/mod.rs"):
            if path in folder.files:
                return path, "::".join(parts[count:])
    return root, title
