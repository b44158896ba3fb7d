"""Rate limits: staying under them, and waiting as told."""

import time
from contextlib import closing

import pytest
from github import GithubException
from hypothesis import given
from hypothesis import strategies as st

from bot.core import pacing
from bot.core.errors import OutageError
from bot.core.pacing import LIMITS, Limit, Sent, seconds_until_room
from bot.github.limits import LONGEST_WAIT, wait_asked_by
from bot.github.repository import GitHubRepository
from bot.simulator.github import Limits
from tests.simulator.test_github_support import open_shop, refused
from tests.support.app import app_on, origin_of

shop = pytest.fixture(open_shop, name="shop")


def process(shop):
    app = app_on(shop.hub, shop.folder)
    return closing(GitHubRepository(app, origin_of(shop.hub, shop.repo)))


def wait_for(action, *arguments):
    with pytest.raises(OutageError, match="rate limit") as outage:
        action(*arguments)
    return outage.value.wait


@pytest.mark.parametrize("status", [403, 429])
@pytest.mark.parametrize("primary", [True, False])
def test_a_limit_that_one_process_meets_holds_off_the_others(shop, status, primary):
    number = shop.issue.number
    with process(shop) as first, process(shop) as second:
        shop.hub.rate_limit(600, status, primary)

        assert 560 < wait_for(first.issue, number) <= 602
        assert 560 < wait_for(second.issue, number) <= 602

    assert shop.hub.meter.refused == 1


def test_two_processes_together_stay_under_githubs_limit_on_content(shop):
    shop.hub.enforce_limits()
    number, waits = shop.issue.number, []
    with process(shop) as first, process(shop) as second:
        for github in (first, second):
            github.issue(number)
        for github in (first, second) * 45:
            try:
                github.react(number)
            except OutageError as outage:
                waits.append(outage.wait)
        first.set_label(number, "bug", present=True)

    assert len(waits) == 90 - 75
    assert all(0 < wait <= 60 for wait in waits)
    assert (shop.hub.meter.refused, shop.issue.labels) == (0, ["bug"])


@pytest.mark.parametrize("is_metered", [True, False])
def test_reads_are_paced_unless_the_server_has_no_limits(shop, monkeypatch, is_metered):
    monkeypatch.setattr(pacing, "LIMITS", [Limit(2, 60, {"read": 1})])
    if is_metered:
        shop.hub.enforce_limits()
    with process(shop) as github:
        for _ in range(3):
            github.issue(shop.issue.number)
        if is_metered:
            assert wait_for(github.issue, shop.issue.number) <= 60
        else:
            assert github.issue(shop.issue.number).open


@pytest.mark.parametrize(
    ("limits", "header"),
    [
        (Limits(requests_an_hour=2), "x-ratelimit-reset"),
        (Limits(points_a_minute=14), "retry-after"),
        (Limits(content_a_minute=2), "retry-after"),
        (Limits(content_an_hour=2), "retry-after"),
    ],
)
def test_the_stand_in_enforces_each_limit(shop, limits, header):
    shop.hub.enforce_limits(limits)
    path = f"issues/{shop.issue.number}/comments"
    for _ in range(2):
        shop.send("POST", path, body="Again")

    with refused(403, "rate limit") as refusal:
        shop.send("POST", path, body="Again")

    assert int(refusal.value.headers[header]) > 0
    assert len(shop.issue.comments) == 2


SPENT = {"x-ratelimit-remaining": "0", "x-ratelimit-reset": "90"}
EPOCH = {"date": "Thu, 01 Jan 1970 00:00:00 GMT"}


@pytest.mark.parametrize(
    ("status", "headers", "wait"),
    [
        (403, {"x-ratelimit-remaining": "7"}, None),
        (404, SPENT, None),
        (429, {}, 60),
        (403, SPENT | EPOCH, 90),
        (400, SPENT | EPOCH, 90),
        (403, SPENT | {"retry-after": "30"}, 30),
        (429, {"retry-after": "soon"}, 60),
    ],
)
def test_how_long_a_refusal_asks_to_wait(status, headers, wait):
    assert wait_asked_by(GithubException(status, {}, headers)) == wait


@given(
    st.dictionaries(
        st.sampled_from(["retry-after", "date", *SPENT]),
        st.text() | st.integers().map(str) | st.just("0") | st.just(str(int(time.time()))),
    )
)
def test_no_header_gives_an_absurd_wait(headers):
    assert 1 <= wait_asked_by(GithubException(429, {}, headers)) <= LONGEST_WAIT


@pytest.mark.parametrize(("kind", "most", "seconds"), [("create", 500, 3600), ("edit", 180, 60)])
def test_a_client_that_never_rests_stays_under_the_limits_and_near_them(kind, most, seconds):
    times, now = [], 0.0
    while now < 2 * seconds:
        sent = [Sent(kind, now - each) for each in times[-most:]]
        if not (wait := seconds_until_room(kind, sent, LIMITS)):
            times.append(now)
        now += wait + 0.01

    assert all(late - early > seconds for early, late in zip(times, times[most:], strict=False))
    assert len(times) > 1.8 * most


def test_a_job_that_was_put_off_comes_back_to_room_for_several_writes():
    sent = [Sent("create", age / 2) for age in range(75)]
    wait = seconds_until_room("create", sent, LIMITS)

    later = [Sent("create", each.age + wait) for each in sent] + [Sent("create", 0)] * 7
    assert wait > 0
    assert seconds_until_room("create", later, LIMITS) == 0
