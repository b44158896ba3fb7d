"""Import cycles that a change closes, and modules that it ties to too many others."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import PurePosixPath

from bot.analysis.static.changes import read_sources
from bot.analysis.static.imports import imports_of, loaded_by
from bot.analysis.static.novelty import worsened
from bot.analysis.static.source import Change, Source, just
from bot.analysis.static.suspects import Fault, Result, Suspect
from bot.core.scan import AnalysisConfig
from bot.core.text import code_span
from bot.core.values import Span
from bot.workspace.repository import Repository

MAX_FILES_FOLLOWED = 1000
_GATHERERS = ("__init__", "index")  # whose job is to import the others

_CYCLE = Fault(
    "maintainability",
    "This import closes a cycle",
    "{cycle}. Which of them loads whole depends on which is imported first.",
    "Move what they share into a module that imports none of them.",
)
_MANY = Fault(
    "maintainability",
    "This module imports {now} others of the project",
    "The limit is {limit}. A change to any of them can break it.",
    "Split it by responsibility.",
)


class Graph:
    """The imports of one commit. A file is read only when a search reaches it."""

    def __init__(self, repository: Repository, commit: str) -> None:
        entries = repository.entries(commit, recursive=True)
        self.blobs = {e.path: e.id for e in entries if e.kind == "blob" and not e.is_symlink}
        self._repository = repository
        self._loads: dict[str, Collection[str]] = {}

    def add(self, source: Source) -> dict[str, int]:
        self._loads[source.path] = loaded = loaded_by(source, self.blobs)
        return loaded

    def route(self, start: str, goal: str) -> list[str] | None:
        """The shortest chain of imports from one file to another."""
        routes, frontier = {start: [start]}, [start]
        while frontier and goal not in routes:
            self._read(frontier)
            reached = {
                target: [*routes[path], target]
                for path in frontier
                for target in self._loads.get(path, ())
                if target not in routes
            }
            routes |= reached
            frontier = list(reached)
        return routes.get(goal)

    def entangles(self, one: str, other: str) -> bool:
        return bool(self.route(one, other) and self.route(other, one))

    def _read(self, paths: list[str]) -> None:
        room = max(MAX_FILES_FOLLOWED - len(self._loads), 0)
        unread = [path for path in paths if path in self.blobs and path not in self._loads]
        versions = [(path, self.blobs[path]) for path in unread[:room]]
        for source in read_sources(self._repository, versions).values():
            self.add(source)


def check(
    repository: Repository, span: Span, changes: Sequence[Change], config: AnalysisConfig
) -> Result:
    rewired = [(c.before, c.after) for c in changes if c.after and _imports_more(c.before, c.after)]
    if not rewired:
        return Result()
    base, head = Graph(repository, span.base), Graph(repository, span.head)
    renamed = {c.before.path: c.after.path for c in changes if c.before and c.after}
    loads = {after: head.add(after) for _, after in rewired}
    suspects: list[Suspect] = []
    for before, after in rewired:
        had = {renamed.get(path, path) for path in base.add(before)} if before else set()
        gained = {path: line for path, line in loads[after].items() if path not in had}
        suspects += _cycle(before, after, gained, base, head)
        suspects += _excess(after, gained, len(had), len(loads[after]), config.max_imports)
    # A cycle with two new imports is found from each of them.
    return Result(list({(suspect.rule, suspect.subject): suspect for suspect in suspects}.values()))


def _imports_more(before: Source | None, after: Source) -> bool:
    imports = [] if after.is_auxiliary else imports_of(after)
    if not (imports and before):
        return bool(imports)
    # A change that begins below the last import spares parsing the old version.
    head = range(max(each.lines.stop for each in imports))
    is_edited = after.touches(head) or before.touches(head) or before.grammar != after.grammar
    return is_edited and not set(imports) <= set(imports_of(before))


def _cycle(
    before: Source | None, after: Source, gained: dict[str, int], base: Graph, head: Graph
) -> Iterator[Suspect]:
    """One for a file is enough, and one more import within an old tangle is no new cycle."""
    for target, line in gained.items():
        route = head.route(target, after.path)
        if route and not (before and base.entangles(before.path, target)):
            fault = _CYCLE.about(cycle=" → ".join(map(code_span, [after.path, *route])))
            yield Suspect(
                "import-cycle", fault, after, just(line), subject="\0".join(sorted(route))
            )
            return


def _excess(
    source: Source, gained: dict[str, int], then: int, now: int, limit: int
) -> Iterator[Suspect]:
    if gained and worsened(then, now, limit) and PurePosixPath(source.path).stem not in _GATHERERS:
        fault = _MANY.about(now=now, limit=limit)
        yield Suspect(
            "many-imports", fault, source, just(min(gained.values())), subject=source.path
        )
