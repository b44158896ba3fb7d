"""A user's own checkout. It is read, and nothing in it is changed."""

import os
import re
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from bot.core.delegation import Edits
from bot.core.errors import GatecrewError
from bot.core.values import Span
from bot.workspace.own_programs import OwnPrograms
from bot.workspace.process import GitError, line, run_git
from bot.workspace.repository import Author, Repository

LOCAL_AUTHOR = Author("Gatecrew", "gatecrew@localhost")
_USUAL_DEFAULTS = ("origin/HEAD", "origin/main", "origin/master", "main", "master", "trunk")

_SECRET = re.compile(
    r"(^|/)(\.env(\.(?!example|sample).*)?|\.netrc|id_\w+sa|id_ed25519)$|\.(pem|key)$"
)


@dataclass(frozen=True)
class Snapshot:
    commit: str
    left_out: dict[str, str]  # untracked path to reason


class Checkout:
    def __init__(self, folder: Path) -> None:
        if not folder.is_dir():
            raise GatecrewError(f"There is no folder {folder}. Give --repo a git repository.")
        self._folder = folder.resolve()
        try:
            self._programs = OwnPrograms.of(self._folder)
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
        if not self._ask("rev-list", "--all", "-1"):
            raise GatecrewError("This repository has no commit to compare with. Make one first.")
        raise GatecrewError("No default branch was found here. Name the base with --base.")

    def borrow(self, folder: Path) -> Repository:
        """A throw-away repository that reads this one's objects, and keeps new ones to itself."""
        repository = Repository.at(folder, self._ask("rev-parse", "--show-object-format"))
        (folder / "objects/info/alternates").write_text(f"{self.git_dir / 'objects'}\n")
        with suppress(FileNotFoundError):
            shutil.copy(self.git_dir / "shallow", folder)
        if self._is_partial:
            repository.fetch_missing = partial(self._fetch_objects, repository)
        return repository

    def snapshot(self, repository: Repository) -> Snapshot:
        """The working tree, with its untracked files, as a commit of `repository`."""
        head = self.resolve("HEAD")
        if self._ask("rev-parse", "--is-inside-work-tree") != "true":
            return Snapshot(head, {})
        if self._commit("MERGE_HEAD"):
            raise GatecrewError("A merge is in progress. Finish it first, or give --head.")
        root, index = Path(self._ask("rev-parse", "--show-toplevel")), repository.path / "snapshot"
        with suppress(FileNotFoundError):
            # The copy keeps its time, by which git knows which entries it cannot trust.
            shutil.copy2(self._folder / self._ask("rev-parse", "--git-path", "index"), index)
        env = {**_writing_to(repository), "GIT_INDEX_FILE": str(index)}

        def git(*args: str, stdin: bytes = b"") -> str:
            return line(self._git(root, "-c", "core.safecrlf=false", *args, env=env, stdin=stdin))

        # `git add` would run git inside each submodule, which has a config of its own.
        for kinds, how in (("D", "--force-remove"), ("d", "--remove")):
            options = ("-z", "--name-only", "--ignore-submodules=dirty", f"--diff-filter={kinds}")
            changed = os.fsencode(git("diff-files", *options))
            git("update-index", "--add", "--replace", how, "-z", "--stdin", stdin=changed)
        untracked = git("ls-files", "-z", "--others", "--exclude-standard").split("\0")[:-1]
        left_out = {path: reason for path in untracked if (reason := _why_left_out(path))}
        wanted = "\0".join(path for path in untracked if path not in left_out)
        git("update-index", "--add", "--replace", "-z", "--stdin", stdin=os.fsencode(wanted))
        if (tree := git("write-tree")) == repository.tree_of(head):
            return Snapshot(head, left_out)
        message = "(Uncommitted changes, with no description.)"
        edits = Edits(parent=head, tree=tree)
        commit = repository.commit(edits, message, LOCAL_AUTHOR, datetime.now(UTC))
        return Snapshot(commit, left_out)

    def fetch_for_review(self, repository: Repository, span: Span, trusted: str) -> None:
        """A partial clone may lack folders and changed files. Other files come when first read."""
        if self._is_partial:
            for commit in {trusted, span.base, span.head}:
                self._fetch_by(repository, "ls-tree", "-r", "-d", commit)
            diff = ("diff", "--shortstat", "--no-ext-diff", "--no-textconv", span.base, span.head)
            self._fetch_by(repository, *diff)

    def _fetch_objects(self, repository: Repository, ids: Sequence[str]) -> None:
        # To pack them git fetches them all at once, where to read them it would ask for each.
        wanted = "".join(f"{each}\n" for each in ids).encode()
        self._fetch_by(repository, "pack-objects", "--stdout", "--window=0", stdin=wanted)

    def _fetch_by(self, repository: Repository, *command: str, stdin: bytes = b"") -> None:
        """Git fetches what the command reads, with the user's credentials, into `repository`."""
        try:
            self._git(self._folder, *command, env=_writing_to(repository), stdin=stdin)
        except GitError as error:
            reason = self._programs.why_no_fetch or error.output.partition("\n")[0]
            raise GitError(
                error.status,
                "This partial clone lacks files that the review needs, and fetching them failed "
                f"({reason}). Check that `git fetch` works here, or use a full clone.",
            ) from None

    def require_every_file(self, commit: str) -> None:
        listing = ("rev-list", "--objects", "--missing=print", "--no-walk", commit)
        if self._is_partial and "\n?" in self._ask(*listing):
            raise GatecrewError(
                f"This partial clone lacks some files of {commit[:7]}. Check that commit out in "
                "full first; in a sparse checkout, with `git sparse-checkout disable`."
            )

    @property
    def _is_partial(self) -> bool:
        return any(self.git_dir.glob("objects/pack/*.promisor"))

    def _commit(self, ref: str) -> str | None:
        try:
            return self._ask("rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}")
        except GitError:
            return None

    def _ask(self, *args: str) -> str:
        return line(self._git(self._folder, *args))

    def _git(
        self, folder: Path, *args: str, env: Mapping[str, str] | None = None, stdin: bytes = b""
    ) -> bytes:
        with self._programs.explained():
            return run_git(
                folder, *args, env={**self._programs.disabled, **(env or {})}, stdin=stdin
            )


def _writing_to(repository: Repository) -> dict[str, str]:
    return {"GIT_OBJECT_DIRECTORY": str(repository.path / "objects")}


def _why_left_out(path: str) -> str | None:
    if path.endswith("/"):
        return "an untracked repository of its own"
    return "untracked, and named like a secret" if _SECRET.search(path) else None
