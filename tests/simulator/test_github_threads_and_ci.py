"""Conversations on lines, and the repository's own CI."""

import pytest
import requests

from tests.simulator.test_github_support import open_shop, refused

shop = pytest.fixture(open_shop, name="shop")


def test_a_reply_joins_its_thread_and_comes_in_an_empty_review(shop):
    thread = shop.maintainer.comments_on_line(shop.pull, "cart.py", 10, "Why?")

    reply = shop.api.get_pull(shop.pull.number).create_review_comment_reply(thread.id, "Because")
    reply.create_reaction("eyes")

    review, comment = shop.hub.deliveries[-2:]
    assert [(each.author, each.body, each.reactions) for each in thread.replies] == [
        (shop.hub.login, "Because", ["eyes"])
    ]
    assert review.payload["review"]["body"] is None
    assert comment.payload["comment"]["in_reply_to_id"] == thread.id
    assert len(shop.send("GET", f"pulls/{shop.pull.number}/reviews")) == 2


def test_a_reply_takes_no_reply(shop):
    shop.review({"line": 10})
    reply = shop.maintainer.replies(shop.pull.threads[0], "No")

    with refused(422, "Replies to replies"):
        shop.send("POST", f"pulls/{shop.pull.number}/comments/{reply.id}/replies", body="Yes")


def test_a_second_start_hides_the_first_run_unless_all_are_asked_for(shop):
    head = shop.pull.head
    shop.repo.ci.finishes(head, "test", "failure")
    shop.repo.ci.starts(head, "test")

    (latest,) = shop.send("GET", f"commits/{head}/check-runs")["check_runs"]

    assert latest["status"] == "in_progress"
    assert shop.send("GET", f"commits/{head}/check-runs?filter=all")["total_count"] == 2
    assert shop.send("GET", f"commits/{head}/check-runs?app_id=4242")["total_count"] == 0
    assert shop.pull.check is None


def test_a_logs_address_refuses_a_token(shop):
    job = shop.repo.ci.finishes(shop.pull.head, "test", "failure", "Boom")
    path = f"/repos/acme/shop/actions/jobs/{job.id}/logs"

    address = shop.api.requester.requestJsonAndCheck("GET", path)[0]["location"]

    token = {"Authorization": f"Bearer {shop.token()}"}
    assert requests.get(address, timeout=5).text == "Boom"
    assert requests.get(address, headers=token, timeout=5).status_code == 401
