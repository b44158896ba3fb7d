"""The labels are in a repository's menu without anyone creating them."""

import pytest

from bot.core import pacing
from bot.core.labels import FOR_PEOPLE
from bot.core.pacing import Limit, Sent
from bot.simulator.github import Label
from tests.support.cast import FILES
from tests.support.world import wait_until

MENU = {label.name: Label(label.colour, label.effect) for label in FOR_PEOPLE}


def label_requests(hub):
    return [each for each in hub.exchanges if each.endpoint.startswith("labels.")]


def test_installing_adds_those_that_are_missing_and_changes_none(world):
    theirs = world.repo.labels["Gatecrew:Skip"] = Label("000000", "Ask the lead first")
    world.hub.fail("POST", "/labels$", 502, after_effect=True)

    world.hub.install()
    world.settle()

    added = {name: look for name, look in MENU.items() if name != "gatecrew:skip"}
    assert world.repo.labels == {"Gatecrew:Skip": theirs, **added}


def test_a_repository_that_refuses_holds_up_no_other(world):
    added, archived = (world.hub.create_repository(f"acme/{name}", FILES) for name in "ab")
    world.hub.fail("POST", "/acme/b/labels$", 403, times=2)

    world.hub.add_to_installation(added, archived)
    world.settle()

    assert (added.labels, archived.labels, world.repo.labels) == (MENU, {}, {})


def test_a_review_asks_nothing_about_labels(world, cast):
    cast.both_approve()

    assert world.pull_request().check.conclusion == "success"
    assert label_requests(world.hub) == []


@pytest.mark.parametrize("theirs", [None, Label("000000", "Ours")])
def test_needs_human_is_made_as_it_is_set(world, cast, theirs):
    world.repo.labels.update({"gatecrew:needs-human": theirs} if theirs else {})
    world.hub.fail("POST", "/reviews$", 403)
    cast.both_approve()

    assert world.pull_request().labels == ["gatecrew:needs-human"]
    ours = Label("e5b454", "Gatecrew is waiting for a person.")
    assert world.repo.labels == {"gatecrew:needs-human": theirs or ours}


def test_a_backlog_of_labels_waits_while_reviews_go_on(world, cast, monkeypatch):
    limits = pacing.LIMITS
    monkeypatch.setattr(pacing, "LIMITS", (*limits, Limit(5, 3600, {"spare": 1})))
    world.hub.enforce_limits()
    others = [world.hub.create_repository(f"acme/{name}", FILES) for name in "abc"]
    repositories = [world.repo, *others]
    cast.both_approve()

    world.hub.install()
    wait_until(lambda: sum(len(repo.labels) for repo in repositories) == 5)
    world.maintainer.pushes("topic", {"shop.py": "def price():\n    return 2\n"})
    pull = world.maintainer.opens_pull("topic")
    wait_until(lambda: pull.reviews and pull.check.conclusion)

    assert all("gatecrew" in repo.labels for repo in repositories)
    assert sum(len(repo.labels) for repo in repositories) == 5


def test_a_backlog_goes_on_where_it_stopped(world, monkeypatch):
    monkeypatch.setattr(pacing, "LIMITS", (Limit(4, 0.5, {"spare": 1}),))
    world.hub.enforce_limits()
    repositories = [world.repo, *(world.hub.create_repository(f"acme/{n}", FILES) for n in "ab")]

    world.hub.install()
    world.settle()

    assert [repo.labels for repo in repositories] == [MENU] * 3
    assert [each.method for each in label_requests(world.hub)].count("POST") == 3 * len(MENU)


def test_labels_without_end_leave_reviews_most_of_each_limit():
    times = []
    for now in range(0, 7200, 5):
        sent = [Sent("spare", now - time) for time in times]
        while not pacing.seconds_until_room("spare", sent, pacing.LIMITS):
            times.append(now)
            sent.append(Sent("spare", 0))
        reviews = [Sent("create", 0)] * 49 + [Sent("create", 100)] * 290
        assert pacing.seconds_until_room("create", sent + reviews, pacing.LIMITS) == 0
    assert len(times) == 300
