"""Checking a delivery's signature, and turning its payload into an event."""

import hmac

from bot.core import events
from bot.core.events import Event, Origin
from bot.core.values import Json
from bot.github.repository import labels_of, request_of

_PULL_CHANGES = ("opened", "reopened", "ready_for_review", "synchronize", "closed")


def is_signed(secret: str, body: bytes, signature: str) -> bool:
    expected = "sha256=" + hmac.new(secret.encode(), body, "sha256").hexdigest()
    return hmac.compare_digest(expected.encode(), signature.encode())


def parse_event(name: str, payload: Json) -> Event | None:
    """None for a delivery that asks nothing of Gatecrew."""
    if name not in ("issues", "issue_comment", "pull_request") or "installation" not in payload:
        return None
    subject = payload["pull_request" if name == "pull_request" else "issue"]
    facts: Json = {
        "origin": _origin(payload),
        "number": subject["number"],
        "on_pull": name == "pull_request" or "pull_request" in subject,
        "sender": payload["sender"]["login"],
    }
    if (label := _label(payload)) in events.STEERING_LABELS:
        return events.Steered(**facts, label=label, added=payload["action"] == "labeled")
    if name == "pull_request":
        return _on_pull(payload, facts)
    return _on_issue(payload, facts) if name == "issues" else _on_comment(payload, facts)


def _on_pull(payload: Json, facts: Json) -> Event | None:
    action = payload["action"]
    if action in _PULL_CHANGES or (action == "edited" and "base" in payload["changes"]):
        author = (payload["pull_request"]["user"] or {}).get("login", "ghost")
        return events.PullChanged(**facts, action=action, author=author)
    wanted = (action, _label(payload)) == ("labeled", events.FIX_LABEL)
    return events.FixLabelled(**facts) if wanted else None


def _on_issue(payload: Json, facts: Json) -> Event | None:
    issue, action = payload["issue"], payload["action"]
    if facts["on_pull"] or issue.get("state") != "open":
        return None
    if (action, _label(payload)) == ("labeled", events.FEATURE_LABEL):
        steering = labels_of(issue) & events.STEERING_LABELS
        return events.FeatureLabelled(**facts, request=request_of(issue), labels=steering)
    is_feature = events.FEATURE_LABEL in labels_of(issue)
    return events.IssueEdited(**facts) if action == "edited" and is_feature else None


def _on_comment(payload: Json, facts: Json) -> Event | None:
    comment = payload["comment"]
    if payload["action"] != "created" or facts["sender"].endswith("[bot]"):
        return None
    if command := events.command_in(comment["body"]):
        verb, text = command
        return events.Commanded(
            **facts, verb=verb, text=text, comment=comment["id"], at=comment["created_at"]
        )
    is_feature = events.FEATURE_LABEL in labels_of(payload["issue"])
    return events.Replied(**facts, text=comment["body"]) if is_feature else None


def _label(payload: Json) -> str:
    return str((payload.get("label") or {}).get("name", "")).lower()


def _origin(payload: Json) -> Origin:
    repository = payload["repository"]
    return Origin(
        installation=payload["installation"]["id"],
        id=repository["id"],
        name=repository["full_name"],
        clone_url=repository["clone_url"],
        default_branch=repository["default_branch"],
    )
