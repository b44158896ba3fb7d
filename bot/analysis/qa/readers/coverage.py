"""lcov, Cobertura and Go's cover profiles, told apart by their content."""

import re

from bot.analysis.qa.files import Folder
from bot.analysis.qa.readers import xml
from bot.analysis.qa.readers.go import Packages
from bot.analysis.qa.results import Hits
from bot.core.diff import decode

_LCOV_LINE = re.compile(r"DA:(\d+),([^,]+)")
_MAX_GO_LINES = 5_000_000
_GO_BLOCK = re.compile(r"^(.+):(\d+)\.\d+,(\d+)\.\d+ [1-9]\d* (\d+)$", re.MULTILINE)


def read(report: bytes, folder: Folder) -> Hits:
    text = decode(report).lstrip("\ufeff \r\n")
    if text.startswith("<"):
        return _cobertura(report, folder)
    return _go_profile(text, folder) if text.startswith("mode: ") else _lcov(text, folder)


def _lcov(text: str, folder: Folder) -> Hits:
    hits: Hits = {}
    lines: dict[int, bool] | None = None
    for row in text.splitlines():
        if row.startswith("SF:"):
            lines = hits.setdefault(_path([row.removeprefix("SF:")], folder), {})
        elif lines is not None and (found := _LCOV_LINE.match(row)):
            _note(lines, found[1], found[2])
    if not hits:
        raise ValueError("not lcov")
    return hits


def _cobertura(report: bytes, folder: Folder) -> Hits:
    root = xml.parse(report)
    if root.tag != "coverage" or root.find("packages") is None:  # Clover has the same root
        raise ValueError("not Cobertura")
    sources = [(source.text or "").strip() or "." for source in root.iterfind("sources/source")]
    hits: Hits = {}
    for unit in root.iter("class"):
        name = unit.get("filename", "")
        path = _path([*(f"{source}/{name}" for source in sources), name], folder)
        lines = hits.setdefault(path, {})
        for line in unit.iterfind("lines/line"):
            _note(lines, line.get("number", ""), line.get("hits", ""))
    return hits


def _go_profile(text: str, folder: Folder) -> Hits:
    """A line on which one block ends and another begins counts as run if either was."""
    packages = Packages(folder)
    hits: Hits = {}
    blocks = set(_GO_BLOCK.findall(text))  # each test binary repeats them all
    if sum(max(0, int(last) - int(first)) for _, first, last, _ in blocks) > _MAX_GO_LINES:
        raise ValueError("no module is this long")
    for name, first, last, count in blocks:
        lines = hits.setdefault(packages.path_of(name), {})
        for number in range(int(first), int(last) + 1):
            _note(lines, number, count)
    return hits


def _path(names: list[str], folder: Folder) -> str:
    return next(filter(None, map(folder.find, names)), folder.path_of(names[0]))


def _note(lines: dict[int, bool], number: str | int, count: str) -> None:
    lines[int(number)] = lines.get(int(number), False) or float(count) > 0
