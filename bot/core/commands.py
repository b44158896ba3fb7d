"""The shell commands that a repository configures."""

import posixpath
from typing import Annotated

from pydantic import AfterValidator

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


Command = Annotated[str, AfterValidator(_typeable)]


class Commands(Value):
    """None is worked out from the project's files; "" is no command."""

    setup: Command | None = None
    build: Command | None = None
    test: Command | None = None


Folders = dict[Annotated[str, AfterValidator(_inside)], Commands]
