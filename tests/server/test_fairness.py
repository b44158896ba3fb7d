"""Who gets a slot when there are too few."""

import threading

import pytest
from dbos import DBOS

from bot.server.queues import FEATURES, REVIEWS, SLOTS
from bot.simulator.model import opening_text
from bot.simulator.model.replies import call, together
from tests.support.cast import FILES, finding, priced, sizing, verdict, work, writing
from tests.support.world import wait_until


@pytest.fixture
def let_go(world, monkeypatch):
    monkeypatch.setitem(SLOTS, REVIEWS, (2, 1))
    monkeypatch.setitem(SLOTS, FEATURES, (1, 1))
    world.restart()
    yield (event := threading.Event())
    event.set()


def test_a_review_does_not_wait_for_features(world, cast, let_go):
    def slow(request):
        let_go.wait(90)
        return sizing("questions", questions=["By how much?"])

    cast.sizer.script.always(slow)
    cast.both_approve()
    for number in range(3):
        world.maintainer.labels(world.maintainer.opens_issue(f"Feature {number}"), "gatecrew")
    wait_until(lambda: cast.sizer.briefs)

    world.maintainer.pushes("topic", priced(2))
    pull = world.maintainer.opens_pull("topic")

    wait_until(lambda: pull.reviews and pull.check.conclusion == "success")
    assert len(cast.sizer.briefs) == 1
    let_go.set()
    world.settle()
    assert len(cast.sizer.briefs) == 3


def test_a_busy_repository_leaves_room_for_another(world, cast, let_go):
    def slow_for_the_busy(request):
        if not request["messages"][1:]:
            return call("list_files")
        if "return 99" not in opening_text(request):
            let_go.wait(90)
        return verdict("approved")

    cast.critic.script.always(slow_for_the_busy)
    cast.reviewer.script.always(verdict("approved"))
    for number in range(2, 6):
        world.maintainer.pushes(f"topic-{number}", priced(number))
        world.maintainer.opens_pull(f"topic-{number}")
    wait_until(lambda: cast.critic.briefs)

    other = world.hub.create_repository("acme/till", FILES).person("maintainer")
    other.pushes("topic", priced(99))
    pull = other.opens_pull("topic")

    wait_until(lambda: pull.reviews and pull.check.conclusion == "success")
    assert len(cast.critic.briefs) == 2
    let_go.set()
    world.settle()
    assert [each.check.conclusion for each in world.repo.pulls] == ["success"] * 4


@pytest.mark.usefixtures("sandbox")
def test_a_fix_takes_no_review_s_slot(world, cast):
    def notes_the_queue(request):
        queues.extend(job.queue_name for job in DBOS.list_workflows(name="turn", status="PENDING"))
        return together(*writing(priced(3)), work(fixes=["C1"]))

    queues = []
    cast.critic.rejects(finding("Too cheap")).approves(settles=["C1"])
    cast.reviewer.approves().approves()
    cast.developer.then(notes_the_queue)

    world.says(world.pull_request(), "/gatecrew fix")

    assert queues == [FEATURES]
