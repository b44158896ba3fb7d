"""What the stand-in tells a receiver, and what it keeps on its timeline."""

import hmac

import pytest
from werkzeug import Request, Response

from bot.simulator.github import timeline
from bot.simulator.loopback import serving
from tests.simulator.test_github_support import open_shop

shop = pytest.fixture(open_shop, name="shop")


@pytest.fixture
def received(shop):
    requests = []

    @Request.application
    def receiver(request):
        request.get_data()
        requests.append(request)
        return Response(status=202)

    with serving(receiver) as shop.hub.webhook_url:
        yield requests


def test_a_webhook_is_signed_and_says_where_it_is_from(shop, received):
    shop.maintainer.labels(shop.issue, "gatecrew")
    shop.hub.flush()

    opened, labelled = received
    digest = hmac.new(shop.hub.webhook_secret.encode(), labelled.data, "sha256").hexdigest()
    assert labelled.headers["X-Hub-Signature-256"] == f"sha256={digest}"
    assert labelled.headers["X-GitHub-Event"] == "issues"
    assert labelled.json["installation"] == {"id": shop.hub.installation_id}
    assert labelled.json["repository"]["clone_url"] == f"{shop.hub.url}/acme/shop.git"
    assert labelled.json["sender"]["login"] == "maintainer"
    assert opened.json["issue"]["labels"] == []
    assert [delivery.status for delivery in shop.hub.deliveries] == [202, 202]


def test_a_redelivery_keeps_its_guid_and_body(shop, received):
    shop.maintainer.opens_issue("Round the total")
    shop.hub.redeliver(shop.hub.deliveries[0])
    shop.hub.flush()

    first, again = received
    assert first.headers["X-GitHub-Delivery"] == again.headers["X-GitHub-Delivery"]
    assert first.data == again.data


def test_a_failed_delivery_is_not_retried_and_holds_up_no_other(shop, received):
    working, shop.hub.webhook_url = shop.hub.webhook_url, f"{shop.hub.url}/nowhere"
    shop.maintainer.opens_issue("Refused")
    shop.hub.webhook_url = "no address"
    shop.maintainer.opens_issue("Unreachable")
    shop.hub.webhook_url = working
    shop.maintainer.opens_issue("Delivered")
    shop.hub.flush()

    assert [delivery.status for delivery in shop.hub.deliveries] == [404, None, 202]


def test_the_app_hears_of_its_own_comment_on_a_pull_request(shop):
    shop.api.get_issue(shop.pull.number).create_comment("Hi")

    delivery = shop.hub.deliveries[-1]
    assert (delivery.event, delivery.action) == ("issue_comment", "created")
    assert delivery.payload["sender"]["login"] == "gatecrew[bot]"
    assert "pull_request" in delivery.payload["issue"]


def test_a_push_synchronises_every_open_pull_request_of_the_branch(shop):
    before = shop.pull.head
    for base in ("release", "retired"):
        shop.maintainer.pushes(base, {"VERSION": base})
        shop.maintainer.opens_pull("topic", base=base)
    closed = shop.repo.pulls[-1]
    shop.maintainer.closes(closed)
    clone = shop.clone()
    clone.check_out("topic")
    after = clone.commit("tax.py")

    clone.push("HEAD:refs/heads/topic")

    told = [each.payload for each in shop.hub.deliveries if each.action == "synchronize"]
    assert [(each["number"], each["before"], each["after"]) for each in told] == [
        (1, before, after),
        (2, before, after),
    ]
    assert closed.head == before
    shop.maintainer.reopens(closed)
    assert closed.head == after


def test_a_change_of_base_says_what_the_base_was(shop):
    shop.maintainer.pushes("release", {"VERSION": "1\n"})

    shop.maintainer.changes_base(shop.pull, "release")

    payload = shop.hub.deliveries[-1].payload
    assert payload["changes"]["base"]["ref"] == {"from": "main"}
    assert payload["pull_request"]["base"]["sha"] == shop.repo.tip("release")


def test_the_timeline_keeps_each_step_as_it_was(shop):
    shop.maintainer.labels(shop.issue, "gatecrew")
    shop.api.get_issue(1).create_comment("Working").edit("Done")

    assert shop.hub.timeline == [
        timeline.IssueOpened("maintainer", 1, "Round the total", "To whole cents."),
        timeline.Labelled("maintainer", 1, "gatecrew"),
        timeline.Commented("gatecrew[bot]", 1, "Working"),
        timeline.CommentEdited("gatecrew[bot]", 1, "Done"),
    ]
