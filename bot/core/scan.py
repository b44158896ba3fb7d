"""Static analysis: its settings, and what it found in a change."""

import re
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, WithJsonSchema

from bot.core.commands import Command
from bot.core.findings import Observation
from bot.core.globs import Globs
from bot.core.values import Span, Value

Aspect = Literal["security", "maintainability"]


def _without_region(tag: object) -> object:
    return re.split("[-_]", tag)[0].lower() if isinstance(tag, str) else tag


Language = Annotated[
    Literal["en", "pt"],
    BeforeValidator(_without_region),
    WithJsonSchema(
        {"type": "string", "pattern": "^([Ee][Nn]|[Pp][Tt])([-_]|$)", "examples": ["en", "pt"]}
    ),
]
Limit = Annotated[int, Field(ge=1, strict=True)]


class AnalysisConfig(Value):
    language: Language | None = Field(
        default=None,
        description="The language whose spelling is checked. By default it is worked out.",
    )
    max_function_lines: Limit = Field(
        default=80, description="The longest function, without blank lines and comments."
    )
    max_complexity: Limit = Field(
        default=15, description="The highest cyclomatic complexity of a function."
    )
    max_imports: Limit = Field(
        default=20, description="How many of the project's own modules a file may import."
    )
    exclude: Globs = Field(default=(), description="Paths, as in .gitignore, that no check reads.")
    ignore: tuple[str, ...] = Field(default=(), description="Rules that are not to be reported.")
    sarif: Command = Field(default="", description="A command that prints SARIF 2.1.")
    # A SARIF log does not say which files its tool understood, so the repository has to.
    sarif_covers: Globs = Field(
        default=(), description="Paths whose security the `sarif` command checks."
    )


class Hit(Observation):
    aspect: Aspect


class Scan(Value):
    span: Span
    hits: tuple[Hit, ...] = ()
    # Changed source files that no analyser of that aspect could read.
    unread: dict[Aspect, tuple[str, ...]]
