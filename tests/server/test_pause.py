"""The switch that pauses everything."""

import os
import time
from datetime import timedelta
from types import SimpleNamespace

import pytest

from bot.flows.on_github import GitHubPublisher
from bot.server import intake
from bot.server.pause import is_paused, set_paused
from bot.server.retention import sweep_disk
from bot.simulator.model.replies import call
from bot.store.database import now, open_database
from bot.store.retention import forget
from tests.support.cast import finding, priced, verdict
from tests.support.operating import database_of, opened, writes
from tests.support.world import wait_until

WAITS = "This job waits, since all work is paused."


@pytest.fixture
def database(world):
    with database_of(world) as database:
        yield database


def test_webhooks_are_stored_and_no_work_begins_until_it_is_lifted(world, cast, database, caplog):
    caplog.set_level("INFO", "bot")
    set_paused(database, True)

    pull = opened(world)
    world.hub.flush()
    wait_until(lambda: WAITS in caplog.messages)
    time.sleep(1.2)  # past a look at the switch

    assert "Stored PullChanged." in caplog.messages
    assert (writes(world), cast.critic.script.requests) == ([], [])

    cast.both_approve()
    set_paused(database, False)
    world.settle()
    assert (len(pull.reviews), pull.check.conclusion) == (1, "success")


def test_work_stops_at_its_next_step_and_stays_stopped_through_a_restart(
    world, cast, database, launch
):
    def paused_meanwhile(request):
        set_paused(database, True)
        return call("list_files")

    cast.critic.then(paused_meanwhile, verdict("approved"))
    cast.reviewer.approves()
    server = launch("serve")
    pull = opened(world)
    server.logs(WAITS)
    before = writes(world)

    server.terminate()
    assert server.wait(30) == 0
    assert "Cut short" not in server.log
    launch("serve").logs(WAITS)
    assert (len(cast.critic.script.requests), writes(world)) == (1, before)

    set_paused(database, False)
    wait_until(lambda: pull.check.conclusion)
    assert (len(cast.critic.script.requests), len(cast.reviewer.script.requests)) == (2, 1)
    assert (len(pull.reviews), pull.check.conclusion) == (1, "success")


@pytest.mark.parametrize("is_restarted", [False, True])
def test_an_approval_that_waited_is_not_posted_once_the_head_has_moved(
    world, cast, database, caplog, monkeypatch, is_restarted
):
    locate, approved = GitHubPublisher.locate, []

    def paused_after_the_last_look(publisher, run):
        position = locate(publisher, run)
        if run.outbox and not approved:
            approved.append(position.span.head)
            set_paused(database, True)
        return position

    monkeypatch.setattr(GitHubPublisher, "locate", paused_after_the_last_look)
    caplog.set_level("INFO", "bot")
    cast.both_approve()
    pull = opened(world)
    wait_until(lambda: WAITS in caplog.messages)

    cast.critic.rejects(finding("The price is wrong"))
    cast.reviewer.approves()
    world.maintainer.pushes("topic", priced(3))
    world.hub.flush()
    if is_restarted:
        world.restart()
    set_paused(database, False)
    world.settle()

    (review,) = pull.reviews
    assert ("Not approved" in review.body, pull.check.conclusion) == (True, "failure")


def test_the_retention_sweep_leaves_it_paused(tmp_path):
    database = open_database(f"sqlite:///{tmp_path / 'gatecrew.db'}")
    set_paused(database, True)

    forget(database, now() + timedelta(days=36500), awaited=())

    assert is_paused(database)


@pytest.mark.parametrize("switches", [[], [True], [True, False]])
def test_a_held_job_s_files_are_not_taken_for_abandoned(tmp_path, switches):
    database = open_database(f"sqlite:///{tmp_path / 'gatecrew.db'}")
    (files := tmp_path / "repositories/1/scratch/job").mkdir(parents=True)
    os.utime(files, (0, 0))
    for paused in switches:
        set_paused(database, paused)

    sweep_disk(SimpleNamespace(home=tmp_path, database=database))

    assert files.exists() == bool(switches)


@pytest.mark.parametrize("moment", [(intake, "take_in"), (GitHubPublisher, "locate")])
@pytest.mark.parametrize("change_of_mind", ["cancel", "close"])
def test_a_commit_that_was_called_off_during_a_pause_is_not_pushed(
    world, cast, database, caplog, monkeypatch, moment, change_of_mind
):
    def then_pause(*arguments):
        result = real(*arguments)
        run = getattr(result, "run", arguments[-1])
        if getattr(run, "outbox", None) and WAITS not in caplog.messages:
            set_paused(database, True)
        return result

    caplog.set_level("INFO", "bot")
    real = getattr(*moment)
    monkeypatch.setattr(*moment, then_pause)
    cast.developer.writes(priced(2))
    world.maintainer.labels(issue := world.maintainer.opens_issue("Raise the price"), "gatecrew")
    wait_until(lambda: WAITS in caplog.messages)

    if change_of_mind == "cancel":
        world.maintainer.comments(issue, "/gatecrew cancel")
    else:
        world.maintainer.closes(issue)
    world.hub.flush()
    set_paused(database, False)
    world.settle()

    assert (world.own_pushes, world.repo.pulls) == ([], [])
