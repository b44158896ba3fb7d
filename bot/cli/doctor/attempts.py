"""Keeping one check's failure from ending the others."""

from collections.abc import Callable, Generator, Iterable, Iterator
from typing import TypeVar

from bot.core.checkup import Check
from bot.core.errors import GatecrewError

T = TypeVar("T")


def attempt(name: str, action: Callable[[], T]) -> Generator[Check, None, T | None]:
    """Returns the action's result. If it fails, yields that as a check and returns None."""
    try:
        return action()
    except GatecrewError as error:
        yield Check(name, "failed", str(error))
    except OSError as error:
        yield Check(name, "failed", f"{error}. Check that place's permissions, and its disk.")
    return None


def checked(name: str, judge: Callable[[], Iterable[Check]]) -> Iterator[Check]:
    checks = yield from attempt(name, lambda: list(judge()))
    yield from checks or ()
