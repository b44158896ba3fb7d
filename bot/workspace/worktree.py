"""A disposable folder of files, for commands to run in. Git's own data stays outside it."""

import os
import shutil
from pathlib import Path

from bot.workspace.process import line
from bot.workspace.repository import Repository


class Worktree:
    def __init__(self, repository: Repository, folder: Path) -> None:
        self.files = folder / "files"
        self.files.mkdir(parents=True)
        self.scratch = folder / "scratch"
        self.scratch.mkdir()
        self._repository = repository
        self._env = {"GIT_WORK_TREE": str(self.files), "GIT_INDEX_FILE": str(folder / "index")}

    def show(self, revision: str) -> None:
        self._git("read-tree", "--reset", "-u", revision)

    def start_over(self) -> None:
        """Drop all that was written since the files were last shown or recorded."""
        for folder in (self.files, self.scratch):
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(exist_ok=True)
        self._git("checkout-index", "--all", "--force", "--index")

    def snapshot(self) -> str:
        """The files as a tree. `git add` would look inside nested repositories, and obey them."""
        new = self._list("--others", "--exclude-standard")
        # Git lists a nested repository as a folder. Without its .git it is only files.
        while nested := [name for name in new if name.endswith(b"/")]:
            for name in nested:
                git_dir = self.files / os.fsdecode(name) / ".git"
                if git_dir.is_symlink() or git_dir.is_file():
                    git_dir.unlink()
                else:
                    shutil.rmtree(git_dir)
            new = self._list("--others", "--exclude-standard")
        changed = b"\0".join([*self._list("--modified"), *new])
        self._git("update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=changed)
        return line(self._git("write-tree"))

    def untracked(self) -> list[Path]:
        return [Path(os.fsdecode(name)) for name in self._list("--others", "--directory")]

    def _list(self, *options: str) -> list[bytes]:
        return self._git("ls-files", "-z", *options).split(b"\0")[:-1]

    def _git(self, *args: str, stdin: bytes = b"") -> bytes:
        return self._repository.git("-C", str(self.files), *args, env=self._env, stdin=stdin)
