"""Static analysis: its settings, and what it found in a change."""

import re
from typing import Annotated, Literal

from pydantic import BeforeValidator, PositiveInt

from bot.core.commands import Command
from bot.core.findings import Observation
from bot.core.globs import Globs
from bot.core.values import Span, Value

Aspect = Literal["security", "maintainability"]


def _without_region(tag: object) -> object:
    return re.split("[-_]", tag)[0].lower() if isinstance(tag, str) else tag


Language = Annotated[Literal["en", "pt"], BeforeValidator(_without_region)]


class AnalysisConfig(Value):
    language: Language | None = None  # None is worked out from the text
    max_function_lines: PositiveInt = 80
    max_complexity: PositiveInt = 15
    max_imports: PositiveInt = 20
    exclude: Globs = ()
    ignore: tuple[str, ...] = ()  # rules
    sarif: Command = ""
    # A SARIF log does not say which files its tool understood, so the repository has to.
    sarif_covers: Globs = ()


class Hit(Observation):
    aspect: Aspect


class Scan(Value):
    span: Span
    hits: tuple[Hit, ...] = ()
    # Changed source files that no analyser of that aspect could read.
    unread: dict[Aspect, tuple[str, ...]]
