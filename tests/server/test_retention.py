"""What a sweep takes from the database, and what it leaves."""

import os
from datetime import timedelta

import pytest
import sqlalchemy as sa
from dbos import DBOS

from bot.server import retention
from bot.server.queues import Job
from bot.simulator.model.replies import call
from bot.store import retention as stored
from bot.store import schema
from bot.store.database import now
from tests.support.cast import priced, verdict
from tests.support.world import wait_until


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(stored, "BATCH", 2)
    monkeypatch.setattr(retention, "JOBS_AT_ONCE", 2)


@pytest.fixture
def services(world):
    return world.server.jobs._services


@pytest.fixture
def sweep(services, monkeypatch):
    def after(days):
        with monkeypatch.context() as patch:
            patch.setattr(retention, "now", lambda: now() + timedelta(days=days))
            patch.setattr(retention, "JOBS_KEPT_FOR", retention.JOBS_KEPT_FOR - timedelta(days))
            retention.sweep_database(services)

    return after


@pytest.fixture
def rows(services):
    def count(tables=("runs", "inbox", "spend")):
        with services.database.connect() as connection:
            return {
                name: len(connection.execute(schema.metadata.tables[name].select()).all())
                for name in tables
            }

    return count


def end_deadlines():
    """They would have come and gone by the time of the sweep."""
    for job in DBOS.list_workflows(name="deadline", status="DELAYED"):
        DBOS.cancel_workflow(job.workflow_id)


def closed_pull(world, cast):
    cast.both_approve()
    pull = world.pull_request()
    world.maintainer.closes(pull)
    world.settle()
    return pull


def test_a_closed_run_goes_after_its_days_and_is_reviewed_anew_if_reopened(
    world, cast, sweep, rows
):
    pull, before = closed_pull(world, cast), rows()
    sweep(days=89)
    assert rows() == before
    assert before["runs"] and before["inbox"] and before["spend"]

    sweep(days=91)
    assert set(rows().values()) == {0}

    cast.both_approve()
    world.maintainer.reopens(pull)
    world.settle()
    assert (len(cast.critic.briefs), len(pull.reviews)) == (2, 2)


def test_a_stranger_who_reopens_a_forgotten_pull_request_is_not_let_in(world, cast, sweep, rows):
    cast.both_approve()
    world.stranger.pushes("topic", priced(2), fork=True)
    pull = world.stranger.opens_pull("topic", fork=True)
    world.settle()
    world.says(pull, "/gatecrew review")
    assert pull.check.conclusion == "success"
    world.stranger.closes(pull)
    world.settle()
    end_deadlines()
    sweep(days=91)
    assert rows()["runs"] == 0

    world.stranger.reopens(pull)
    world.settle()

    assert (pull.check.conclusion, len(cast.critic.briefs)) == ("action_required", 1)


def test_an_open_run_keeps_everything_however_old(world, cast, sweep, rows):
    cast.both_approve()
    pull, before = world.pull_request(), rows()

    sweep(days=9000)

    assert (rows(), DBOS.list_workflows()) == (before, [])
    cast.both_approve()
    world.maintainer.pushes("topic", priced(3))
    world.settle()
    assert (len(pull.reviews), pull.check.conclusion) == (2, "success")


def test_a_feature_with_no_pull_request_stays_until_its_issue_is_closed(world, cast, sweep, rows):
    cast.sizer.says("questions", questions=["By how much?"])
    issue = world.feature()
    end_deadlines()
    sweep(days=91)
    assert rows()["runs"] == 1

    world.maintainer.closes(issue)
    world.settle()
    end_deadlines()
    sweep(days=91)
    assert set(rows().values()) == {0}


def test_a_run_stays_while_a_job_is_waiting_to_look_at_it(world, cast, services, sweep, rows):
    closed_pull(world, cast)
    with services.database.connect() as connection:
        key = connection.scalar(sa.select(schema.runs.c.key))
    job = Job(name="deadline", key=key, delay=3600)
    DBOS.enqueue_workflow_with_options(job.options, job.model_dump(mode="json"))
    before = rows()

    sweep(days=91)

    assert rows() == before
    assert [job.name for job in DBOS.list_workflows()] == ["deadline"]


def test_what_belongs_to_no_run_goes_by_its_age(world, cast, services, sweep, rows):
    cast.both_approve()
    pull = world.pull_request()
    with services.database.begin() as connection:
        run = connection.execute(schema.runs.select()).one()
        for owner, number in ((run.id, pull.number), ("gone", 99)):
            talk = {"name": owner, "run": owner, "state": "", "saved_at": now()}
            asked = {"id": owner, "repository": run.repository, "number": number, "outcome": ""}
            connection.execute(schema.conversations.insert().values(talk))
            connection.execute(schema.inquiries.insert().values(**asked, created_at=now()))
        connection.execute(
            schema.writes.insert().values(installation=1, kind="read", made_at=now())
        )
        connection.execute(schema.holders.insert().values(key="gone", job="", wanted=False))
        connection.execute(schema.marks.insert().values(name="old", time=now()))
    tables = ("conversations", "inquiries", "writes", "marks")
    before = rows(tables)

    sweep(days=89)
    assert rows(tables) == before
    sweep(days=91)
    assert rows(tables) == {"conversations": 1, "inquiries": 1, "writes": 0, "marks": 0}
    assert rows(["holders"]) == {"holders": 0}


def test_finished_jobs_go_sooner_but_not_while_their_parent_runs(world, cast, sweep):
    seen = []

    def finished_agents():
        return DBOS.list_workflows(name="agent", status="SUCCESS")

    def sweeping(request):
        wait_until(finished_agents)
        sweep(days=8)
        seen.extend(finished_agents())
        return verdict("approved")

    cast.critic.then(call("list_files"), sweeping)
    cast.reviewer.approves()
    assert world.pull_request().check.conclusion == "success"
    assert len(seen) == 1

    sweep(days=6)
    agents = finished_agents()
    assert len(agents) == 2
    sweep(days=8)
    assert DBOS.list_workflows() == DBOS.list_workflow_steps(agents[0].workflow_id) == []


def test_work_goes_on_after_its_mirror_is_swept(world, cast, services):
    cast.both_approve()
    pull = world.pull_request()
    (mirror,) = world.home.glob("repositories/*/mirror.git")
    (local := world.home / "checkouts/a/installed/b").mkdir(parents=True)
    (others := world.home / "workers/2/repositories/1/scratch/a").mkdir(parents=True)
    for path in (mirror, local, others):
        os.utime(path, (0, 0))

    retention.sweep_disk(services)

    assert not (mirror.exists() or local.exists() or others.exists())
    cast.both_approve()
    world.maintainer.pushes("topic", priced(3))
    world.settle()
    assert (len(pull.reviews), pull.check.conclusion) == (2, "success")
