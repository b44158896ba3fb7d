"""The App's log of webhook deliveries, and asking for one again."""

from urllib.parse import urlencode

from flask import Blueprint, request

from bot.simulator.github import payloads
from bot.simulator.github.api.context import Page, current_site, page_size, require_jwt
from bot.simulator.github.payloads import Json
from bot.simulator.github.refusal import Refusal, found
from bot.simulator.github.webhooks import Delivery

routes = Blueprint("deliveries", __name__, url_prefix="/app/hook/deliveries")


@routes.get("")
def list_deliveries() -> Page:
    """Newest first. A cursor names the entry that its page begins with."""
    require_jwt()
    log = current_site().outbox.attempted[::-1]
    cursors = [f"v1_{delivery.id}" for delivery in log]
    cursor = request.args.get("cursor")
    if cursor and cursor not in cursors:
        raise Refusal(400, "The cursor is not valid")
    start = cursors.index(cursor) if cursor else 0
    end = start + page_size()
    links = {}
    if end < len(log):
        query = urlencode({"per_page": page_size(), "cursor": cursors[end]})
        links["Link"] = f'<{request.base_url}?{query}>; rel="next"'
    return [_entry(delivery) for delivery in log[start:end]], links


@routes.post("/<int:delivery_id>/attempts")
def redeliver(delivery_id: int) -> tuple[Json, int]:
    require_jwt()
    outbox = current_site().outbox
    outbox.resend(found(next((each for each in outbox.attempted if each.id == delivery_id), None)))
    return {}, 202


def _entry(delivery: Delivery) -> Json:
    code = delivery.status or 0
    answer = "OK" if code < 300 else f"Invalid HTTP Response: {code}"
    return {
        "id": delivery.id,
        "guid": delivery.guid,
        "delivered_at": payloads.timestamp(delivery.created_at),
        "redelivery": delivery.is_repeat,
        "duration": 0.0,
        "status": answer if code else "failed to connect",
        "status_code": code or 502,
        "event": delivery.event,
        "action": delivery.action or None,
        "installation_id": delivery.payload.get("installation", {}).get("id"),
        "repository_id": delivery.payload.get("repository", {}).get("id"),
    }
