"""The password for the pages."""

from bot.cli.settings import Settings


def password_of(settings: Settings) -> str:
    return ""
