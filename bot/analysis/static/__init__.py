"""Static analysis of a change: what it introduced, and what could not be read."""

from bot.analysis.static.scanning import scan

__all__ = ["scan"]
