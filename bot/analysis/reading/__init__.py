"""What of a change the agents read: which files are skipped, and which are reduced."""

from bot.analysis.reading.reducing import readable
from bot.analysis.reading.skipping import skip_reasons

__all__ = ["readable", "skip_reasons"]
