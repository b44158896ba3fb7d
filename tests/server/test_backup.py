"""`gatecrew backup` and `gatecrew restore`, on both kinds of database."""

import sqlite3
import subprocess
from contextlib import closing

import pytest
import sqlalchemy as sa
from typer.testing import CliRunner

from bot.cli.main import app
from bot.server.pause import is_paused, set_paused
from bot.store.database import now, open_database, unmigrated
from bot.store.marks import Marks
from tests.support.cast import finding, verdict
from tests.support.operating import database_of, opened, writes
from tests.support.world import wait_until


class Site:
    """A data folder and its database."""

    def __init__(self, home, url):
        self.home, self.url = home, url
        self.address = url or f"sqlite:///{home / 'gatecrew.db'}"

    def runs(self, *arguments):
        variables = {"GATECREW_HOME": str(self.home), "GATECREW_DATABASE_URL": self.url or ""}
        return CliRunner().invoke(app, list(map(str, arguments)), env=variables)

    def refuses(self, *arguments):
        result = self.runs(*arguments)
        assert result.exit_code == 2
        return result.stderr

    def execute(self, statement):
        self.home.mkdir(exist_ok=True)
        with (engine := unmigrated(self.address)).begin() as connection:
            connection.exec_driver_sql(statement)
        engine.dispose()

    @property
    def is_untouched(self):
        if not self.url:
            return all(file.suffix == ".lock" for file in self.home.glob("*"))
        engine = sa.create_engine(unmigrated(self.url).url, poolclass=sa.NullPool)
        return not sa.inspect(engine).get_table_names()


@pytest.fixture(params=["sqlite", "postgresql"])
def new_url(request):
    if request.param == "sqlite":
        return lambda: None
    return request.getfixturevalue("postgres").new_database


@pytest.fixture
def database_url(new_url):
    return new_url()


@pytest.fixture
def old(tmp_path, new_url):
    site = Site(tmp_path / "old", new_url())
    site.home.mkdir()
    Marks(database := open_database(site.address)).set("kept", now())
    database.dispose()
    return site


@pytest.fixture
def new(tmp_path, new_url):
    return Site(tmp_path / "new", new_url())


@pytest.fixture
def file(tmp_path):
    return tmp_path / "-a back?up"


def test_a_review_in_flight_ends_after_a_restore_and_is_not_posted_twice(
    world, cast, new, file, caplog
):
    caplog.set_level("INFO", "bot")
    live = Site(world.home, world.database_url)
    world.hub.before("POST", r"/pulls/\d+/reviews", lambda: live.runs("backup", file))
    cast.critic.rejects(finding("The price is wrong"))
    cast.reviewer.approves()
    pull = opened(world)
    world.settle()
    before = writes(world)

    assert file.stat().st_mode & 0o777 == 0o600
    assert new.runs("restore", file).exit_code == 0
    world.home, world.database_url = new.home, new.url
    world.restart()
    wait_until(lambda: "all work is paused" in caplog.text)
    assert writes(world) == before

    with database_of(world) as database:
        set_paused(database, False)
    world.settle()
    assert caplog.text.count("The run's result") == 2  # once in each database
    assert (len(pull.reviews), pull.check.conclusion) == (1, "failure")
    assert (len(cast.critic.briefs), len(cast.reviewer.briefs)) == (1, 1)


def test_a_restore_does_not_judge_away_a_blocker_that_was_posted_since(world, cast, new, file):
    def backed_up_meanwhile(request):
        Site(world.home, world.database_url).runs("backup", file)
        return verdict("changes_requested", finding("The price is wrong"))

    cast.critic.then(backed_up_meanwhile).approves()
    cast.reviewer.script.always(verdict("approved"))
    pull = opened(world)
    world.settle()

    assert new.runs("restore", file).exit_code == 0
    world.home, world.database_url = new.home, new.url
    world.restart()
    with database_of(world) as database:
        set_paused(database, False)
    world.settle()

    assert (len(pull.reviews), pull.check.conclusion) == (1, "action_required")
    assert "restored from a backup" in world.notices(pull)[0]


def test_only_the_restored_database_is_paused(old, new, file):
    assert "leaves out the App's credentials" in old.runs("backup", file).stdout
    assert "paused" in new.runs("restore", file).stdout

    original, restored = open_database(old.address), open_database(new.address)
    assert Marks(restored).get("kept") == Marks(original).get("kept")
    assert (is_paused(original), is_paused(restored)) == (False, True)


def test_a_backup_overwrites_nothing(old, file):
    file.write_text("mine")

    assert "exists already" in old.refuses("backup", file)
    assert file.read_text() == "mine"


def test_there_is_no_backup_of_nothing(new, file):
    assert "no Gatecrew database" in new.refuses("backup", file)
    assert new.is_untouched
    assert not file.exists()


def test_a_restore_overwrites_nothing(old, file):
    old.runs("backup", file)

    assert "not empty" in old.refuses("restore", file)
    assert not is_paused(open_database(old.address))


def test_a_restore_is_refused_while_a_server_runs(world, old, file):
    old.runs("backup", file)

    cause = Site(world.home, world.database_url).refuses("restore", file)

    assert ("not empty" if world.database_url else "Another Gatecrew server") in cause


def test_a_truncated_backup_changes_nothing(old, new, file):
    old.runs("backup", file)
    whole = file.read_bytes()

    for size in (0, 3, 16, 100, 4096, len(whole) // 2, len(whole) - 4096, len(whole) - 1):
        file.write_bytes(whole[:size])
        assert "bug" not in new.refuses("restore", file)
        assert new.is_untouched, size


def test_another_program_s_backup_changes_nothing(new, new_url, file, tmp_path):
    other = Site(tmp_path / "other", new_url())
    other.execute("CREATE TABLE runs (id integer)")
    if other.url:
        subprocess.run(["pg_dump", "-Fc", f"--file={file}", other.url], check=True)
    else:
        file = other.home / "gatecrew.db"

    assert "not a backup of Gatecrew" in new.refuses("restore", file)
    assert new.is_untouched


def test_a_later_release_s_backup_changes_nothing(old, new, file):
    old.execute("UPDATE alembic_version SET version_num = '9999'")
    old.runs("backup", file)

    assert "A later release" in new.refuses("restore", file)
    assert new.is_untouched


def test_a_backup_fits_only_its_own_kind_of_database(postgres, tmp_path, file):
    with closing(sqlite3.connect(file)) as database:
        database.execute("CREATE TABLE runs (id integer)")

    assert "is from SQLite" in Site(tmp_path, postgres.new_database()).refuses("restore", file)


def test_the_password_is_in_no_command_s_arguments(postgres, tmp_path, file, monkeypatch):
    commands, run = [], subprocess.run
    monkeypatch.setattr(subprocess, "run", lambda c, **more: commands.append(c) or run(c, **more))
    old, new = (Site(tmp_path, postgres.new_database()) for _ in range(2))
    open_database(old.address).dispose()

    assert (old.runs("backup", file).exit_code, new.runs("restore", file).exit_code) == (0, 0)
    assert {"pg_dump", "pg_restore"} <= {command[0] for command in commands}
    assert postgres.password not in str(commands)
