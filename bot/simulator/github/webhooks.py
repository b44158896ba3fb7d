"""Signs webhooks and sends them one at a time. Like GitHub, it never retries on its own."""

import hmac
import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from queue import Queue
from threading import Thread
from typing import Any
from uuid import uuid4

import requests

from bot.simulator.github.records import Record

ANSWER_WITHIN_SECONDS = 10


@dataclass(eq=False)
class Delivery(Record):
    event: str
    payload: dict[str, Any] = field(repr=False)
    guid: str = field(default_factory=lambda: str(uuid4()))
    status: int | None = None
    """The receiver's answer. None if it has given none, or there is no receiver."""
    is_repeat: bool = False

    @property
    def action(self) -> str:
        """Empty for a push, which has none."""
        return str(self.payload.get("action", ""))


class Outbox:
    def __init__(self, secret: str) -> None:
        self.url: str | None = None
        self.deliveries: list[Delivery] = []
        self.attempted: list[Delivery] = []
        """The App's delivery log. It lacks those that had no URL to go to."""
        self.secret = secret
        self._waiting: Queue[tuple[str, Delivery] | None] = Queue()

    def send(self, delivery: Delivery) -> Delivery:
        self.deliveries.append(delivery)
        if self.url:
            self._waiting.put((self.url, delivery))
        return delivery

    def resend(self, earlier: Delivery) -> Delivery:
        return self.send(Delivery(earlier.event, earlier.payload, earlier.guid, is_repeat=True))

    def flush(self) -> None:
        self._waiting.join()

    @contextmanager
    def sending(self) -> Iterator[None]:
        sender = Thread(target=self._drain, daemon=True)
        sender.start()
        try:
            yield
        finally:
            self.url = None
            self._waiting.put(None)
            sender.join()

    def _drain(self) -> None:
        while waiting := self._waiting.get():
            with suppress(requests.RequestException):
                self._post(*waiting)
            self.attempted.append(waiting[1])
            self._waiting.task_done()
        self._waiting.task_done()

    def _post(self, url: str, delivery: Delivery) -> None:
        body = json.dumps(delivery.payload).encode()
        signature = hmac.digest(self.secret.encode(), body, "sha256").hex()
        headers = {
            "Content-Type": "application/json",
            "X-GitHub-Delivery": delivery.guid,
            "X-GitHub-Event": delivery.event,
            "X-Hub-Signature-256": f"sha256={signature}",
        }
        with requests.Session() as session:
            session.trust_env = False  # A proxy from the environment could not reach loopback.
            answer = session.post(url, data=body, headers=headers, timeout=ANSWER_WITHIN_SECONDS)
        delivery.status = answer.status_code
