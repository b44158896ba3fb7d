"""The JSON that runners print, of which a reader declares the fields that it needs."""

from collections.abc import Iterator
from contextlib import suppress
from typing import TypeVar

from pydantic import BaseModel, ValidationError


class Record(BaseModel):
    """Other fields are ignored."""


R = TypeVar("R", bound=Record)


def json_lines(report: bytes, kind: type[R]) -> Iterator[R]:
    """Lines of any other shape are someone else's output."""
    for line in report.splitlines():
        if line.startswith(b"{"):
            with suppress(ValidationError):
                yield kind.model_validate_json(line)
