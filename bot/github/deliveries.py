"""The App's log of webhook deliveries."""

from datetime import datetime
from itertools import takewhile

from bot.core.redelivery import Attempt
from bot.core.values import Json
from bot.github.api import Api

LOG = "/app/hook/deliveries"


def attempts_since(api: Api, time: datetime) -> list[Attempt]:
    return list(takewhile(lambda each: each.at >= time, map(_attempt, api.cursor_pages(LOG))))


def redeliver(api: Api, attempt: Attempt) -> None:
    api.send("POST", f"{LOG}/{attempt.id}/attempts")


def _attempt(entry: Json) -> Attempt:
    return Attempt(
        id=entry["id"],
        guid=entry["guid"],
        at=datetime.fromisoformat(entry["delivered_at"]),
        status=entry["status_code"],
        is_repeat=entry["redelivery"],
    )
