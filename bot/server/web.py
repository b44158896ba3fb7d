"""The front door: verify, parse, store, answer."""

import json

from flask import Flask, request

from bot.github.webhooks import is_signed, parse_event
from bot.server.jobs import Jobs

MAX_BODY_BYTES = 25 * 1024 * 1024  # GitHub sends nothing larger


def create_app(secret: str, jobs: Jobs) -> Flask:
    app = Flask(__name__, static_folder=None)

    @app.post("/webhook")
    def webhook() -> tuple[dict[str, str], int]:
        body = request.get_data()
        if not is_signed(secret, body, request.headers.get("X-Hub-Signature-256", "")):
            return {"error": "The signature does not match GATECREW_WEBHOOK_SECRET."}, 401
        try:
            delivery, name = request.headers["X-GitHub-Delivery"], request.headers["X-GitHub-Event"]
            # A webhook can be set to send a form; `curl --data` calls plain JSON one too.
            event = parse_event(name, json.loads(request.form.get("payload", body)))
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            return {"error": f"This is not a GitHub delivery ({type(error).__name__})."}, 400
        if not (event := event and jobs.sort(event)):
            return {"status": "ignored"}, 202
        return {"status": "stored" if jobs.receive(delivery, event) else "duplicate"}, 202

    @app.get("/healthz")
    def health() -> dict[str, str]:
        return {"status": "ok"}

    return app
