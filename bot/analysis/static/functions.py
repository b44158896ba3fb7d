"""Functions that a change makes too long or too complex."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from bot.analysis.static import programs
from bot.analysis.static.novelty import worsened
from bot.analysis.static.paths import SCRIPT_GRAMMARS
from bot.analysis.static.source import Change, Source, just, lines_of, parameters_of
from bot.analysis.static.suspects import Fault, Result, Suspect
from bot.core.scan import AnalysisConfig
from bot.core.text import code_span

_LONG = Fault(
    "maintainability",
    "{name} has {now} lines of code",
    "The limit is {limit}{history}.",
    "Move its separate steps into functions of their own.",
)
_COMPLEX = Fault(
    "maintainability",
    "{name} has a cyclomatic complexity of {now}",
    "The limit is {limit}{history}. Each branch is one more path to read and to test.",
    "Split it, or replace its branches with a table.",
)

_READ_AS = {"cts": "ts", "mts": "ts", "pyi": "py", "pyw": "py"}
_ANONYMOUS = ("(anonymous)", "")
# The languages in which every function is a node with parameters, and all that may be a branch.
_OUTLINED = ("python", "go", *SCRIPT_GRAMMARS)
_BRANCH = re.compile(r"\b(if|elif|for|while|case|catch|except|finally|and|or)\b|&&|\|\||\?")
_RUST_TEST = re.compile(r"#\[((\w+::)?test\b|cfg\((all\()?test\b)")
_SURVIVING_SHARE = 0.5
_MOVED_LINES = 5  # a file that lost fewer of its lines is not where a large function came from


@dataclass(frozen=True)
class Function:
    source: Source
    name: str
    lines: range
    length: int
    complexity: int

    @cached_property
    def body(self) -> set[str]:
        return {line.strip() for line in self.source.between(self.lines).split("\n")}

    def share_in(self, other: "Function") -> float:
        return len(self.body & other.body) / len(self.body)


def check(changes: Sequence[Change], config: AnalysisConfig) -> Result:
    origins = {change.after: change.before for change in changes if change.after}
    product = [source for source in origins if not source.is_auxiliary]
    small = {source for source in product if _is_plainly_small(source, config)}
    head = _measure([source for source in product if source not in small])
    large = [each for found in head.values() for each in found if _is_suspect(each, config)]
    base = _measure(_possible_origins(large, changes))
    edited = [old for olds in base.values() for old in olds if old.source.touches(old.lines)]

    suspects: list[Suspect] = []
    for function in large:
        home = origins[function.source]
        neighbours = base.get(home, []) if home else []
        namesakes = [old for old in neighbours if old.name == function.name]
        if len(namesakes) == 1 and _has_its_own_name(function, head[function.source]):
            suspects += _leads(namesakes[0], function, config)
        else:
            suspects += _leads(_lookalike(function, namesakes + edited), function, config)
    return Result(suspects, head.keys() | small)


def _is_plainly_small(source: Source, config: AnalysisConfig) -> bool:
    """Whether no touched function has lines or branch words enough to be worth lizard's time."""
    if source.grammar not in _OUTLINED:
        return False
    nodes = [source.tree]
    while nodes:
        node = nodes.pop()
        if source.touches(lines := lines_of(node)) and (
            len(lines) > config.max_function_lines
            or len(_BRANCH.findall(node.text())) >= config.max_complexity
        ):
            if parameters_of(node):
                return False
            nodes += node.named_children()
    return True


def _is_suspect(function: Function, config: AnalysisConfig) -> bool:
    too_long = function.length > config.max_function_lines
    too_complex = function.complexity > config.max_complexity
    touched = function.source.touches(function.lines)
    return (too_long or too_complex) and touched and not _is_rust_test(function)


def _is_rust_test(function: Function) -> bool:
    """Rust keeps its tests beside the code, under an attribute of their own or their module's."""
    source = function.source
    for item in source.around_line(function.lines.start) if source.grammar == "rust" else ():
        attributes = takewhile(lambda node: node.kind() == "attribute_item", item.prev_all())
        if any(_RUST_TEST.match(attribute.text()) for attribute in attributes):
            return True
    return False


def _possible_origins(large: Sequence[Function], changes: Sequence[Change]) -> list[Source]:
    """Measuring is slow, so of the base it is done only where these functions may have been."""
    homes = {function.source for function in large}
    bodies = {line for function in large for line in function.body}
    return [
        old
        for change in changes
        if (old := change.before)
        if change.after in homes or _lines_lost_to(bodies, old) >= _MOVED_LINES
    ]


def _lines_lost_to(bodies: set[str], old: Source) -> int:
    return sum(old.between(just(line)).strip() in bodies for line in old.changed)


def _measure(sources: Sequence[Source]) -> dict[Source, list[Function]]:
    sources = [source for source in sources if source.is_code and source.is_legible]
    files = [(f"file.{_READ_AS.get(s.suffix, s.suffix)}", s.text) for s in sources]
    answers = programs.ask("lizard", "measuring.py", files)
    return {
        source: [
            Function(source, name, range(start, end + 1), length, complexity)
            for name, start, end, length, complexity in rows
        ]
        for source, rows in zip(sources, answers, strict=True)
        if rows is not None
    }


def _has_its_own_name(function: Function, neighbours: list[Function]) -> bool:
    names = [each.name for each in neighbours]
    return function.name not in _ANONYMOUS and names.count(function.name) == 1


def _lookalike(function: Function, candidates: list[Function]) -> Function | None:
    """Its earlier self under another name or in another file: most of its lines live on."""
    survivors = (old for old in candidates if old.share_in(function) >= _SURVIVING_SHARE)
    return max(survivors, key=lambda old: len(old.body & function.body), default=None)


def _leads(before: Function | None, after: Function, config: AnalysisConfig) -> Iterator[Suspect]:
    name = "A function" if after.name in _ANONYMOUS else code_span(after.name)
    length, complexity = (before.length, before.complexity) if before else (0, 0)
    for rule, fault, then, now, limit in (
        ("function-length", _LONG, length, after.length, config.max_function_lines),
        ("complexity", _COMPLEX, complexity, after.complexity, config.max_complexity),
    ):
        if worsened(then, now, limit):
            history = f", and before this change it had {then}" if before else ""
            told = fault.about(name=name, now=now, limit=limit, history=history)
            yield Suspect(rule, told, after.source, just(after.lines.start), subject=after.name)
