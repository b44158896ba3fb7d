"""The charts' geometry, in percent, so that they stretch to any width and their text does not."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date
from math import floor, log10

_ROUND_SECONDS = (2, 10, 30, 60, 120, 240, 600, 1200, 1800, 3600, 7200, 14400, 43200, 86400)


@dataclass(frozen=True)
class Column:
    day: str
    said: str
    x: float
    height: float


@dataclass(frozen=True)
class Chart:
    columns: list[Column]
    width: float
    ticks: list[str]  # from the top down


def round_amount(most: float) -> float:
    power = 10.0 ** floor(log10(max(most, 0.1)))
    return next(step * power for step in (1, 2, 4, 6, 8, 10, 20) if step * power >= most)


def round_seconds(most: float) -> float:
    return next((each for each in _ROUND_SECONDS if each >= most), 0) or (
        86400 * round_amount(most / 86400)
    )


def by_day(
    days: Mapping[date, object],
    figure: str,
    say: Callable[[float], str],
    rounded_up: Callable[[float], float],
) -> Chart:
    values = {day: getattr(figures, figure) for day, figures in days.items()}
    top, slot = rounded_up(max(value or 0 for value in values.values())), 100 / len(days)
    columns = [
        Column(
            day=f"{day.day} {day:%b}",
            said="none" if value is None else say(value),
            x=round((place + 0.15) * slot, 2),
            height=max(share(value, top), 1) if value else 0,
        )
        for place, (day, value) in enumerate(values.items())
    ]
    return Chart(columns, round(0.7 * slot, 2), [say(top), say(top / 2), "0"])


def share(value: float, whole: float) -> float:
    return round(100 * value / whole, 2) if whole else 0
