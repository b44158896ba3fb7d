"""A strict stand-in for the Messages API, with scripted replies.

It imports neither the SDK nor the product, so that it cannot share their mistakes.
"""

from bot.simulator.model.api import MessagesApi, Refused
from bot.simulator.model.exchange import Exchange
from bot.simulator.model.reading import last_results, opening_text
from bot.simulator.model.script import Script

__all__ = ["Exchange", "MessagesApi", "Refused", "Script", "last_results", "opening_text"]
