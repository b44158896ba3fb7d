"""A team's own instructions for agents."""

from bot.core.values import Value


class HouseRule(Value):
    path: str
    scope: str  # the files that it speaks for, as a phrase: "every file", "files under web/"
    text: str
