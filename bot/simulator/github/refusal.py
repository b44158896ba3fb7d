"""The ways in which GitHub says no."""

from typing import TypeVar

T = TypeVar("T")


class Refusal(Exception):
    def __init__(
        self, status: int, message: str, *errors: str, headers: dict[str, str] | None = None
    ) -> None:
        super().__init__(": ".join((message, *errors)))
        self.status = status
        self.message = message
        self.errors = errors
        self.headers = headers or {}


class NotFound(Refusal):
    def __init__(self, message: str = "Not Found") -> None:
        super().__init__(404, message)


class Invalid(Refusal):
    def __init__(self, *errors: str) -> None:
        super().__init__(422, "Validation Failed", *errors)


def found(thing: T | None) -> T:
    if thing is None:
        raise NotFound
    return thing
