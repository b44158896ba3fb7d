"""Measures how often the leads name the file that a change needed. See docs/leads.md.

python -m benchmarks.leads mine CLONES OWNER/NAME... > cases.jsonl
python -m benchmarks.leads measure CLONES cases.jsonl
"""

import json
import re
import statistics
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from posixpath import dirname

import typer

from bot.analysis.leads import find_leads
from bot.analysis.leads.history import read_history
from bot.core.diff import FileChange, decode
from bot.core.errors import GatecrewError
from bot.core.paths import is_source
from bot.core.values import Json, Span
from bot.workspace.checkout import Checkout
from bot.workspace.process import GitError
from bot.workspace.repository import Repository

CUTOFFS = (5, 12, 36)
COMMITS_MINED = 1500
MOST_FILES = 20
MOST_FILES_FIXED = 4
RECENT_SECONDS = 60 * 86400
FIX = re.compile(r"\b(fix(e[sd])?|bug|regression)\b", re.IGNORECASE)

Finder = Callable[[Repository, Span, Sequence[FileChange]], list[str]]

app = typer.Typer(add_completion=False)


@app.command()
def mine(clones: Path, names: list[str], each: int = 30) -> None:
    """Print the newest cases of both kinds from each clone's history."""
    for name in names:
        with borrowed(clones / name) as repository:
            log = Log(repository, Checkout(clones / name).resolve("HEAD"))
            for kind, cases in (("fixed", log.fixed_elsewhere()), ("hidden", log.one_hidden())):
                for case in islice(cases, each):
                    label = f"{name}-{kind}-{case['head'][:8]}"
                    print(json.dumps({"id": label, "repo": name, "kind": kind, **case}))


class Log:
    def __init__(self, repository: Repository, tip: str) -> None:
        self.repository = repository
        options = (f"-{COMMITS_MINED}", "--no-merges", "--min-parents=1", "--format=%H %P %ct %s")
        log = decode(repository.git("log", *options, tip))
        rows = [row.split(" ", 3) for row in log.split("\n") if row]
        self.parents = {commit: parent for commit, parent, _, _ in rows}
        self.times = {commit: int(seconds) for commit, _, seconds, _ in rows}
        self.fixes = [commit for commit, _, _, subject in rows if FIX.search(subject)]

    def one_hidden(self) -> Iterator[Json]:
        """A commit with one of its edits to a source file taken back."""
        for commit, parent in self.parents.items():
            files = self._files(commit)
            sources = [file for file in files if is_source(file.path)]
            edited = [file.path for file in sources if file.status == "modified"]
            if len(sources) > 1 and edited:
                path = edited[int(commit, 16) % len(edited)]
                yield {"base": parent, "head": commit, "hide": path, "context_needed": [path]}

    def fixed_elsewhere(self) -> Iterator[Json]:
        """A commit whose lines a fix soon rewrote, along with a source file that it left alone."""
        seen = set()
        for fix in self.fixes:
            edited = [f for f in self._files(fix) if is_source(f.path) and f.status == "modified"]
            if not 1 < len(edited) <= MOST_FILES_FIXED:
                continue
            culprit = self._culprit(fix, edited)
            if not culprit or culprit in seen:
                continue
            touched = {file.path for file in self._files(culprit)}
            untouched = (file.path for file in edited if file.path not in touched)
            needed = [path for path in untouched if self.repository.entry(culprit, path)]
            if touched and needed:
                seen.add(culprit)
                base = self.parents[culprit]
                yield {"base": base, "head": culprit, "fix": fix, "context_needed": needed}

    def _culprit(self, fix: str, files: Sequence[FileChange]) -> str | None:
        """The recent commit that wrote most of the lines which the fix removed."""
        since = self.times[fix] - RECENT_SECONDS
        blamed: Counter[str] = Counter()
        for file in filter(lambda file: file.removed_lines, files):
            options = ["-ls", f"--since=@{since}", *(f"-L{n},{n}" for n in file.removed_lines)]
            blame = self.repository.git("blame", *options, self.parents[fix], "--", file.path)
            blamed.update(row.partition(" ")[0] for row in decode(blame).split("\n"))
        return next((commit for commit, _ in blamed.most_common() if commit in self.parents), None)

    def _files(self, commit: str) -> Sequence[FileChange]:
        """None for a sweeping change."""
        if len(self.repository.changed_paths(self.parents[commit], commit)) > MOST_FILES:
            return ()
        try:
            return self.repository.diff(self.parents[commit], commit).files
        except GatecrewError:
            return ()


@app.command()
def measure(clones: Path, cases: Path, ranks: bool = False) -> None:
    """Print the share of needed files that each method names among its first few."""
    found: dict[tuple[str, str], list[int | None]] = defaultdict(list)
    seconds: dict[str, list[float]] = defaultdict(list)
    for case in map(json.loads, cases.read_text().splitlines()):
        if not case["context_needed"]:
            continue
        with borrowed(clones / case["repo"]) as repository:
            try:
                span = span_of(repository, case)
                files = repository.diff(span.base, span.head).files
            except GitError:
                print(f"Left out, as the clone lacks some of it: {case['id']}")
                continue
            for method, finder in FINDERS.items():
                start = time.perf_counter()
                paths = finder(repository, span, files)[: max(CUTOFFS)]
                seconds[method].append(time.perf_counter() - start)
                places = {path: place for place, path in enumerate(paths, 1)}
                needed = {path: places.get(path) for path in case["context_needed"]}
                found[case.get("kind", "all"), method] += needed.values()
                if ranks and finder is leads:
                    print(case["id"], needed)
    print("| Cases | Method | Files |", *(f"In {n} |" for n in CUTOFFS), "Median rank if named |")
    print("|---" * (4 + len(CUTOFFS)) + "|")
    for (kind, method), results in found.items():
        named = [place for place in results if place]
        shares = (f"{sum(place <= n for place in named) / len(results):.0%} |" for n in CUTOFFS)
        median = f"{statistics.median(named):g}" if named else "-"
        print(f"| {kind} | {method} | {len(results)} |", *shares, f"{median} |")
    times = seconds["leads"] or [0]
    print(f"\nSeconds a change: median {statistics.median(times):.2f}, most {max(times):.2f}")


def span_of(repository: Repository, case: Json) -> Span:
    base, head = case["base"], case["head"]
    if hidden := case.get("hide"):
        head = repository.with_entries(head, {hidden: repository.entry(base, hidden)})
    return Span(base=base, head=head)


def leads(repository: Repository, span: Span, files: Sequence[FileChange]) -> list[str]:
    return [lead.path for lead in find_leads(repository, span, [files], max(CUTOFFS))[0]]


def same_folder(repository: Repository, span: Span, files: Sequence[FileChange]) -> list[str]:
    """The source files in the folders that changed most."""
    folders = Counter(dirname(file.path) for file in files)
    others = _other_sources(repository, span, files)
    near = [path for path in others if dirname(path) in folders]
    return sorted(near, key=lambda path: -folders[dirname(path)])


def history_only(repository: Repository, span: Span, files: Sequence[FileChange]) -> list[str]:
    """The source files that changed most often along with these."""
    history = read_history(repository, span.base)
    times = Counter(
        path for file in files for commit in history.get(file.old_path, ()) for path in commit.paths
    )
    others = _other_sources(repository, span, files)
    return sorted((path for path in others if times[path]), key=lambda path: -times[path])


def _other_sources(repository: Repository, span: Span, files: Sequence[FileChange]) -> list[str]:
    changed = {file.path for file in files}
    paths = (entry.path for entry in repository.entries(span.head, recursive=True))
    return [path for path in paths if is_source(path) and path not in changed]


FINDERS: dict[str, Finder] = {"leads": leads, "same folder": same_folder, "history": history_only}


@contextmanager
def borrowed(clone: Path) -> Iterator[Repository]:
    with tempfile.TemporaryDirectory() as folder:
        yield Checkout(clone).borrow(Path(folder, "borrowed.git"))


if __name__ == "__main__":
    app()
