import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from bot.core.errors import GatecrewError
from bot.core.run import new_review
from bot.store.database import open_database
from bot.store.holders import Holders, release
from bot.store.locks import locked
from bot.store.runs import Runs
from bot.store.schema import metadata


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request, tmp_path):
    is_file = request.param == "sqlite"
    url = (
        f"sqlite:///{tmp_path}/x.db"
        if is_file
        else request.getfixturevalue("postgres").new_database()
    )
    database = open_database(url)
    yield database
    database.dispose()


def test_the_migrations_build_todays_schema(database):
    with database.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_one_job_holds_a_key_and_hears_that_another_came(database):
    holders, unfinished = Holders(database), {"first"}.__contains__

    def released(job):
        with database.begin() as connection:
            return release(connection, "key", job)

    assert holders.claim("key", "first", unfinished)
    assert not holders.claim("key", "later", unfinished)
    assert holders.claim("key", "first", unfinished)
    assert [released("later"), released("first"), released("first")] == [False, True, False]
    assert holders.claim("key", "abandoned", unfinished)
    assert holders.claim("key", "last", unfinished)


def test_of_the_jobs_that_claim_a_key_at_once_one_gets_it(database):
    with ThreadPoolExecutor(16) as jobs:
        claims = jobs.map(lambda job: Holders(database).claim("key", job, bool), "abcdefghijklmnop")

    assert sum(claims) == 1


def test_a_run_is_not_saved_by_a_job_that_has_been_taken_over(database):
    def lost():
        raise PermissionError

    with pytest.raises(PermissionError):
        Runs(database, 1, fence=lost).save("1#1", new_review("run", 1))

    assert Runs(database, 1).load("1#1") is None


def test_processes_that_start_at_once_migrate_one_after_another(postgres):
    command = [
        sys.executable,
        "-c",
        "import sys, bot.store.database as d; d.open_database(sys.argv[1])",
    ]
    url = postgres.new_database()

    processes = [subprocess.Popen([*command, url]) for _ in range(3)]

    assert [process.wait() for process in processes] == [0, 0, 0]


def test_a_later_release_s_database_is_refused_and_left_alone(database):
    with database.begin() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")

    with pytest.raises(GatecrewError, match="A later release"):
        open_database(database.url.render_as_string(hide_password=False))


@pytest.mark.parametrize(
    "url", ["mysql://me:hunter2@localhost/x", "hunter2", "sqlite://", "postgres://me:hunter2@x:y/z"]
)
def test_an_address_that_is_no_use_is_not_repeated(url):
    with pytest.raises(GatecrewError, match="must be sqlite") as refusal:
        open_database(url)

    assert "hunter2" not in str(refusal.value)


def test_a_wrong_password_is_named_but_not_repeated(postgres):
    with pytest.raises(GatecrewError, match="password authentication failed") as refusal:
        open_database(postgres.new_database().replace(postgres.password, "hunter2"))

    assert "hunter2" not in str(refusal.value)


def test_a_slow_holder_keeps_its_lock(postgres, monkeypatch):
    monkeypatch.setattr("bot.store.database.IDLE_SECONDS", 2)
    database = open_database(postgres.new_database())

    with locked(database, "check"):
        time.sleep(3)
        with database.begin() as other:
            taken = other.exec_driver_sql("SELECT pg_try_advisory_xact_lock(hashtext('check'))")
            assert taken.scalar() is False
