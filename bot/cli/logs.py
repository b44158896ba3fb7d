"""The process's log, which holds no secret."""

import json
import logging
import sys
from collections.abc import Sequence
from datetime import UTC, datetime

from bot.core.secrets import keep_secret, redacted, redacted_json
from bot.server.log_context import known_ids


class _Text(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        ids = " ".join(f"{name}={value}" for name, value in known_ids().items())
        start = f"{self.formatTime(record)} {record.levelname}" + (f" [{ids}]" if ids else "")
        return redacted(f"{start} {super().format(record)}")


class _Json(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC)
        line = {
            "time": time.isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "message": record.getMessage(),
            **known_ids(),
        }
        if record.exc_info and record.exc_info[0]:
            line["traceback"] = self.formatException(record.exc_info)
        return json.dumps(redacted_json(line))  # in this order, as escapes would hide a secret


def configure_logging(secrets: Sequence[str], form: str | None = None) -> None:
    """The secrets are also kept out of all that this process posts or prints."""
    keep_secret(secrets)
    is_text = form == "text" if form else sys.stderr.isatty()
    handler = logging.StreamHandler()
    handler.setFormatter(_Text() if is_text else _Json())
    logging.basicConfig(handlers=[handler])
    logging.captureWarnings(capture=True)
    logging.getLogger("bot").setLevel(logging.INFO)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    # Finding no handler of its own, DBOS would add one that goes round ours.
    logging.getLogger("dbos").addHandler(logging.NullHandler())
