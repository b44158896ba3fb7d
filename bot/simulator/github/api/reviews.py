"""Reviews, each accepted whole or refused whole."""

from functools import partial

from pydantic import BaseModel

from bot.simulator.github import payloads
from bot.simulator.github.api.context import (
    Body,
    Page,
    Text,
    app_in,
    current_pull,
    current_token,
    form,
    paged,
    repository_routes,
)
from bot.simulator.github.api.issues import CommentForm
from bot.simulator.github.hunks import Diff
from bot.simulator.github.payloads import Json
from bot.simulator.github.records import Pull, Review, ReviewComment, ReviewEvent, Side
from bot.simulator.github.refusal import Invalid, found

routes = repository_routes("reviews")


class NewComment(BaseModel):
    path: str
    line: int
    body: Text
    side: Side = "RIGHT"
    start_line: int | None = None
    start_side: Side | None = None


class NewReview(BaseModel):
    commit_id: str | None = None
    event: ReviewEvent | None = None
    body: Body = ""
    comments: list[NewComment] = []


@routes.get("/pulls/<int:number>/reviews")
def list_reviews(number: int) -> Page:
    pull = current_pull(number)
    reviews = {*pull.reviews, *(comment.review for comment in pull.line_comments)}
    return paged(sorted(reviews, key=lambda review: review.id), partial(payloads.review, pull))


@routes.post("/pulls/<int:number>/reviews")
def create_review(number: int) -> Json:
    pull, new = current_pull(number), form(NewReview)
    review = Review(
        author=current_token().login,
        body=new.body,
        commit_id=new.commit_id or pull.head,
        event=new.event,
        comments=[ReviewComment(**comment.model_dump()) for comment in new.comments],
    )
    _require_acceptable(pull, review)
    app_in(pull.repository).submits(pull, review)
    return payloads.review(pull, review)


@routes.put("/pulls/<int:number>/reviews/<int:review_id>")
def update_review(number: int, review_id: int) -> Json:
    pull = current_pull(number)
    review = found(next((each for each in pull.reviews if each.id == review_id), None))
    review.body = form(CommentForm).body
    return payloads.review(pull, review)


def require_none_pending(pull: Pull) -> None:
    if any(earlier.event is None for earlier in pull.reviews):
        raise Invalid("A user can have only one pending review per pull request")


def _require_acceptable(pull: Pull, review: Review) -> None:
    require_none_pending(pull)
    if review.event in ("APPROVE", "REQUEST_CHANGES") and review.author == pull.author:
        raise Invalid("Can not approve or request changes on your own pull request")
    if review.event in ("COMMENT", "REQUEST_CHANGES") and not review.body.strip():
        raise Invalid(f"A {review.event} review needs a body")
    if not pull.contains(review.commit_id):
        raise Invalid("The commit is not part of the pull request")
    diff = Diff(pull.repository.git, pull.base_sha, review.commit_id)
    if not all(map(diff.can_anchor, review.comments)):
        raise Invalid("Line could not be resolved")
