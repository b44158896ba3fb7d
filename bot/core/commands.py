"""The shell commands that a repository configures."""

import posixpath
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from bot.core.values import Value


def _typeable(command: str) -> str:
    if "\xa0" in command:
        raise ValueError("it holds a no-break space, as pasted text often does; type a plain one")
    return command


def _inside(folder: str) -> str:
    plain = posixpath.normpath(folder)
    if plain.partition("/")[0] in ("", ".", ".."):
        raise ValueError("name a folder below the repository's root; [commands] is for the root")
    return plain


def _once_each(folders: object) -> object:
    names = [*map(posixpath.normpath, folders)] if isinstance(folders, dict) else []
    if len(set(names)) < len(names):
        raise ValueError("a folder is named twice, in two spellings")
    return folders


Command = Annotated[
    str, AfterValidator(_typeable), Field(json_schema_extra={"pattern": r"^[^\xa0]*$"})
]


class Commands(Value):
    """A command that is left out is worked out from the project's files; "" is no command."""

    setup: Command | None = Field(
        default=None, description="Installs the dependencies. It alone has the network."
    )
    build: Command | None = Field(default=None, description="Runs before the tests.")
    test: Command | None = Field(
        default=None, description="Runs the tests. It may write JUnit XML to $GATECREW_JUNIT."
    )


_Folder = Annotated[
    str,
    AfterValidator(_inside),
    Field(json_schema_extra={"not": {"pattern": r"^(/|\.\.(/|$)|\.?/*$)"}}),
]
Folders = Annotated[dict[_Folder, Commands], BeforeValidator(_once_each)]
