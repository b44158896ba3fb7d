"""Failures at moments that no stand-in can aim at, and so raised from within."""

import errno
import sqlite3

import pytest
import sqlalchemy as sa
from dbos._sys_db import SystemDatabase

from bot.core.errors import OutageError
from bot.flows import produce
from bot.server.queues import Job
from tests.support.cast import finding, priced


def fail_once(monkeypatch, owner, name, error, when=lambda *_: True):
    real, errors = getattr(owner, name), [error]

    def failing(*arguments, **options):
        if errors and when(*arguments):
            raise errors.pop()
        return real(*arguments, **options)

    monkeypatch.setattr(owner, name, failing)
    return errors


def test_a_job_whose_end_could_not_be_recorded_is_resumed(world, cast, monkeypatch):
    full = sa.exc.OperationalError("UPDATE", None, sqlite3.OperationalError("disk is full"))
    is_an_agent = lambda _, job, *__: "-" in job  # noqa: E731
    unraised = fail_once(monkeypatch, SystemDatabase, "update_workflow_outcome", full, is_an_agent)
    cast.both_approve()

    pull = world.pull_request()

    assert (unraised, pull.check.conclusion, len(pull.reviews)) == ([], "success", 1)


@pytest.mark.usefixtures("sandbox")
def test_a_full_disk_at_the_commit_does_not_cost_the_developer_s_work(world, cast, monkeypatch):
    unraised = fail_once(monkeypatch, produce, "drafted", OSError(errno.ENOSPC, "No space"))
    cast.critic.rejects(finding("Too cheap")).approves(settles=["C1"])
    cast.reviewer.approves().approves()
    cast.developer.writes(priced(3), fixes=["C1"])

    world.says(pull := world.pull_request(), "/gatecrew fix")

    assert (unraised, pull.check.conclusion, len(cast.developer.briefs)) == ([], "success", 1)


def test_an_event_during_an_outage_does_not_undo_the_backoff():
    job = Job(name="turn", key="1#1", failures=4)

    (following,) = job.for_latecomers(job.again(OutageError("502")))

    assert (following.failures, following.delay) == (5, 60)


def test_an_event_during_a_key_s_last_turn_gets_a_turn_of_its_own():
    job = Job(name="turn", key="1#1", delay=5)
    alarm = job.but(name="deadline", delay=3600)

    following = job.for_latecomers([alarm])

    assert [(each.name, each.delay) for each in following] == [("deadline", 3600), ("turn", 0)]
