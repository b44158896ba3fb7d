"""Python's security rules: those of ruff's S rules that seldom cry wolf."""

import json
import re
import tempfile
from bisect import bisect
from collections.abc import Iterator, Sequence
from pathlib import Path

from ast_grep_py import SgNode

from bot.analysis.static import hazards, programs
from bot.analysis.static.hazards import ALWAYS, FROM_REQUEST, QUOTED_SQL_VALUE, SQL_VALUE, Hazard
from bot.analysis.static.leads import Fault, Lead, Readings
from bot.analysis.static.source import Source
from bot.core.values import Json

Position = tuple[int, int]  # a line and a column

# A call whose first argument is an f-string, or is formatted or joined, with nothing quoted.
_SPLICED = (
    r"^(?!.*quote\()[\w.]+\(\s*"
    r"""(r?fr?["'].*\{[a-z_]|["'].*["']\s*(\.format\(|[%+]\s*\(?[a-z_]))"""
)
_UNSAFE_LOADER = r"\b(C|Unsafe|CUnsafe)?Loader\s*,?\s*\)$|^[^,]*$"
_NAMES_A_SECRET = re.compile(r"token|secret|passw|nonce|salt|otp|senha|api_?key", re.IGNORECASE)

_WRITABLE = Fault(
    "security",
    "A file is opened up to other users",
    "Another account on the machine can change, run or replace it.",
    "Keep it to its owner, and make temporary files with `tempfile.mkstemp`.",
)
_NO_TIMEOUT = Fault(
    "security",
    "A request has no timeout",
    "A server that never answers holds this thread for ever.",
    "Pass `timeout`.",
)
_DEBUGGER = Fault(
    "security",
    "Flask's debugger is switched on",
    "It runs code for whoever reaches an error page.",
    "Take `debug` from the environment, off by default.",
)

_HAZARDS = {
    "S102 S307": Hazard(hazards.CODE, FROM_REQUEST),
    "S103": Hazard(_WRITABLE, only_if=r"0o\d*[2367]\b|S_IWOTH|S_IRWXO"),
    "S306": Hazard(_WRITABLE),
    "S113": Hazard(_NO_TIMEOUT),
    "S201": Hazard(_DEBUGGER),
    "S202": Hazard(hazards.FILE_PATH),
    "S301 S302": Hazard(hazards.OBJECTS, FROM_REQUEST),
    "S303 S324": Hazard(hazards.WEAK_HASH),
    "S304 S305 S502 S505": Hazard(hazards.WEAK_CIPHER),
    "S308 S701 S704": Hazard(hazards.HTML, FROM_REQUEST),
    "S311": Hazard(hazards.GUESSABLE),
    "S323 S501": Hazard(hazards.UNVERIFIED_PEER, ALWAYS),
    "S506": Hazard(hazards.OBJECTS, _UNSAFE_LOADER),
    "S507": Hazard(hazards.UNVERIFIED_PEER),
    "S602 S605": Hazard(hazards.SHELL, f"{_SPLICED}|{FROM_REQUEST}"),
    "S608 S610 S611": Hazard(hazards.SQL, QUOTED_SQL_VALUE, only_if=SQL_VALUE),
}
RULES = {rule: hazard for rules, hazard in _HAZARDS.items() for rule in rules.split()}

# We read `noqa` ourselves, so that a silenced blocker is still seen.
_OPTIONS = """check --isolated --no-cache --ignore-noqa --no-respect-gitignore --exit-zero
--target-version=py314 --output-format=json-lines"""
_EXPRESSIONS = ("call", "string", "concatenated_string", "binary_operator")


def check(sources: Sequence[Source]) -> Readings:
    python = [source for source in sources if source.grammar == "python"]
    return {
        source: hazards.weighed(source, _leads(source, reports))
        for source, reports in _ruff(python).items()
        if all(report["code"] in RULES for report in reports)  # any other is a syntax error
    }


def _ruff(sources: Sequence[Source]) -> dict[Source, list[Json]]:
    """The files go by number, so that no path of the repository's is ever opened or obeyed."""
    if not sources:
        return {}
    command = [programs.installed("ruff"), *_OPTIONS.split(), f"--select={','.join(RULES)}", "."]
    with tempfile.TemporaryDirectory() as folder:
        for number, source in enumerate(sources):
            Path(folder, f"{number}.py").write_bytes(source.text.encode())
        output = programs.run("ruff", command, folder=Path(folder))
    reports: dict[Source, list[Json]] = {source: [] for source in sources}
    for report in map(json.loads, output.split("\n")[:-1]):
        reports[sources[int(Path(report["filename"]).stem)]].append(report)
    return reports


def _leads(source: Source, reports: Sequence[Json]) -> Iterator[Lead]:
    statements = source.tree.named_children() if reports else []
    for report in reports:
        if "seems safe" in report["message"]:  # a shell command that is a constant
            continue
        rule, node = report["code"], _expression(statements, report)
        if rule != "S311" or _makes_a_secret(node):
            yield from RULES[rule].at(rule, source, node)


def _expression(statements: list[SgNode], report: Json) -> SgNode:
    """ruff points at a name or an argument. The whole call is what tells one lead from another."""
    start, end = _position(report["location"]), _position(report["end_location"])
    around: list[SgNode] = []
    nodes = statements
    while nodes:
        node = nodes[max(bisect(nodes, start, key=lambda each: _extent(each)[0]) - 1, 0)]
        if around and not _extent(node)[0] <= start <= end <= _extent(node)[1]:
            break
        around.append(node)
        nodes = node.named_children()
    return next((node for node in reversed(around) if node.kind() in _EXPRESSIONS), around[-1])


def _position(location: Json) -> Position:
    return location["row"] - 1, location["column"] - 1


def _extent(node: SgNode) -> tuple[Position, Position]:
    place = node.range()
    return (place.start.line, place.start.column), (place.end.line, place.end.column)


def _makes_a_secret(call: SgNode) -> bool:
    """Most randomness is for jitter and samples. The names around it tell the rest."""
    names = (node.field("left") or node.field("name") for node in call.ancestors())
    return any(name and _NAMES_A_SECRET.search(name.text()) for name in names)
