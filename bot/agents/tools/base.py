import posixpath
from dataclasses import dataclass
from typing import Annotated, ClassVar

from pydantic import AfterValidator, Field

from bot.agents.bench import Desk
from bot.core.errors import GatecrewError
from bot.core.values import Value
from bot.workspace.repository import Entry
from bot.workspace.sandbox import WORK


def _inside_repository(path: str) -> str:
    path = posixpath.normpath(path.removeprefix(f"{WORK}/"))
    if path.startswith("/") or "\0" in path or {"..", ".git"} & set(path.lower().split("/")):
        raise ValueError("give a path inside the repository, from its root")
    return path


RepositoryPath = Annotated[
    str, AfterValidator(_inside_repository), Field(description="From the repository's root.")
]


@dataclass(frozen=True)
class Output:
    text: str
    tree: str | None = None  # the files afterwards, from a tool that can change them


class Tool(Value):
    name: ClassVar[str]

    def use(self, desk: Desk) -> Output:
        """Raise GatecrewError to tell the model what was wrong with the call."""
        raise NotImplementedError

    @property
    def subject(self) -> str:
        """The first argument, for progress lines."""
        return str(next(iter(dict(self).values())))


def existing_file(desk: Desk, tree: str, path: str) -> Entry:
    entry = desk.repository.entry(tree, path)
    if not entry:
        raise GatecrewError(f"There is no file {path}. Find it with list_files or search.")
    if entry.kind != "blob":
        raise GatecrewError(f"{path} is a {'folder' if entry.kind == 'tree' else 'submodule'}.")
    return entry


def lines_of(text: str) -> list[str]:
    """Split as git does. `str.splitlines` also breaks at form feeds, and would shift numbers."""
    return text.removesuffix("\n").split("\n") if text else []
