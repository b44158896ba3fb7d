"""Which files have changed together."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from bot.analysis.leads.hints import Hint, Kind
from bot.core.diff import FileChange, decode
from bot.workspace.process import GitError
from bot.workspace.repository import Repository

_COMMITS = 600
_SECONDS = 10
_SWEEPING = 30  # a commit of more files says nothing about any two of them
_COMMITS_A_FILE = 40
_PARTNERS_A_FILE = 30
_HALF_LIFE = 150  # in commits


@dataclass(frozen=True)
class Commit:
    age: int  # how many commits came after it
    paths: tuple[str, ...]


History = Mapping[str, Sequence[Commit]]  # by path, the newest first


def read_history(repository: Repository, revision: str) -> History:
    # A commit with no parent, as at the edge of a shallow clone, seems to change every file.
    commits = (f"-{_COMMITS}", "--min-parents=1", "--max-parents=1")
    options = (*commits, "--no-renames", "--name-only", "-z", "--format=%x00")
    try:
        log = decode(repository.git("log", *options, revision, "--", timeout=_SECONDS))
    except GitError:
        return {}
    history = defaultdict(list)
    for age, listing in enumerate(log.split("\0\0\n")):
        commit = Commit(age, tuple(filter(None, listing.split("\0"))))
        if len(commit.paths) <= _SWEEPING:
            for path in commit.paths:
                history[path].append(commit)
    return dict(history)


def partners(file: FileChange, history: History) -> Iterator[Hint]:
    """Recent commits count for more, and so do small ones."""
    commits = history.get(file.old_path, ())[:_COMMITS_A_FILE]
    times: Counter[str] = Counter()
    weights: dict[str, float] = defaultdict(float)
    whole = 1.0  # so that one commit is not certainty
    for commit in commits:
        weight = _HALF_LIFE / (_HALF_LIFE + commit.age)
        whole += weight
        times.update(commit.paths)
        for path in commit.paths:
            weights[path] += weight / len(commit.paths) ** 0.5
    weights.pop(file.old_path, None)
    for path in sorted(weights, key=lambda path: -weights[path])[:_PARTNERS_A_FILE]:
        tally = f"{times[path]} of the last {len(commits)}"
        yield Hint(path, Kind.HISTORY, file.path, weights[path] / whole, tally=tally)
