"""Static analysis: its settings, and what it found in a change."""

from typing import Annotated, Literal

from pathspec import GitIgnoreSpec
from pydantic import AfterValidator, PositiveInt

from bot.core.commands import Command
from bot.core.findings import Observation
from bot.core.values import Span, Value

Aspect = Literal["security", "maintainability"]
Language = Literal["en", "pt"]


def _well_formed(globs: tuple[str, ...]) -> tuple[str, ...]:
    GitIgnoreSpec.from_lines(globs)
    return globs


Globs = Annotated[tuple[str, ...], AfterValidator(_well_formed)]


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
