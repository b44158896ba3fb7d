"""`ask` and `research` on GitHub: from a comment to its reply."""

from bot.agents.bench import Bench
from bot.core.events import Happening
from bot.server.services import Services


def answer(services: Services, event: Happening, bench: Bench) -> None:
    """Reply to a question, a follow-up or a topic. Call it in a workflow: it makes steps."""


def is_follow_up(services: Services, event: Happening) -> bool:
    """Whether a comment with no command goes on from an answer. Call it inside a step."""
    return False


def report_on(services: Services, repository: int, number: int) -> str:
    """The issue's latest report as plain text, or "" if it has none."""
    return ""
