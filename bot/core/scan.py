"""Static analysis: its settings, and what it found in a change."""

from typing import Literal

from bot.core.findings import Observation
from bot.core.values import Span, Value

Aspect = Literal["security", "maintainability"]


class AnalysisConfig(Value):
    pass


class Hit(Observation):
    aspect: Aspect


class Scan(Value):
    span: Span
    hits: tuple[Hit, ...] = ()
    # Changed source files that no analyser of that aspect could read.
    unread: dict[Aspect, tuple[str, ...]]
