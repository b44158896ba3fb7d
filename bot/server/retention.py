"""Clearing away what the retention rules no longer keep."""

from bot.server.services import Services


def sweep_database(services: Services) -> None:
    pass


def sweep_disk(services: Services) -> None:
    pass
