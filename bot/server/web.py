"""The front door: verify, parse, store, answer."""

import json
import logging
from typing import Any

from flask import Flask, request

from bot.core.disk import tells_of_full_disk
from bot.core.events import Event
from bot.core.signals import RefHappening, Signal
from bot.github.webhooks import is_signed, parse_event
from bot.server.jobs import Jobs
from bot.store.database import DATABASE_FAULTS, cause_of

log = logging.getLogger(__name__)

MAX_BODY_BYTES = 25 * 1024 * 1024  # GitHub sends nothing larger


def create_app(secret: str, jobs: Jobs) -> Flask:
    app = Flask(__name__, static_folder=None)

    @app.post("/webhook")
    def webhook() -> tuple[dict[str, str], int]:
        body = request.get_data()
        if not is_signed(secret, body, request.headers.get("X-Hub-Signature-256", "")):
            return {"error": "The signature does not match GATECREW_WEBHOOK_SECRET."}, 401
        delivery, name = map(request.headers.get, ("X-GitHub-Delivery", "X-GitHub-Event"))
        if not (delivery and name):
            return {"error": "X-GitHub-Delivery or X-GitHub-Event is missing."}, 400
        try:
            # A webhook can be set to send a form; `curl --data` calls plain JSON one too.
            event = parse_event(name, json.loads(request.form.get("payload", body)))
            if event:
                _require_storable(event)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            return {"error": f"This is not a GitHub delivery ({type(error).__name__})."}, 400
        if not (event := event and jobs.sort(event)):
            return {"status": "ignored"}, 202
        return {"status": "stored" if jobs.receive(delivery, event) else "duplicate"}, 202

    @app.get("/healthz")
    def health() -> dict[str, str]:
        jobs.ping()
        return {"status": "ok"}

    for fault in DATABASE_FAULTS:
        app.register_error_handler(fault, _unavailable)
    return app


def _require_storable(event: Event | Signal) -> None:
    event.model_dump_json()  # refuses half of a surrogate pair
    number = 0 if isinstance(event, RefHappening) else event.number
    if abs(number) >= 2**31 or max(abs(event.origin.id), abs(event.origin.installation)) >= 2**63:
        raise ValueError("an id is out of range")


def _unavailable(error: Any) -> tuple[dict[str, str], int]:
    """Anyone can ask for /healthz, so the database's own words go only to the log."""
    log.warning("%s got a 503: %s", request.path, cause := cause_of(error))
    if tells_of_full_disk(cause):
        return {"error": "The disk that holds Gatecrew's database is full."}, 503
    return {"error": "Gatecrew cannot use its database. Its log has the cause."}, 503
