"""Reading tasks.md, checking it against the spec, and putting its tasks in waves."""

import posixpath
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from graphlib import CycleError, TopologicalSorter

from bot.core.outline import Block, outline, repeated
from bot.core.spec import Requirement
from bot.core.subjects import SPECS
from bot.core.values import MAX_AGENTS_AT_ONCE, Value

MAX_TASKS = 20

_HEADING = re.compile(r"[*_]*(T\d+)\b[*_:.\s\u2013\u2014-]*", re.I)
_FIELD = re.compile(r"[*_]*(stack|requirements|files|depends on|defines|uses)[*_]*:\**", re.I)
_ITEM = re.compile(r"`([^`]+)`|([^,;`\s][^,;`]*)")


class Task(Value):
    id: str
    title: str
    stack: str = ""
    requirements: tuple[str, ...] = ()
    files: tuple[str, ...] = ()  # files or folders
    depends_on: tuple[str, ...] = ()
    defines: tuple[str, ...] = ()  # the design's contracts, by name
    uses: tuple[str, ...] = ()
    text: str = ""


def parse_tasks(document: str) -> tuple[Task, ...]:
    sections: list[list[Block]] = [[]]
    for block in outline(document):
        if block.is_heading and _HEADING.match(block.text):
            sections.append([])
        sections[-1].append(block)
    return tuple(_task(*section) for section in sections[1:])


def _task(heading: Block, *body: Block) -> Task:
    fields: dict[str, list[str]] = {}
    for block in body:
        if _FIELD.match(block.text):
            _, *pieces = _FIELD.split(block.text)
            for name, value in zip(pieces[::2], pieces[1::2], strict=True):
                fields.setdefault(name.lower(), []).extend(_items(value))

    def listed(name: str) -> Iterator[str]:
        return (word for item in fields.get(name, ()) for word in item.split())

    _, task_id, title = _HEADING.split(heading.text, maxsplit=1)
    return Task(
        id=task_id.upper(),
        title=title,
        stack=" ".join(listed("stack")).lower(),
        requirements=tuple(map(str.upper, listed("requirements"))),
        files=tuple(map(posixpath.normpath, fields.get("files", ()))),
        depends_on=tuple(map(str.upper, listed("depends on"))),
        defines=tuple(map(str.lower, fields.get("defines", ()))),
        uses=tuple(map(str.lower, fields.get("uses", ()))),
        text="\n".join(block.text for block in body if not _FIELD.match(block.text)),
    )


def _items(value: str) -> list[str]:
    items = (quoted or bare.strip().rstrip(".") for quoted, bare in _ITEM.findall(value))
    return [item for item in items if item.lower() not in ("", "none", "-", "and")]


def problems_in(tasks: Sequence[Task], requirements: Sequence[Requirement]) -> list[str]:
    if not tasks:
        return ["It has no task. Begin each with a heading: `## T1: ...`."]
    if len(tasks) > MAX_TASKS:
        return [f"It has {len(tasks)} tasks, and one pull request takes {MAX_TASKS} at most."]
    problems = [f"{name} names two tasks." for name in repeated(task.id for task in tasks)]
    problems += [
        f"{requirement.id} has no task."
        for requirement in requirements
        if not any(requirement.id in task.requirements for task in tasks)
    ]
    problems += [
        f"{task.id} {fault}." for task in tasks for fault in _faults(task, tasks, requirements)
    ]
    try:
        TopologicalSorter({task.id: _prerequisites(task, tasks) for task in tasks}).prepare()
    except CycleError as cycle:
        problems.append(f"These wait for one another: {' → '.join(cycle.args[1])}.")
    return problems


def _faults(
    task: Task, tasks: Sequence[Task], requirements: Sequence[Requirement]
) -> Iterator[str]:
    for field in ("stack", "requirements", "files"):
        if not getattr(task, field):
            yield f"names no {field}"
    for name in sorted({*task.requirements} - {item.id for item in requirements}):
        yield f"names {name}, which the spec does not have"
    for name in sorted({*task.depends_on} - {other.id for other in tasks}):
        yield f"depends on {name}, which is no task"
    for name in sorted({*task.uses} - {name for other in tasks for name in other.defines}):
        yield f"uses the contract {name}, which no task defines"
    for path in task.files:
        if path == "." or f"{path}/".startswith(("/", "../", SPECS)):
            yield f"names {path}, which is not a file or folder that a developer may change"


def _prerequisites(task: Task, tasks: Iterable[Task]) -> set[str]:
    definers = {other.id for other in tasks if {*other.defines} & {*task.uses}}
    return {*task.depends_on, *(definers - {task.id})}


def next_wave(tasks: Sequence[Task], done: Collection[str]) -> list[Task]:
    """Contracts go first. Tasks run side by side only if they share no stack and no file."""
    ready = [
        task for task in tasks if task.id not in done and _prerequisites(task, tasks) <= {*done}
    ]
    wave: list[Task] = []
    for task in sorted(ready, key=lambda task: not task.defines):
        if len(wave) < MAX_AGENTS_AT_ONCE and not any(_clash(task, other) for other in wave):
            wave.append(task)
    return wave


def waves(tasks: Sequence[Task]) -> Iterator[list[Task]]:
    done: set[str] = set()
    while wave := next_wave(tasks, done):
        yield wave
        done |= {task.id for task in wave}


def _clash(one: Task, other: Task) -> bool:
    return (
        one.stack == other.stack
        or bool({*one.defines} & {*other.defines})
        or overlap(one.files, other.files)
    )


def overlap(these: Collection[str], those: Collection[str]) -> bool:
    pairs = ((these, those), (those, these))
    return any(is_within(path, places) for paths, places in pairs for path in paths)


def is_within(path: str, places: Iterable[str]) -> bool:
    """Whether the path is one of these files, or lies in one of these folders."""
    return any(f"{path}/".startswith(f"{place.removesuffix('/')}/") for place in places)
