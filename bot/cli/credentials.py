"""The App's credentials."""

import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

from bot.cli.settings import Settings, required
from bot.cli.wiring import private_folder
from bot.core.errors import GatecrewError
from bot.core.new_app import CreatedApp

_ROOM_NEEDED = 8192  # in bytes: more than a key takes


def require_whole(settings: Settings) -> None:
    credentials = {
        "GATECREW_APP_ID": settings.app_id,
        "GATECREW_PRIVATE_KEY": settings.private_key,
        "GATECREW_WEBHOOK_SECRET": settings.webhook_secret,
    }
    if missing := [name for name, value in credentials.items() if not value]:
        raise GatecrewError(
            f"{' and '.join(missing)} {'are' if missing[1:] else 'is'} not set, though the App's "
            "other credentials are. Set all three, or none to have `gatecrew serve` create an App."
        )


def require_storable(settings: Settings) -> None:
    with _draft(settings, " " * _ROOM_NEEDED):
        if settings.app_file.exists():
            raise FileExistsError(0, "another App is stored there")


def store(settings: Settings, app: CreatedApp, address: str) -> None:
    """The file appears whole, and only its owner can read it."""
    variables = {
        "GATECREW_APP_ID": str(app.id),
        "GATECREW_PRIVATE_KEY": app.private_key,
        "GATECREW_WEBHOOK_SECRET": app.webhook_secret,
        "GATECREW_GITHUB_URL": settings.github_url,
        "GATECREW_URL": address,
    }
    with _draft(settings, json.dumps(variables, indent=2)) as draft:
        settings.app_file.hardlink_to(draft.name)  # unlike a rename, it replaces nothing


@contextmanager
def _draft(settings: Settings, text: str) -> Iterator[IO[str]]:
    try:
        with tempfile.NamedTemporaryFile("w", dir=private_folder(settings)) as draft:
            print(text, file=draft, flush=True)
            os.fsync(draft.fileno())
            yield draft
    except OSError as error:
        raise GatecrewError(
            f"The App's credentials cannot be stored in {settings.app_file} ({error.strerror})."
        ) from None


def webhook_secret(settings: Settings) -> str:
    return required(settings.webhook_secret, "GATECREW_WEBHOOK_SECRET", "the App's webhook secret")


def private_key(settings: Settings) -> str:
    key = required(settings.private_key, "GATECREW_PRIVATE_KEY", "the App's .pem file, or its text")
    if not settings.key_file:
        return key.replace("\\n", "\n")  # as one-line environment files hold it
    try:
        return settings.key_file.read_text(errors="replace")
    except OSError as error:
        raise GatecrewError(
            f"GATECREW_PRIVATE_KEY is neither PEM text nor a readable file ({error.strerror}). "
            "Set it to the path of the App's .pem file."
        ) from None
