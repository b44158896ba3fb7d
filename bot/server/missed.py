"""Deliveries that GitHub could not make, found in its log and asked for again."""

from bot.server.services import Services


def recover(services: Services) -> None:
    pass
