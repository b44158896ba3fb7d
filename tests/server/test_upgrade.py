"""What an earlier release stored, and what it left unfinished."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import sqlalchemy as sa

from bot.core.check import standing
from bot.store import schema
from bot.store.database import open_database
from bot.store.inbox import Inbox
from bot.store.inquiries import Inquiries
from bot.store.runs import Runs
from tests.server.releases.record import particulars
from tests.support.cast import priced, verdict

RELEASES = sorted(Path(__file__).with_name("releases").glob("*.sql"))
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.stem)


@pytest.fixture
def database_url():
    return None


def restore(dump, file):
    with closing(sqlite3.connect(file)) as database:
        database.executescript(dump)
    return f"sqlite:///{file}"


@each_release
def test_everything_that_was_stored_is_still_there(release, tmp_path):
    database = open_database(restore(release.read_text("utf-8"), tmp_path / "old.db"))
    with database.connect() as connection:
        keys = connection.execute(sa.select(schema.runs.c.repository, schema.runs.c.key)).all()
        asked = connection.execute(schema.inquiries.select()).one()
        spent = connection.scalars(sa.select(schema.spend.c.cost_usd)).all()

    assert sorted(standing(Runs(database, repo).load(key)).title for repo, key in keys) == [
        "The critic and the reviewer approve, and the tests pass",
        "The critic and the reviewer approve, with 1 finding dismissed",
        "With the critic and the reviewer",
    ]
    assert all(Inbox(database).handled(key) for _, key in keys)
    answer = Inquiries(database, asked.repository, asked.number).last_answer(None)
    assert "It is one" in answer.pages[0]
    assert len(spent) == release.read_text("utf-8").count('INSERT INTO "spend"') > 0


def upgraded(world, release, tmp_path, change=lambda dump: dump):
    """Starts on the release's database, with the pull request that it was reviewing."""
    world.stop()
    with world.webhooks_lost():
        world.maintainer.pushes("topic", priced(2))
        pull = world.maintainer.opens_pull("topic")
    header, _, dump = release.read_text("utf-8").partition("\n")
    for then, today in zip(json.loads(header.removeprefix("--")), particulars(world), strict=True):
        dump = dump.replace(then, today)
    world.restart(database_url=restore(change(dump), tmp_path / "old.db"))
    world.settle()
    return pull


@each_release
def test_a_review_that_was_under_way_is_finished(release, world, cast, tmp_path):
    for judge in (cast.critic, cast.reviewer):
        judge.script.always(verdict("approved"))

    pull = upgraded(world, release, tmp_path)

    assert (pull.check.conclusion, len(pull.reviews)) == ("success", 1)
    if release == RELEASES[-1]:
        assert cast.critic.briefs == cast.reviewer.briefs == []
        assert len(cast.critic.script.requests) == 1


@pytest.mark.parametrize(
    "difference",
    [
        ("'take in'", "'another step'"),
        ("'opening'", "'another step'"),
        ('"stop_reason"', '"other"'),
    ],
    ids=["a turn's steps", "an agent's steps", "a stored result"],
)
def test_a_job_whose_steps_no_longer_fit_starts_over(difference, world, cast, tmp_path):
    for judge in (cast.critic, cast.reviewer):
        judge.script.always(verdict("approved"))

    pull = upgraded(world, RELEASES[-1], tmp_path, lambda dump: dump.replace(*difference))

    assert (pull.check.conclusion, len(pull.reviews)) == ("success", 1)
    assert len(cast.critic.briefs) == 1
