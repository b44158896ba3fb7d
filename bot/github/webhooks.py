"""Checking a delivery's signature, and turning its payload into an event."""

import hmac
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from bot.core import events, signals
from bot.core.check import CHECK_NAME
from bot.core.events import Event, Origin
from bot.core.merge_queue import QUEUE_BRANCHES
from bot.core.signals import Signal
from bot.core.values import Json
from bot.github.records import is_from_fork, labels_of, owners_of, proposal_of, request_of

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
    facts = _place(payload)
    if (label := _label(payload)) in events.STEERING_LABELS:
        return events.Steered(**facts, label=label, added=payload["action"] == "labeled")
    return _on_pull(payload, facts) if name == "pull_request" else _on_issue(payload, facts)


def _on_pull(payload: Json, facts: Json) -> Event | None:
    action, pull = payload["action"], payload["pull_request"]
    facts = {**facts, "proposal": proposal_of(pull), "at": pull["updated_at"]}
    if action in _PULL_CHANGES or (action == "edited" and "base" in payload["changes"]):
        return events.PullChanged(
            **facts, action=action, from_fork=is_from_fork(pull), owners=owners_of(pull)
        )
    if (action, _label(payload)) == ("labeled", events.SKIP_LABEL):
        return events.SkipLabelled(**facts)
    wanted = (action, _label(payload)) == ("labeled", events.FIX_LABEL)
    return events.FixLabelled(**facts) if wanted else None


def _on_issue(payload: Json, facts: Json) -> Event | None:
    issue, action = payload["issue"], payload["action"]
    if facts["on_pull"]:
        return None
    is_feature = events.FEATURE_LABEL in labels_of(issue)
    is_unlabelled = (action, _label(payload)) == ("unlabeled", events.FEATURE_LABEL)
    if is_unlabelled or action in ("closed", "deleted", "transferred"):
        return events.IssueWithdrawn(**facts)
    if issue.get("state") != "open":
        return None
    if (action, _label(payload)) == ("labeled", events.FEATURE_LABEL):
        steering = labels_of(issue) & events.STEERING_LABELS
        return events.FeatureLabelled(**facts, request=request_of(issue), labels=steering)
    return events.IssueEdited(**facts) if action == "edited" and is_feature else None


def _on_comment(_name: str, payload: Json) -> Event | None:
    if payload["action"] != "created" or _is_from_bot(payload):
        return None
    comment = payload["comment"]
    facts = {**_place(payload), "comment": comment["id"]}
    is_feature = events.FEATURE_LABEL in labels_of(payload["issue"])
    plain = (events.Replied if is_feature else events.FollowedUp)(**facts, text=comment["body"])
    return _said(comment["body"], plain, **facts, at=comment["created_at"])


def _on_review_comment(_name: str, payload: Json) -> Event | None:
    if payload["action"] != "created" or _is_from_bot(payload):
        return None
    comment = payload["comment"]
    thread = comment.get("in_reply_to_id") or comment["id"]
    facts = {**_place(payload), "comment": comment["id"], "thread": thread}
    # The original pair always holds, though the comment may be outdated by now.
    line = comment.get("original_line") if comment.get("side") != "LEFT" else None
    anchor = {"path": comment["path"], "line": line, "commit": comment["original_commit_id"]}
    plain = events.Remarked(**facts, **anchor, text=comment["body"])
    return _said(comment["body"], plain, **facts, at=comment["created_at"])


def _on_review(_name: str, payload: Json) -> Event | None:
    review = payload["review"]
    if payload["action"] != "submitted" or _is_from_bot(payload) or not review["body"]:
        return None
    facts = {**_place(payload), "comment": review["id"]}
    remark = events.Remarked(**facts, text=review["body"], commit=review["commit_id"])
    plain = remark if review["state"].lower() == "changes_requested" else None
    return _said(review["body"], plain, **facts, at=review["submitted_at"], in_review=True)


def _said(
    body: str, plain: events.Replied | events.Remarked | events.FollowedUp | None, **facts: Any
) -> Event | None:
    """`plain` is what the words mean if they are no command."""
    if not (found := events.command_in(body)):
        return plain
    command = events.Commanded(**facts, verb=found.verb, text=found.text)
    if not found.name:
        return command
    place = {field: facts[field] for field in events.Happening.model_fields}
    return events.Mentioned(**place, name=found.name, command=command, otherwise=plain)


def _on_check(name: str, payload: Json) -> Signal | None:
    check, action = payload[name], payload["action"]
    facts = {**_source(payload), "head": check["head_sha"], "app": (check["app"] or {}).get("id")}
    if (name, action) == ("check_run", "completed"):
        return signals.CheckEnded(**facts)
    if action != "rerequested" or check.get("name", CHECK_NAME) != CHECK_NAME:
        return None
    return signals.RerunPressed(**facts, at=datetime.now(UTC))


def _on_status(_name: str, payload: Json) -> Signal | None:
    if payload["state"] == "pending":
        return None
    return signals.CheckEnded(**_source(payload), head=payload["sha"], app=None)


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


def _on_installation(name: str, payload: Json) -> Signal | None:
    listed = payload.get("repositories" if name == "installation" else "repositories_added")
    if payload["action"] not in ("created", "added") or not listed:
        return None
    # The newest are the likeliest to be in use. They are named in brief, which does for the API.
    first, *others = (
        _origin({**payload, "repository": {**each, "clone_url": "", "default_branch": ""}})
        for each in sorted(listed, key=lambda each: -each["id"])
    )
    sender = payload["sender"]["login"]
    return signals.Installed(
        origin=first, others=tuple(others), sender=sender, at=datetime.now(UTC)
    )


_PARSERS: dict[str, Callable[[str, Json], Event | Signal | None]] = {
    "issues": _on_conversation,
    "pull_request": _on_conversation,
    "issue_comment": _on_comment,
    "pull_request_review_comment": _on_review_comment,
    "pull_request_review": _on_review,
    "status": _on_status,
    "check_run": _on_check,
    "check_suite": _on_check,
    "merge_group": _on_merge_group,
    "push": _on_push,
    "installation": _on_installation,
    "installation_repositories": _on_installation,
}


def _place(payload: Json) -> Json:
    subject = payload.get("issue") or payload["pull_request"]
    on_pull = "pull_request" in payload or "pull_request" in subject
    return {**_source(payload), "number": subject["number"], "on_pull": on_pull}


def _is_from_bot(payload: Json) -> bool:
    sender = payload["sender"]
    return bool(sender["login"].endswith("[bot]") or sender.get("type") == "Bot")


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
