"""The checker notices what it is there to notice."""

from contextlib import suppress
from dataclasses import replace

import pytest
from github import GithubException

from tests.contract.descriptions import INSTALLED, MISSING, violations
from tests.simulator.test_github_support import THREADS, open_shop

pytestmark = pytest.mark.skipif(not INSTALLED, reason=MISSING)
shop = pytest.fixture(open_shop, name="shop")


def only_violation(shop):
    [violation] = violations(shop.hub)
    return violation


@pytest.mark.parametrize(
    ("method", "path", "body", "complaint"),
    [
        ("GET", "issues/1/moods", {}, "GitHub describes no such operation"),
        ("PUT", "issues/1/comments", {}, "GitHub describes no such operation"),
        ("GET", "issues/1/events", {}, "the stand-in does not serve this operation"),
        ("GET", "issues/1", {"mood": "calm"}, "the operation takes no body"),
        ("GET", "pulls?mood=calm", {}, "query.mood is not described"),
        ("GET", "pulls?state=merged", {}, "query.state is 'merged', not one of"),
        ("POST", "issues/1/comments", {"body": "Hi", "mood": 1}, "request.mood is not described"),
        ("POST", "issues/1/comments", {"body": 7}, "request.body is 7, not of type string"),
        ("POST", "pulls", {"title": "Tax", "head": "topic"}, "request.base is required"),
        ("PATCH", "check-runs/1", {"status": "queued", "mood": 1}, "request.mood is not described"),
        ("PATCH", "check-runs/1", {"output": {"summary": "x" * 65_536}}, "may not have length"),
        (
            "POST",
            "pulls/1/reviews",
            {"comments": [{"path": "cart.py", "body": "Hi", "subject_type": "file"}]},
            "request.comments[].subject_type is not described",
        ),
    ],
)
def test_a_request_outside_the_description_is_caught(shop, method, path, body, complaint):
    shop.maintainer.opens_issue("Round the total")

    with suppress(GithubException):
        shop.send(method, path, **body)

    assert complaint in only_violation(shop)


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"response": {"user": {"mood": "calm"}}}, "response.user.mood is not described"),
        ({"response": {"number": "1"}}, "response.number is '1', not of type integer"),
        ({"response": {"title": None}}, "response.title is None, not of type string"),
        ({"status": 202}, "status 202 is not described"),
    ],
)
def test_a_response_outside_the_description_is_caught(shop, changes, complaint):
    shop.send("GET", f"issues/{shop.issue.number}")

    shop.hub.exchanges[-1] = replace(shop.hub.exchanges[-1], **changes)

    assert complaint in only_violation(shop)


def test_a_made_up_field_in_a_webhook_is_caught(shop):
    shop.maintainer.comments(shop.issue, "Hi")

    shop.hub.deliveries[-1].payload["issue"]["mood"] = "calm"

    assert "payload.issue.mood is not described" in only_violation(shop)


def test_a_made_up_webhook_is_caught(shop):
    shop.repo.announce("issues", "pondered", "maintainer")

    assert only_violation(shop) == "webhook issues.pondered: GitHub describes no such webhook"


@pytest.mark.parametrize(
    ("document", "number", "complaint"),
    [
        (THREADS.replace("isResolved", "isSettled"), 1, "Cannot query field 'isSettled'"),
        (THREADS, "one", "$number"),
        ("query {", 1, "Syntax Error"),
    ],
    ids=["field", "variable", "syntax"],
)
def test_invalid_graphql_is_caught(shop, document, number, complaint):
    with pytest.raises(GithubException):
        shop.graphql(document, number=number, first=1)

    assert complaint in only_violation(shop)
