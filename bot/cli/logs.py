"""The process's log, which holds no secret."""

import logging
from collections.abc import Sequence

from bot.core.secrets import keep_secret, redacted


class _Redacting(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return redacted(super().format(record))


def configure_logging(secrets: Sequence[str], form: str | None = None) -> None:
    """The secrets are also kept out of all that this process posts or prints."""
    keep_secret(secrets)
    handler = logging.StreamHandler()
    handler.setFormatter(_Redacting("%(asctime)s %(levelname)s %(message)s"))
    logging.basicConfig(handlers=[handler])
    logging.getLogger("bot").setLevel(logging.INFO)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    # Finding no handler of its own, DBOS would add one that goes round ours.
    logging.getLogger("dbos").addHandler(logging.NullHandler())
