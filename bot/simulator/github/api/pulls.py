"""Finding, opening and editing pull requests."""

from typing import Annotated, Literal

from flask import request
from pydantic import BaseModel, Field

from bot.simulator.github import payloads
from bot.simulator.github.api.context import (
    Body,
    Page,
    app_in,
    current_commit,
    current_pull,
    current_repository,
    form,
    paged,
    repository_routes,
)
from bot.simulator.github.payloads import Json

routes = repository_routes("pulls")

Title = Annotated[str, Field(pattern=r"\S", max_length=256)]


class NewPull(BaseModel):
    title: Title
    head: str
    base: Annotated[str, Field(min_length=1)]
    body: Body = ""
    draft: bool = False


class PullChanges(BaseModel):
    title: Title | None = None
    body: Body | None = None
    base: str | None = None
    state: Literal["open", "closed"] | None = None


@routes.get("/pulls")
def list_pulls() -> Page:
    state, head = request.args.get("state", "open"), request.args.get("head", "")
    pulls = [
        pull
        for pull in reversed(current_repository("pull_requests").pulls)
        if state in ("all", pull.state)
        and request.args.get("base") in (None, pull.base)
        # A branch given without its owner filters nothing.
        and (":" not in head or head == pull.head_label)
    ]
    return paged(pulls, payloads.pull)


@routes.get("/commits/<path:ref>/pulls")
def list_pulls_with_commit(ref: str) -> Page:
    repo = current_repository("pull_requests")
    sha = current_commit(ref)
    return paged([pull for pull in repo.open_pulls if pull.contains(sha)], payloads.pull)


@routes.post("/pulls")
def create_pull() -> tuple[Json, int]:
    repo, new = current_repository("pull_requests"), form(NewPull)
    branch = new.head.removeprefix(f"{repo.owner}:")
    pull = app_in(repo).opens_pull(branch, new.title, new.body, new.base, new.draft)
    return payloads.pull(pull), 201


@routes.get("/pulls/<int:number>")
def get_pull(number: int) -> Json:
    pull = current_pull(number)
    return {**payloads.pull(pull), "merged": pull.merged_at is not None}


@routes.patch("/pulls/<int:number>")
def update_pull(number: int) -> Json:
    pull, changes = current_pull(number), form(PullChanges)
    app = app_in(pull.repository)
    if changes.base:
        app.changes_base(pull, changes.base)
    if changes.state == "open":
        app.reopens(pull)
    elif changes.state == "closed":
        app.closes(pull)
    app.edits_issue(pull, body=changes.body, title=changes.title)
    return payloads.pull(pull)
