"""The front door, over HTTP."""

import json
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlencode

import pytest

from bot.github.webhooks import is_signed
from tests.support.cast import priced, verdict
from tests.support.world import wait_until


@pytest.fixture
def opened(world):
    """The payload of a pull request that the server has not heard of."""
    url, world.hub.webhook_url = world.hub.webhook_url, None
    world.maintainer.pushes("topic", priced(2))
    world.maintainer.opens_pull("topic")
    world.hub.webhook_url = url
    return json.dumps(world.hub.deliveries[-1].payload).encode()


def test_githubs_published_signature_is_accepted():
    digest = "757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"

    assert is_signed("It's a Secret to Everybody", b"Hello, World!", f"sha256={digest}")


@pytest.mark.parametrize("signature", ["", "sha256=" + "0" * 64, "sha256=é"])
def test_a_bad_signature_starts_nothing(world, opened, signature):
    response = world.deliver("pull_request", opened, **{"X-Hub-Signature-256": signature})
    world.settle()

    assert (response.status_code, world.hub.exchanges) == (401, [])


def test_a_malformed_delivery_is_refused(world):
    bodies = [b"{", b"\xff", b"[" * 100_000, b"7", b'{"installation": {}, "action": "opened"}']

    assert {world.deliver("pull_request", body).status_code for body in bodies} == {400}


def test_one_delivery_sent_many_times_at_once_is_one_job(world, cast, opened):
    cast.both_approve()

    with ThreadPoolExecutor(8) as senders:
        responses = list(senders.map(lambda _: world.deliver("pull_request", opened), range(8)))
    world.settle()

    assert {response.status_code for response in responses} == {202}
    assert sorted(r.json()["status"] for r in responses) == ["duplicate"] * 7 + ["stored"]
    assert len(world.pull.reviews) == 1


def test_a_delivery_sent_as_a_form_is_the_same(world, cast, opened):
    cast.both_approve()
    form = {"Content-Type": "application/x-www-form-urlencoded"}

    world.deliver("pull_request", urlencode({"payload": opened}).encode(), **form)
    world.settle()

    assert world.pull.check.conclusion == "success"


def test_a_reaction_does_not_wait_for_the_work_in_hand(world, cast):
    def slow(request):
        command = world.maintainer.comments(world.pull, "/gatecrew review")
        wait_until(lambda: command.reactions == ["eyes"], seconds=20)
        return verdict("approved")

    cast.critic.then(slow)
    cast.reviewer.approves()

    assert world.pull_request().check.conclusion == "success"
