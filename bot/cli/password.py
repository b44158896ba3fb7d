"""The password for the pages."""

import logging
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from bot.cli.settings import Settings
from bot.cli.wiring import private_folder
from bot.core.errors import GatecrewError
from bot.core.secrets import keep_secret

log = logging.getLogger(__name__)


def password_of(settings: Settings) -> str:
    """The operator's, or else one that is generated once and kept in the data folder."""
    given = settings.password and settings.password.get_secret_value().strip()
    password = given or _kept_in(private_folder(settings) / "password")
    keep_secret([password])
    return password


def _kept_in(file: Path) -> str:
    try:
        if not file.exists():
            _generate(file)
        password = file.read_text(encoding="utf-8").strip()
    except (OSError, UnicodeError) as error:
        raise GatecrewError(
            f"The pages' password cannot be kept in {file} ({error}). Set GATECREW_PASSWORD."
        ) from None
    if not password:
        raise GatecrewError(f"{file} is empty. Delete it, and a new password is generated.")
    log.info("The password for the pages is in %s", file)
    return password


def _generate(file: Path) -> None:
    """The file appears whole and owner-only. Of two processes that start at once, one wins."""
    with tempfile.NamedTemporaryFile("w", dir=file.parent) as draft, suppress(FileExistsError):
        print(secrets.token_hex(16), file=draft, flush=True)
        file.hardlink_to(draft.name)
