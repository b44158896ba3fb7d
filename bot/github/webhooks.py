"""Checking a delivery's signature, and turning its payload into an event."""

import hmac
from collections.abc import Callable
from datetime import UTC, datetime

from bot.core import events, signals
from bot.core.check import CHECK_NAME
from bot.core.events import Event, Origin
from bot.core.merge_queue import QUEUE_BRANCHES
from bot.core.signals import Signal
from bot.core.values import Json
from bot.github.repository import is_from_fork, labels_of, owners_of, proposal_of, request_of

_PULL_CHANGES = ("opened", "reopened", "ready_for_review", "synchronize", "closed")
_BRANCH = "refs/heads/"


def is_signed(secret: str, body: bytes, signature: str) -> bool:
    expected = "sha256=" + hmac.new(secret.encode(), body, "sha256").hexdigest()
    return hmac.compare_digest(expected.encode(), signature.encode())


def parse_event(name: str, payload: Json) -> Event | Signal | None:
    """None for a delivery that asks nothing of Gatecrew."""
    if name not in _PARSERS or "installation" not in payload:
        return None
    return _PARSERS[name](name, payload)


def _on_conversation(name: str, payload: Json) -> Event | None:
    subject = payload["pull_request" if name == "pull_request" else "issue"]
    facts: Json = {
        **_source(payload),
        "number": subject["number"],
        "on_pull": name == "pull_request" or "pull_request" in subject,
    }
    if (label := _label(payload)) in events.STEERING_LABELS:
        return events.Steered(**facts, label=label, added=payload["action"] == "labeled")
    if name == "pull_request":
        return _on_pull(payload, facts)
    return _on_issue(payload, facts) if name == "issues" else _on_comment(payload, facts)


def _on_pull(payload: Json, facts: Json) -> Event | None:
    action, pull = payload["action"], payload["pull_request"]
    facts = {**facts, "proposal": proposal_of(pull), "at": pull["updated_at"]}
    if action in _PULL_CHANGES or (action == "edited" and "base" in payload["changes"]):
        return events.PullChanged(
            **facts, action=action, from_fork=is_from_fork(pull), owners=owners_of(pull)
        )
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


def _on_check(name: str, payload: Json) -> Signal | None:
    check = payload[name]
    if payload["action"] != "rerequested" or check.get("name", CHECK_NAME) != CHECK_NAME:
        return None
    return signals.RerunPressed(
        **_source(payload), head=check["head_sha"], app=check["app"]["id"], at=datetime.now(UTC)
    )


def _on_merge_group(name: str, payload: Json) -> Signal | None:
    if payload["action"] != "checks_requested":
        return None
    head, branch = payload[name]["head_sha"], payload[name]["head_ref"].removeprefix(_BRANCH)
    return signals.GroupQueued(**_source(payload), head=head, branch=branch)


def _on_push(_name: str, payload: Json) -> Signal | None:
    branch = payload["ref"].removeprefix(_BRANCH)
    if branch.startswith(("refs/", QUEUE_BRANCHES)) or payload["created"] or payload["deleted"]:
        return None
    return signals.BranchPushed(**_source(payload), head=payload["after"], branch=branch)


_PARSERS: dict[str, Callable[[str, Json], Event | Signal | None]] = {
    "issues": _on_conversation,
    "issue_comment": _on_conversation,
    "pull_request": _on_conversation,
    "check_run": _on_check,
    "check_suite": _on_check,
    "merge_group": _on_merge_group,
    "push": _on_push,
}


def _source(payload: Json) -> Json:
    return {"origin": _origin(payload), "sender": payload["sender"]["login"]}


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
