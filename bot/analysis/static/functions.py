"""Functions that a change makes too long or too complex."""

import json
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from bot.analysis.static import programs
from bot.analysis.static.leads import Fault, Lead, Result
from bot.analysis.static.novelty import worsened
from bot.analysis.static.source import Change, Source, just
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
_SURVIVING_SHARE = 0.5
_MOVED_LINES = 5  # a file that lost fewer is not where a large function came from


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
    head = _measure([source for source in origins if not source.is_auxiliary])
    large = [
        function
        for functions in head.values()
        for function in functions
        if function.length > config.max_function_lines
        or function.complexity > config.max_complexity
        if function.source.touches(function.lines)
    ]
    if not large:
        return Result(read=head.keys())
    homes = {origins[function.source] for function in large}
    befores = (change.before for change in changes if change.before)
    base = _measure([old for old in befores if old in homes or len(old.changed) >= _MOVED_LINES])
    edited = [old for olds in base.values() for old in olds if old.source.touches(old.lines)]

    leads: list[Lead] = []
    for function in large:
        home = origins[function.source]
        neighbours = base.get(home, []) if home else []
        before = _namesake(function, head[function.source], neighbours) or _lookalike(
            function, [*(old for old in neighbours if old.name == function.name), *edited]
        )
        leads += _leads(before, function, config)
    return Result(leads, head.keys())


def _measure(sources: Sequence[Source]) -> dict[Source, list[Function]]:
    sources = [source for source in sources if source.is_code and source.is_legible]
    if not sources:
        return {}
    files = [(f"file.{_READ_AS.get(s.suffix, s.suffix)}", s.text) for s in sources]
    command = [sys.executable, "-P", str(Path(__file__).with_name("measuring.py"))]
    answers = json.loads(programs.run("lizard", command, stdin=json.dumps(files)))
    return {
        source: [
            Function(source, name, range(start, end + 1), length, complexity)
            for name, start, end, length, complexity in rows
        ]
        for source, rows in zip(sources, answers, strict=True)
        if rows is not None
    }


def _namesake(function: Function, new: list[Function], old: list[Function]) -> Function | None:
    """Its earlier self, if its name is enough to tell."""
    now, then = ([each for each in side if each.name == function.name] for side in (new, old))
    return then[0] if len(now) == len(then) == 1 and function.name not in _ANONYMOUS else None


def _lookalike(function: Function, candidates: list[Function]) -> Function | None:
    """Its earlier self under another name or in another file: most of its lines live on."""
    survivors = (old for old in candidates if old.share_in(function) >= _SURVIVING_SHARE)
    return max(survivors, key=lambda old: len(old.body & function.body), default=None)


def _leads(before: Function | None, after: Function, config: AnalysisConfig) -> Iterator[Lead]:
    name = "A function" if after.name in _ANONYMOUS else code_span(after.name)
    length, complexity = (before.length, before.complexity) if before else (0, 0)
    for rule, fault, then, now, limit in (
        ("function-length", _LONG, length, after.length, config.max_function_lines),
        ("complexity", _COMPLEX, complexity, after.complexity, config.max_complexity),
    ):
        if worsened(then, now, limit):
            history = f", and before this change it had {then}" if before else ""
            told = fault.about(name=name, now=now, limit=limit, history=history)
            yield Lead(rule, told, after.source, just(after.lines.start), subject=after.name)
