"""Running a project's commands: dependencies are installed once, then lent read-only."""

import json
import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from posixpath import basename

from bot.core.config import CONFIG_PATH
from bot.core.disk import DISK_IS_FULL
from bot.core.errors import GatecrewError, OutageError
from bot.core.registries import refusal
from bot.core.text import clip, digest, fenced
from bot.workspace import upkeep
from bot.workspace.own_code import installed_copies
from bot.workspace.repository import Repository
from bot.workspace.sandbox import Job, Sandbox
from bot.workspace.supervision import Outcome
from bot.workspace.worktree import Worktree

SETUP_SECONDS = 1200
_LEAST_FREE_BYTES = 1_000_000
_MANIFEST = re.compile(
    r"requirements.*\.txt$|constraints.*\.txt$|\.lock$|-lock\.\w+$|(^|/)(pyproject\.toml|"
    r"setup\.(py|cfg)|(package|npm-shrinkwrap|composer)\.json|\.npmrc|go\.(mod|sum|work)|Cargo\.toml|"
    r"Gemfile|pom\.xml|Makefile)$"
)
# Build output is not lent: the tests would then run the default branch's code, not the change's.
_INSTALLED_IN_TREE = ("node_modules", ".venv", "vendor", "*.egg-info", "_version.py")


@dataclass(frozen=True)
class Installation:
    """What the set-up phase left behind."""

    environment: Path | None
    in_tree: dict[Path, Path]


@dataclass(frozen=True)
class Workshop:
    sandbox: Sandbox
    folder: Path  # one repository's own

    @contextmanager
    def worktree(self, repository: Repository) -> Iterator[Worktree]:
        with self._scratch() as folder:
            yield Worktree(repository, folder)

    def set_up(self, repository: Repository, trusted: str, command: str | None) -> Installation:
        """The one phase with a network, and so it sees only the trusted commit's files."""
        if not command:
            return Installation(None, {})
        kept = self.folder / "installed" / _fingerprint(repository, trusted, command)
        upkeep.keep(kept)
        if not kept.exists():
            kept.parent.mkdir(parents=True, exist_ok=True)
            with self._scratch() as folder:
                self._install(repository, trusted, command, folder / "new")
                with suppress(OSError):  # another job got there first
                    (folder / "new").rename(kept)
        in_tree = json.loads((kept / "in-tree.json").read_text())
        return Installation(kept / "env", {Path(name): kept / "files" / name for name in in_tree})

    def _install(self, repository: Repository, trusted: str, command: str, folder: Path) -> None:
        worktree = Worktree(repository, folder)
        worktree.show(trusted)
        (folder / "env").mkdir()
        job = Job(command, worktree.files, SETUP_SECONDS, folder / "env", setting_up=True)
        outcome = self._run(job)
        if outcome.status != 0:
            log = fenced(f"$ {command}\n{clip(outcome.output, 3000)}")
            raise GatecrewError(
                f"The project's dependencies could not be installed. {_advice(outcome)}\n{log}"
            )
        in_tree = [
            str(place)
            for place in worktree.untracked()
            if any(map(place.match, _INSTALLED_IN_TREE)) and _is_plain(worktree.files, place)
        ]
        venvs = [worktree.files / place for place in in_tree if basename(place) == ".venv"]
        if copies := installed_copies(partial(repository.entry, trusted), folder / "env", *venvs):
            raise GatecrewError(
                f"Set-up installed a copy of {copies[0]}, so the tests would not run the change. "
                f"Install it with `-e` in `commands.setup` of {CONFIG_PATH}."
            )
        for cache in _caches_in(map(Path, in_tree)):
            (worktree.files / cache).mkdir(exist_ok=True)
        (folder / "in-tree.json").write_text(json.dumps(in_tree))

    def run(
        self,
        command: str,
        worktree: Worktree,
        installation: Installation,
        seconds: int,
        reports: Path | None = None,
    ) -> Outcome:
        files = worktree.files
        lent = {
            place: source
            for place, source in installation.in_tree.items()
            if _is_plain(files, place) and (files / place).parent.is_dir()
            if not (files / place).exists()
        }
        job = Job(
            command,
            files,
            seconds,
            installation.environment,
            reports,
            read_only=lent,
            caches=_caches_in(lent),
            scratch=worktree.scratch,
        )
        try:
            outcome = self._run(job)
        finally:
            for place in lent:
                _remove_mount_point(files, place)
        if outcome.stop and outcome.stop.resource in ("disk", "files"):
            worktree.start_over()  # or it would all be committed, and stop each later command
        return outcome

    def works(self, command: str) -> bool:
        """Whether a command that needs no files succeeds in the sandbox."""
        with self._scratch() as folder:
            return self.sandbox.run(Job(command, folder, seconds=60)).status == 0

    def _run(self, job: Job) -> Outcome:
        outcome = self.sandbox.run(job)
        if outcome.status and shutil.disk_usage(self.folder).free < _LEAST_FREE_BYTES:
            raise OutageError(DISK_IS_FULL)  # no fault of the project's
        return outcome

    @contextmanager
    def _scratch(self) -> Iterator[Path]:
        (parent := self.folder / "scratch").mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=parent, ignore_cleanup_errors=True) as folder:
            yield Path(folder)


def _advice(set_up: Outcome) -> str:
    if set_up.stop:
        return f"Set-up was {set_up.stop}."
    if set_up.refused:
        return f"{refusal(set_up.refused)} If that is not the cause, see `commands.setup`."
    return f"Set `commands.setup` in {CONFIG_PATH}."


def _caches_in(places: Iterable[Path]) -> list[Path]:
    """Where Node's tools insist on writing, even among read-only dependencies."""
    folders = (place for place in places if place.name == "node_modules")
    return [folder / name for folder in folders for name in (".cache", ".vite", ".vite-temp")]


def _is_plain(root: Path, place: Path) -> bool:
    """Whether no symlink lies on the way. Mounting through one would reach the host's files."""
    return os.path.realpath(root / place) == str(root.resolve() / place)


def _remove_mount_point(root: Path, place: Path) -> None:
    path = root / place
    if _is_plain(root, place):
        with suppress(OSError):
            path.rmdir() if path.is_dir() else path.unlink()


def _fingerprint(repository: Repository, trusted: str, command: str) -> str:
    """Changes when the command does, or a manifest, or a file that the command names."""
    if repository.tree_of(trusted) == trusted:
        # No commit, so it holds one branch's approved files, and set-up may read any of them.
        return digest(json.dumps([command, trusted]))
    words = {basename(word) for word in re.findall(r"[\w./-]+", command)}
    manifests = [
        (entry.path, entry.id)
        for entry in repository.entries(trusted, recursive=True)
        if entry.path in command or basename(entry.path) in words or _MANIFEST.search(entry.path)
    ]
    return digest(json.dumps([command, manifests]))
