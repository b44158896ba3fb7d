"""The front door, over HTTP."""

import json
import socket
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import product
from urllib.parse import urlencode, urlsplit

import pytest
import requests
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.github.webhooks import is_signed
from bot.server.web import MAX_BODY_BYTES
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

    assert response.status_code == 401
    assert [each for each in world.hub.exchanges if each.path.startswith("/repos")] == []


def test_a_malformed_delivery_is_refused(world):
    bodies = [b"{", b"\xff", b"[" * 100_000, b"7", b'{"installation": {}, "action": "opened"}']

    assert {world.deliver("pull_request", body).status_code for body in bodies} == {400}


def test_no_field_of_a_delivery_can_crash_the_server(world, cast, opened):
    """Each example spoils one field of a real delivery. Having its id, none starts a job."""
    cast.both_approve()
    world.deliver("pull_request", opened)
    world.settle()
    odd = st.sampled_from([None, [], {}, "", "\ud800", "\0", -1, 2**70, 1e999, True, [None]])

    @settings(max_examples=150)
    @given(st.data(), odd)
    def check(data, value):
        holder = payload = json.loads(opened)
        name = data.draw(st.sampled_from(sorted(holder)))
        while isinstance(holder[name], dict) and holder[name] and data.draw(st.integers(0, 4)):
            holder = holder[name]
            name = data.draw(st.sampled_from(sorted(holder)))
        holder[name] = value

        assert world.deliver("pull_request", json.dumps(payload).encode()).status_code in (202, 400)

    check()


def test_what_no_database_could_hold_is_refused(world, opened):
    for holder, name, value in [
        ("repository", "id", 2**63),
        ("installation", "id", 2**63),
        ("pull_request", "number", 2**31),
        ("sender", "login", "\ud800"),
    ]:
        payload = json.loads(opened)
        payload[holder][name] = value

        assert world.deliver("pull_request", json.dumps(payload).encode()).status_code == 400


def test_a_delivery_needs_its_id_and_its_event(world, opened):
    for header, value in product(["X-GitHub-Delivery", "X-GitHub-Event"], [None, ""]):
        assert world.deliver("pull_request", opened, **{header: value}).status_code == 400


def status_of_unfinished_request(world, rest):
    """The answer has to come without the rest of the body."""
    address = urlsplit(world.hub.webhook_url)
    with socket.create_connection((address.hostname, address.port), timeout=10) as connection:
        connection.sendall(b"POST /webhook HTTP/1.1\r\nHost: here\r\n" + rest)
        return int(connection.recv(100).split()[1])


def test_a_body_that_is_too_large_or_badly_framed_is_refused_before_it_ends(world):
    too_many = MAX_BODY_BYTES + 1
    chunked = b"Transfer-Encoding: chunked\r\n\r\n"
    starts = [
        b"Content-Length: %d\r\n\r\n" % too_many,
        chunked + (b"%x\r\n" % (2 * too_many)).ljust(MAX_BODY_BYTES, b"x"),
        b"Content-Length: -1\r\n\r\n",
        chunked + b"not a size\r\n",
    ]

    assert [status_of_unfinished_request(world, each) for each in starts] == [413, 413, 400, 400]


def test_a_body_just_under_the_limit_is_taken(world, cast, opened):
    cast.both_approve()

    response = world.deliver("pull_request", opened.ljust(MAX_BODY_BYTES - 1))
    world.settle()

    assert (response.status_code, world.pull.check.conclusion) == (202, "success")


def test_nothing_is_acknowledged_or_healthy_without_the_database(world, cast, opened, postgres):
    world.restart(database_url=postgres.new_database())
    health = partial(requests.get, f"{world.server.url}/healthz", timeout=30)
    postgres.stop()
    try:
        refusals = [world.deliver("pull_request", opened), health()]
    finally:
        postgres.start()
    cast.both_approve()

    assert [(each.status_code, "database" in each.text) for each in refusals] == [(503, True)] * 2
    assert health().ok
    assert world.deliver("pull_request", opened).json() == {"status": "stored"}
    world.settle()
    assert world.pull.check.conclusion == "success"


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
