"""Python's security rules: those of ruff's S rules that seldom cry wolf."""

import json
import re
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from ast_grep_py import SgNode

from bot.analysis.static import hazards, programs, queries
from bot.analysis.static.hazards import ALWAYS, FROM_OUTSIDE, FROM_REQUEST, Hazard, Use, written
from bot.analysis.static.source import Position, Source
from bot.analysis.static.suspects import Fault, Readings, Suspect
from bot.analysis.static.tracing import Tracer
from bot.core.values import Json

_UNSAFE_LOADER = r"\b(C|Unsafe|CUnsafe)?Loader\s*,?\s*\)$|^[^,]*$"
_SHELL_LIST = rf"""^\[\s*{hazards.SHELL_NAME},\s*["']-\w*c["']"""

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
    "S103": Hazard(_WRITABLE, only_if=written(r"0o\d*[2367]\b|S_IWOTH|S_IRWXO")),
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
    "S506": Hazard(hazards.OBJECTS, written(_UNSAFE_LOADER)),
    "S507": Hazard(hazards.UNVERIFIED_PEER),
    "S602 S605": Hazard(hazards.SHELL, FROM_OUTSIDE, only_if=hazards.VARIES),
    "S608 S610 S611": queries.HAZARD,
}
RULES = {rule: hazard for rules, hazard in _HAZARDS.items() for rule in rules.split()}
# Ours takes the place of ruff's S608, which misses a query built in steps and takes prose for SQL.
_SELECTED = ",".join(rule for rule in RULES if rule != "S608")

# We read `noqa` ourselves, so that a silenced blocker is still seen.
_OPTIONS = """check --isolated --no-cache --ignore-noqa --no-respect-gitignore --exit-zero
--target-version=py314 --output-format=json-lines"""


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
    command = [programs.installed("ruff"), *_OPTIONS.split(), f"--select={_SELECTED}", "."]
    with tempfile.TemporaryDirectory() as folder:
        for number, source in enumerate(sources):
            Path(folder, f"{number}.py").write_bytes(source.text.encode())
        output = programs.run("ruff", command, folder=Path(folder))
    reports: dict[Source, list[Json]] = {source: [] for source in sources}
    for report in map(json.loads, output.split("\n")[:-1]):
        reports[sources[int(Path(report["filename"]).stem)]].append(report)
    return reports


def _leads(source: Source, reports: Sequence[Json]) -> Iterator[Suspect]:
    for rule, use in _uses(Tracer(source), reports):
        if rule != "S311" or _makes_a_secret(use.node):
            yield from RULES[rule].at(rule, use)


def _uses(tracer: Tracer, reports: Sequence[Json]) -> Iterator[tuple[str, Use]]:
    for report in reports:
        if "seems safe" not in report["message"]:  # a shell command that is a constant
            call = _call(tracer.source, report)
            yield report["code"], Use(tracer, call, _first_argument(call))
    yield from (("S608", use) for use in queries.find(tracer))
    if re.search(hazards.SHELL_NAME, tracer.source.text):
        for words in tracer.source.tree.find_all(kind="list", regex=_SHELL_LIST):
            for command in words.named_children()[2:3]:
                yield "S602", Use(tracer, words, command)


def _call(source: Source, report: Json) -> SgNode:
    """ruff points at a name or an argument. The whole call is what tells suspects apart."""
    around = source.around(_position(report["location"]), _position(report["end_location"]))
    return next((node for node in around if node.kind() == "call"), around[0])


def _first_argument(call: SgNode) -> SgNode:
    arguments = (call.field("arguments") or call).named_children()
    first = next((node for node in arguments if node.kind() != "comment"), call)
    return (first.kind() == "keyword_argument" and first.field("value")) or first


def _position(location: Json) -> Position:
    return location["row"] - 1, location["column"] - 1


def _makes_a_secret(call: SgNode) -> bool:
    """Most randomness is for jitter and samples. The names around it tell the rest."""
    names = (node.field("left") or node.field("name") for node in call.ancestors())
    return any(name and re.search(hazards.SECRET_NAME, name.text()) for name in names)
