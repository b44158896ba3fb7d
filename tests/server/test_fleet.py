"""Several processes on one PostgreSQL database."""

import json
import signal
import threading

import pytest

from bot.server.queues import REVIEWS, SLOTS
from bot.simulator.model.replies import call, together
from tests.support.cast import finding, priced, verdict, work, writing
from tests.support.world import wait_until


@pytest.fixture
def database_url(postgres):
    return postgres.new_database()


def opened(world, number=2):
    world.maintainer.pushes(f"topic-{number}", priced(number))
    return world.maintainer.opens_pull(f"topic-{number}")


@pytest.mark.usefixtures("sandbox")
def test_two_workers_finish_a_killed_one_s_feature_with_no_disk_in_common(
    world, cast, launch, tmp_path
):
    in_flight = threading.Event()

    def killed(request):
        in_flight.set()
        server.wait()
        return call("list_files")

    cast.developer.then(
        together(*writing(priced(2))), killed, call("run", command="cat shop.py"), work()
    )
    cast.both_approve()
    server = launch("serve")
    world.maintainer.labels(world.maintainer.opens_issue("Raise the price"), "gatecrew")
    assert in_flight.wait(90)
    workers = [launch("worker", GATECREW_HOME=str(tmp_path / name)) for name in "ab"]

    server.kill()

    wait_until(lambda: any("Took over" in worker.log for worker in workers), seconds=60)
    wait_until(lambda: world.repo.pulls and not world.pull.draft, seconds=180)
    assert "return 2" in cast.developer.results[-1][0]
    assert (len(cast.developer.briefs), len(world.own_pushes), len(world.pull.reviews)) == (1, 1, 2)
    assert world.pull.check.conclusion == "success"


def test_a_frozen_process_is_replaced_and_writes_nothing_when_it_wakes(world, cast, launch):
    frozen = threading.Event()

    def freeze():
        server.send_signal(signal.SIGSTOP)
        frozen.set()

    cast.critic.rejects(finding("The price is wrong"))
    cast.reviewer.approves()
    server = launch("serve")
    world.hub.before("GET", r"/pulls/\d+/reviews", freeze)  # it has yet to hear that none is posted
    pull = opened(world)
    assert frozen.wait(90)
    worker = launch("worker")
    wait_until(lambda: "Took over" in worker.log, seconds=60)
    wait_until(lambda: pull.check.conclusion)
    first = len(world.hub.exchanges)

    server.send_signal(signal.SIGCONT)

    server.logs("no longer owned")
    assert [each for each in world.hub.exchanges[first:] if each.method != "GET"] == []
    assert (len(pull.reviews), pull.check.conclusion) == (1, "failure")

    worker.terminate()
    assert worker.wait(90) == 0
    cast.both_approve()
    later = opened(world, 3)
    wait_until(lambda: len(later.reviews) == 1 and later.check.conclusion == "success")


def test_what_one_process_has_no_room_for_another_takes(world, cast, launch):
    count = SLOTS[REVIEWS][1] + 1
    everyone = threading.Barrier(count, timeout=150)

    def approves_once_all_have_begun(request):
        if not request["messages"][1:]:
            return call("list_files")
        everyone.wait()
        return verdict("approved")

    cast.critic.script.always(approves_once_all_have_begun)
    cast.reviewer.script.always(verdict("approved"))
    launch("serve")
    launch("worker")

    pulls = [opened(world, number) for number in range(2, 2 + count)]

    wait_until(lambda: all(pull.reviews and pull.check.conclusion for pull in pulls), seconds=240)
    assert {(len(pull.reviews), pull.check.conclusion) for pull in pulls} == {(1, "success")}
    assert len(cast.critic.briefs) == count


def test_a_reply_that_comes_while_the_database_is_away_is_not_paid_for_again(
    world, cast, launch, postgres
):
    def database_stops(request):
        wait_until(lambda: cast.reviewer.briefs)
        postgres.stop()
        return verdict("approved")

    cast.critic.then(call("list_files"), database_stops)
    cast.reviewer.approves()
    server = launch("serve")
    pull = opened(world)
    delivery = world.hub.deliveries[-1]
    try:
        server.logs("waits for the database|connection failed")
        refusal = world.deliver("pull_request", json.dumps(delivery.payload).encode())
    finally:
        postgres.start()

    wait_until(lambda: pull.check.conclusion)
    assert refusal.status_code == 503
    assert (pull.check.conclusion, len(pull.reviews)) == ("success", 1)
    assert postgres.password not in server.log
