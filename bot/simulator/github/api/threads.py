"""Comments on the lines of a pull request, and replies to them."""

from bot.simulator.github import payloads
from bot.simulator.github.api.context import (
    Page,
    app_in,
    current_pull,
    current_repository,
    form,
    paged,
    repository_routes,
)
from bot.simulator.github.api.issues import CommentForm, react
from bot.simulator.github.api.reviews import require_none_pending
from bot.simulator.github.payloads import Json
from bot.simulator.github.records import Reply, Thread
from bot.simulator.github.refusal import Invalid, NotFound, found

routes = repository_routes("threads")


@routes.get("/pulls/<int:number>/comments")
def list_comments(number: int) -> Page:
    return paged(current_pull(number).line_comments, payloads.line_comment)


@routes.get("/pulls/<int:number>/reviews/<int:review_id>/comments")
def list_comments_of_review(number: int, review_id: int) -> Page:
    pull = current_pull(number)
    comments = [comment for comment in pull.line_comments if comment.review.id == review_id]
    if not comments and all(review.id != review_id for review in pull.reviews):
        raise NotFound
    return paged(comments, payloads.line_comment)


@routes.get("/pulls/comments/<int:comment_id>")
def get_comment(comment_id: int) -> Json:
    return payloads.line_comment(_comment(comment_id))


@routes.patch("/pulls/comments/<int:comment_id>")
def update_comment(comment_id: int) -> Json:
    comment = _comment(comment_id)
    app_in(current_repository()).edits_comment(comment, form(CommentForm).body)
    return payloads.line_comment(comment)


@routes.delete("/pulls/comments/<int:comment_id>")
def delete_comment(comment_id: int) -> tuple[str, int]:
    app_in(current_repository()).deletes_comment(_comment(comment_id))
    return "", 204


@routes.post("/pulls/<int:number>/comments/<int:comment_id>/replies")
def create_reply(number: int, comment_id: int) -> tuple[Json, int]:
    pull, thread = current_pull(number), _comment(comment_id)
    if thread.thread.pull is not pull:
        raise NotFound
    if not isinstance(thread, Thread):
        raise Invalid("Replies to replies are not supported")
    require_none_pending(pull)
    reply = app_in(pull.repository).replies(thread, form(CommentForm).body)
    return payloads.line_comment(reply), 201


@routes.post("/pulls/comments/<int:comment_id>/reactions")
def react_to_comment(comment_id: int) -> tuple[Json, int]:
    return react(_comment(comment_id))


def _comment(comment_id: int) -> Thread | Reply:
    pulls = current_repository("pull_requests").pulls
    comments = (comment for pull in pulls for comment in pull.line_comments)
    return found(next((comment for comment in comments if comment.id == comment_id), None))
