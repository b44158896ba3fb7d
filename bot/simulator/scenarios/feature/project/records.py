"""What the backend and the frontend share."""

from dataclasses import dataclass


class Invalid(Exception):
    """The input breaks a rule. The message is shown to the user."""


class Conflict(Exception):
    """The input clashes with what is stored. The message is shown to the user."""


@dataclass(frozen=True)
class Product:
    name: str
    cents: int
