"""Checking a delivery's signature, and turning its payload into an event."""

import hmac

from bot.core.events import (
    FEATURE_LABEL,
    FIX_LABEL,
    Commanded,
    Event,
    FeatureLabelled,
    FixLabelled,
    Origin,
    PullChanged,
    command_in,
)
from bot.core.values import Json, Request

_PULL_CHANGES = ("opened", "reopened", "ready_for_review", "synchronize", "closed")


def is_signed(secret: str, body: bytes, signature: str) -> bool:
    expected = "sha256=" + hmac.new(secret.encode(), body, "sha256").hexdigest()
    return hmac.compare_digest(expected.encode(), signature.encode())


def parse_event(name: str, payload: Json) -> Event | None:
    """None for a delivery that asks nothing of Gatecrew."""
    if name not in ("issues", "issue_comment", "pull_request") or "installation" not in payload:
        return None
    action = payload["action"]
    subject = payload["pull_request" if name == "pull_request" else "issue"]
    label = payload.get("label", {}).get("name", "").lower() if action == "labeled" else None
    facts: Json = {
        "origin": _origin(payload),
        "number": subject["number"],
        "on_pull": name == "pull_request" or "pull_request" in subject,
        "sender": payload["sender"]["login"],
    }
    if name == "pull_request":
        if action in _PULL_CHANGES or (action == "edited" and "base" in payload["changes"]):
            author = (subject["user"] or {}).get("login", "ghost")
            return PullChanged(**facts, action=action, author=author)
        return FixLabelled(**facts) if label == FIX_LABEL else None
    if name == "issue_comment":
        verb = command_in(payload["comment"]["body"]) if action == "created" else None
        return Commanded(**facts, verb=verb, comment=payload["comment"]["id"]) if verb else None
    if label == FEATURE_LABEL and not facts["on_pull"] and subject["state"] == "open":
        request = Request(title=subject["title"], body=subject["body"] or "")
        return FeatureLabelled(**facts, request=request)
    return None


def _origin(payload: Json) -> Origin:
    repository = payload["repository"]
    return Origin(
        installation=payload["installation"]["id"],
        id=repository["id"],
        name=repository["full_name"],
        clone_url=repository["clone_url"],
        default_branch=repository["default_branch"],
    )
