"""Comments, labels and reactions, on issues and on pull requests alike."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field, RootModel

from bot.simulator.github import payloads
from bot.simulator.github.api.context import (
    Page,
    Text,
    app_in,
    current_repository,
    form,
    paged,
    repository_routes,
    require,
)
from bot.simulator.github.payloads import Json
from bot.simulator.github.records import Comment, Issue, Pull, Reply, Thread
from bot.simulator.github.refusal import NotFound, found

routes = repository_routes("issues")

LabelNames = Annotated[
    list[Annotated[str, Field(min_length=1, max_length=50)]], Field(min_length=1)
]


class CommentForm(BaseModel):
    body: Text


class ReactionForm(BaseModel):
    content: Literal["+1", "-1", "laugh", "confused", "heart", "hooray", "rocket", "eyes"]


class Labels(BaseModel):
    labels: LabelNames


class LabelsForm(RootModel[Labels | LabelNames]):
    """PyGithub sends the bare list."""


@routes.get("/issues/<int:number>")
def get_issue(number: int) -> Json:
    return payloads.issue(_issue(number))


@routes.get("/issues/<int:number>/comments")
def list_comments(number: int) -> Page:
    return paged(_issue(number).comments, payloads.comment)


@routes.post("/issues/<int:number>/comments")
def create_comment(number: int) -> tuple[Json, int]:
    issue = _issue(number)
    return payloads.comment(app_in(issue.repository).comments(issue, form(CommentForm).body)), 201


@routes.patch("/issues/comments/<int:comment_id>")
def update_comment(comment_id: int) -> Json:
    comment = _comment(comment_id)
    app_in(comment.issue.repository).edits_comment(comment, form(CommentForm).body)
    return payloads.comment(comment)


@routes.delete("/issues/comments/<int:comment_id>")
def delete_comment(comment_id: int) -> tuple[str, int]:
    comment = _comment(comment_id)
    app_in(comment.issue.repository).deletes_comment(comment)
    return "", 204


@routes.post("/issues/<int:number>/labels")
def add_labels(number: int) -> list[Json]:
    issue, sent = _issue(number), form(LabelsForm).root
    for name in sent.labels if isinstance(sent, Labels) else sent:
        app_in(issue.repository).labels(issue, name)
    return payloads.labels(issue)


@routes.delete("/issues/<int:number>/labels/<path:name>")
def remove_label(number: int, name: str) -> list[Json]:
    issue = _issue(number)
    app_in(issue.repository).unlabels(issue, name)
    return payloads.labels(issue)


@routes.post("/issues/<int:number>/reactions")
def react_to_issue(number: int) -> tuple[Json, int]:
    return react(_issue(number))


@routes.post("/issues/comments/<int:comment_id>/reactions")
def react_to_comment(comment_id: int) -> tuple[Json, int]:
    return react(_comment(comment_id))


def react(post: Issue | Comment | Thread | Reply) -> tuple[Json, int]:
    earlier = list(post.reacted)
    reaction = app_in(current_repository()).reacts(post, form(ReactionForm).content)
    return payloads.reaction(reaction), 200 if reaction in earlier else 201


def _issue(number: int) -> Issue:
    issue = found(current_repository().issues.get(number))
    _require_access(issue)
    return issue


def _comment(comment_id: int) -> Comment:
    for issue in current_repository().issues.values():
        for comment in issue.comments:
            if comment.id == comment_id:
                _require_access(issue)
                return comment
    raise NotFound


def _require_access(issue: Issue) -> None:
    require("pull_requests" if isinstance(issue, Pull) else "issues")
