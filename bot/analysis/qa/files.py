"""A repository's files as plain mappings, so that decisions about them need no git."""

import posixpath
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from bot.core.diff import plain_text
from bot.workspace.repository import Repository
from bot.workspace.sandbox import WORK

Files = Mapping[str, str]  # path to text


class Tree(Files):
    """The files of a commit or a tree, each read when it is first wanted."""

    def __init__(self, repository: Repository, revision: str) -> None:
        self.id = repository.tree_of(revision)
        self._repository = repository
        entries = repository.entries(self.id, recursive=True)
        self._entries = {entry.path: entry for entry in entries if entry.kind == "blob"}
        self._texts: dict[str, str] = {}

    def __getitem__(self, path: str) -> str:
        if path not in self._texts:
            content = self._repository.content(self._entries[path])
            self._texts[path] = plain_text(content) or ""
        return self._texts[path]

    def __contains__(self, path: object) -> bool:
        return path in self._entries

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def overlaid(self, other: "Tree", paths: Iterable[str]) -> "Tree":
        """This tree, with those paths as the other has them, or lacks them."""
        theirs = {path: other._entries.get(path) for path in paths}
        return Tree(self._repository, self._repository.with_entries(self.id, theirs))


@dataclass(frozen=True)
class Folder:
    """Where a command runs. A name is relative to it; a path, to the repository's root."""

    path: str  # "" for the root
    files: Files

    @cached_property
    def names(self) -> list[str]:
        return [name_in(self.path, path) for path in self.files if holds(self.path, path)]

    def has(self, name: str) -> bool:
        return self.path_of(name) in self.files

    def read(self, name: str) -> str:
        return self.files.get(self.path_of(name), "")

    def path_of(self, name: str) -> str:
        """The path of a file that a tool names, whether from here or from the sandbox's root."""
        absolute = posixpath.join(WORK, self.path, name.removeprefix("file://"))
        return posixpath.normpath(absolute).removeprefix(str(WORK)).removeprefix("/")

    def find(self, name: str) -> str | None:
        """The same, if the repository has that file. Some tools name it from the root."""
        return next((path for path in (self.path_of(name), name) if path in self.files), None)


def holds(folder: str, path: str) -> bool:
    return not folder or f"{path}/".startswith(f"{folder}/")


def name_in(folder: str, path: str) -> str:
    return path[len(folder) :].removeprefix("/")
