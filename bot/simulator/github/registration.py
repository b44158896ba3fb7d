"""The App's settings, and the manifests from which they can be made."""

from dataclasses import dataclass, field
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

# The events that an App can ask for here, each with the permission that it takes.
EVENT_PERMISSIONS = {
    "check_run": "checks",
    "check_suite": "checks",
    "issue_comment": "issues",
    "issues": "issues",
    "merge_group": "merge_queues",
    "pull_request": "pull_requests",
    "pull_request_review": "pull_requests",
    "pull_request_review_comment": "pull_requests",
    "push": "contents",
    "status": "statuses",
}


class Hook(BaseModel):
    url: str
    active: bool = True


class Manifest(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    name: str = Field(max_length=34)
    url: str
    description: str = ""
    hook_attributes: Hook
    redirect_url: str
    setup_url: str | None = None
    public: bool = False
    default_permissions: dict[str, Literal["read", "write"]] = {}
    default_events: list[str] = []


@dataclass
class Registration:
    owner: str = "acme"
    events: list[str] = field(default_factory=lambda: list(EVENT_PERMISSIONS))
    manifest: Manifest | None = None
    """None for an App that was made by hand."""
    codes: set[str] = field(default_factory=set)
    """Each can be exchanged for the credentials, once."""
