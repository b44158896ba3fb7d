"""The roles that answer a question, or hand it on."""

from bot.agents.role import Role

SPECIALISTS: tuple[Role, ...] = ()
