"""The shell commands that a repository configures."""

from typing import Annotated

from pydantic import AfterValidator

from bot.core.values import Value


def _typeable(command: str) -> str:
    if "\xa0" in command:
        raise ValueError("it holds a no-break space, as pasted text often does; type a plain one")
    return command


Command = Annotated[str, AfterValidator(_typeable)]


class Commands(Value):
    """None is worked out from the project's files; "" is no command."""

    setup: Command | None = None
    test: Command | None = None


Folders = dict[str, Commands]
