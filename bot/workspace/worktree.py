"""A disposable folder of files, for commands to run in. Git's own data stays outside it."""

import os
from pathlib import Path

from bot.workspace.process import line
from bot.workspace.repository import Repository


class Worktree:
    def __init__(self, repository: Repository, folder: Path) -> None:
        self.files = folder / "files"
        self.files.mkdir(parents=True)
        self._repository = repository
        self._env = {"GIT_WORK_TREE": str(self.files), "GIT_INDEX_FILE": str(folder / "index")}

    def show(self, revision: str) -> None:
        self._git("read-tree", "--reset", "-u", revision)

    def snapshot(self) -> str:
        """The files as a tree. `git add` would look inside nested repositories, and obey them."""
        changed = self._git("ls-files", "-z", "--modified")
        changed += self._git("ls-files", "-z", "--others", "--exclude-standard")
        self._git("update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=changed)
        return line(self._git("write-tree"))

    def untracked(self) -> list[Path]:
        listing = self._git("ls-files", "-z", "--others", "--directory")
        return [Path(os.fsdecode(name)) for name in listing.split(b"\0") if name]

    def _git(self, *args: str, stdin: bytes = b"") -> bytes:
        return self._repository.git("-C", str(self.files), *args, env=self._env, stdin=stdin)
