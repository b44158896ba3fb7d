"""The GraphQL API: review threads, and marking a draft ready."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import TypeVar

from flask import Blueprint
from graphql import GraphQLError, build_schema, graphql_sync
from pydantic import BaseModel

from bot.simulator.github.api.context import (
    LARGEST_PAGE_SIZE,
    app_in,
    current_site,
    current_token,
    form,
    require,
)
from bot.simulator.github.payloads import Json
from bot.simulator.github.records import Post, Pull, Record, Thread
from bot.simulator.github.refusal import Refusal, found

routes = Blueprint("graphql", __name__)

Node = TypeVar("Node", bound=Record)

ERROR_TYPES = {403: "FORBIDDEN", 404: "NOT_FOUND", 422: "UNPROCESSABLE"}

SCHEMA = build_schema("""
    type Query {
        repository(owner: String!, name: String!): Repository
        viewer: User!
    }
    type Mutation {
        resolveReviewThread(input: ResolveReviewThreadInput!): ResolveReviewThreadPayload
        markPullRequestReadyForReview(
            input: MarkPullRequestReadyForReviewInput!
        ): MarkPullRequestReadyForReviewPayload
    }

    type User { login: String! }
    type Repository { pullRequest(number: Int!): PullRequest }
    type PullRequest {
        id: ID!
        isDraft: Boolean!
        reviewThreads(first: Int, after: String): PullRequestReviewThreadConnection!
    }
    type PullRequestReviewThread {
        id: ID!
        isResolved: Boolean!
        comments(first: Int, after: String): PullRequestReviewCommentConnection!
    }
    type PullRequestReviewComment { body: String!  viewerDidAuthor: Boolean! }

    type PageInfo { hasNextPage: Boolean!  endCursor: String }
    type PullRequestReviewThreadConnection { pageInfo: PageInfo!  nodes: [PullRequestReviewThread] }
    type PullRequestReviewCommentConnection {
        pageInfo: PageInfo!
        nodes: [PullRequestReviewComment]
    }

    input ResolveReviewThreadInput { threadId: ID! }
    type ResolveReviewThreadPayload { clientMutationId: String  thread: PullRequestReviewThread }
    input MarkPullRequestReadyForReviewInput { pullRequestId: ID! }
    type MarkPullRequestReadyForReviewPayload { clientMutationId: String  pullRequest: PullRequest }
""")


class Operation(BaseModel):
    query: str
    variables: Json | None = None


@routes.post("/graphql")
def execute() -> Json:
    token = current_token()  # Bad credentials are the one refusal that is not a 200.
    operation = form(Operation)
    root = {
        "viewer": {"login": token.login},
        "repository": _repository,
        "resolveReviewThread": _resolve_thread,
        "markPullRequestReadyForReview": _mark_ready,
    }
    result = graphql_sync(SCHEMA, operation.query, root, variable_values=operation.variables)
    errors = {"errors": [_error(error) for error in result.errors]} if result.errors else {}
    return {"data": result.data, **errors}


def _error(error: GraphQLError) -> Json:
    cause = error.original_error
    kind = {"type": ERROR_TYPES[cause.status]} if isinstance(cause, Refusal) else {}
    return {**error.formatted, **kind}


def _repository(_info: object, owner: str, name: str) -> Json:
    repo = current_site().repository(current_token(), owner, name)

    def pull_request(_info: object, number: int) -> Json:
        require("pull_requests", "read")
        return _pull(found(next((pull for pull in repo.pulls if pull.number == number), None)))

    return {"pullRequest": pull_request}


def _resolve_thread(_info: object, input: Json) -> Json:
    threads = (thread for pull in _visible_pulls() for thread in pull.threads)
    thread = _writable(threads, input["threadId"])
    app_in(thread.pull.repository).resolves(thread)
    return {"thread": _thread(thread)}


def _mark_ready(_info: object, input: Json) -> Json:
    pull = _writable(_visible_pulls(), input["pullRequestId"])
    app_in(pull.repository).marks_ready(pull)
    return {"pullRequest": _pull(pull)}


def _visible_pulls() -> list[Pull]:
    repositories = current_site().visible_to(current_token()).values()
    return [pull for repo in repositories for pull in repo.pulls]


def _writable(nodes: Iterable[Node], node_id: str) -> Node:
    node = found(next((node for node in nodes if node.node_id == node_id), None))
    require("pull_requests", "write")
    require("contents", "write")
    return node


def _pull(pull: Pull) -> Json:
    threads = partial(_connection, pull.threads, _thread)
    return {"id": pull.node_id, "isDraft": pull.draft, "reviewThreads": threads}


def _thread(thread: Thread) -> Json:
    posts: list[Post] = [thread, *thread.replies]
    comments = partial(_connection, posts, _comment)
    return {"id": thread.node_id, "isResolved": thread.resolved, "comments": comments}


def _comment(post: Post) -> Json:
    return {"body": post.body, "viewerDidAuthor": post.author == current_token().login}


def _connection(
    nodes: Sequence[Node],
    show: Callable[[Node], Json],
    _info: object,
    first: int | None = None,
    after: str | None = None,
) -> Json:
    if first is None or not 0 <= first <= LARGEST_PAGE_SIZE:
        raise Refusal(422, f"A connection needs `first`, of {LARGEST_PAGE_SIZE} at most")
    start = [node.node_id for node in nodes].index(after) + 1 if after else 0
    page = nodes[start : start + first]
    return {
        "nodes": [show(node) for node in page],
        "pageInfo": {
            "hasNextPage": start + first < len(nodes),
            "endCursor": page[-1].node_id if page else None,
        },
    }
