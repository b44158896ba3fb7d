"""The App's credentials."""

from bot.cli.settings import Settings, required
from bot.core.errors import GatecrewError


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
