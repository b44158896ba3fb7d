"""A user's own checkout. It is read, and nothing in it is changed."""

import shutil
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from bot.core.delegation import Edits
from bot.core.errors import GatecrewError
from bot.workspace.process import GitError, line, run_git
from bot.workspace.repository import Author, Repository

LOCAL_AUTHOR = Author("Gatecrew", "gatecrew@localhost")
_USUAL_DEFAULTS = ("origin/HEAD", "origin/main", "origin/master", "main", "master", "trunk")


class Checkout:
    def __init__(self, folder: Path) -> None:
        if not folder.is_dir():
            raise GatecrewError(f"There is no folder {folder}. Give --repo a git repository.")
        self._folder = folder.resolve()
        try:
            self.git_dir = self._folder / self._ask("rev-parse", "--git-common-dir")
        except GitError as error:
            if "not a git repository" not in error.output:
                raise
            raise GatecrewError(
                f"{self._folder} is not a git repository. Run this in one, or give --repo."
            ) from None

    def resolve(self, ref: str) -> str:
        if commit := self._commit(ref):
            return commit
        raise GatecrewError(
            f"{ref!r} names no commit in {self._folder}. Check it with `git log`, or fetch it."
        )

    def default_branch(self) -> str:
        if name := next(filter(self._commit, _USUAL_DEFAULTS), None):
            return name
        raise GatecrewError("No default branch was found here. Name the base with --base.")

    def borrow(self, folder: Path) -> Repository:
        """A throw-away repository that reads this one's objects, and keeps new ones to itself."""
        repository = Repository.at(folder, self._ask("rev-parse", "--show-object-format"))
        (folder / "objects/info/alternates").write_text(f"{self.git_dir / 'objects'}\n")
        with suppress(FileNotFoundError):
            shutil.copy(self.git_dir / "shallow", folder)
        return repository

    def snapshot(self, repository: Repository) -> str:
        """The working tree as a commit of `repository`: what `git add --all` would stage."""
        head = self.resolve("HEAD")
        if self._ask("rev-parse", "--is-inside-work-tree") != "true":
            return head
        index = repository.path / "snapshot-index"
        with suppress(FileNotFoundError):
            # The copy keeps its time, by which git knows which entries it cannot trust.
            shutil.copy2(self._folder / self._ask("rev-parse", "--git-path", "index"), index)
        env = {
            "GIT_INDEX_FILE": str(index),
            "GIT_OBJECT_DIRECTORY": str(repository.path / "objects"),
        }
        run_git(self._folder, "-c", "core.safecrlf=false", "add", "--all", env=env)
        tree = line(run_git(self._folder, "write-tree", env=env))
        if tree == repository.tree_of(head):
            return head
        edits = Edits(parent=head, tree=tree)
        return repository.commit(
            edits, "(Uncommitted changes, with no description.)", LOCAL_AUTHOR, datetime.now(UTC)
        )

    def _commit(self, ref: str) -> str | None:
        try:
            return self._ask("rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}")
        except GitError:
            return None

    def _ask(self, *args: str) -> str:
        return line(run_git(self._folder, *args))
