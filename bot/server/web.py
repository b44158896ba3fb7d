"""The front door: verify, parse, store, answer."""

import json
import logging
import time
from typing import Any

from flask import Flask, Response, g, render_template, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException, ServiceUnavailable

from bot.core.disk import tells_of_full_disk
from bot.core.events import Event
from bot.core.signals import RefHappening, Signal
from bot.github.webhooks import is_signed, parse_event
from bot.server import metrics
from bot.server.jobs import Jobs
from bot.server.pages.crowding import limit_pages
from bot.server.pages.frame import framed_app
from bot.server.pages.login import FOR_ANYONE, Login
from bot.server.pages.views import pages
from bot.server.services import Services
from bot.server.setup.installing import last_steps
from bot.store.database import DATABASE_FAULTS, cause_of

log = logging.getLogger(__name__)

MAX_BODY_BYTES = 25 * 1024 * 1024  # GitHub sends nothing larger


def create_app(services: Services, jobs: Jobs, secret: str, password: str) -> Flask:
    app = framed_app()
    limit_pages(app)
    Login(services, password).protect(app)
    app.register_blueprint(pages(services))
    app.register_blueprint(last_steps(services.app))

    @app.post("/webhook")
    def webhook() -> tuple[dict[str, str], int]:
        g.received_at = time.monotonic()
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

    @app.get("/metrics", endpoint="metrics")
    def exposition() -> Response:
        return Response(metrics.exposition(services), content_type=metrics.CONTENT_TYPE)

    app.after_request(_counted)
    app.register_error_handler(HTTPException, _refusal)
    for fault in DATABASE_FAULTS:
        app.register_error_handler(fault, _unavailable)
    return app


def _require_storable(event: Event | Signal) -> None:
    event.model_dump_json()  # refuses half of a surrogate pair
    number = 0 if isinstance(event, RefHappening) else event.number
    if abs(number) >= 2**31 or max(abs(event.origin.id), abs(event.origin.installation)) >= 2**63:
        raise ValueError("an id is out of range")


def _counted(response: Response) -> Response:
    if "received_at" in g:
        failure: metrics.Outcome = "refused" if response.status_code < 500 else "failed"
        outcome = response.get_json()["status"] if response.status_code == 202 else failure
        metrics.note_delivery(outcome, time.monotonic() - g.received_at)
    return response


def _refusal(error: HTTPException) -> ResponseReturnValue:
    page = render_template("error.html", title=error.name, reason=error.description)
    return page, error.code or 500, error.get_headers()


def _unavailable(error: Any) -> ResponseReturnValue:
    """Anyone can ask for /healthz, so the database's own words go only to the log."""
    log.warning("%s got a 503: %s", request.url_rule, cause := cause_of(error))
    reason = "Gatecrew cannot use its database. Its log has the cause."
    if tells_of_full_disk(cause):
        reason = "The disk that holds Gatecrew's database is full."
    if request.endpoint in FOR_ANYONE:
        return {"error": reason}, 503
    return _refusal(ServiceUnavailable(reason))
