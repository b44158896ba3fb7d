"""`gatecrew doctor`, on the model, the sandbox, the database and the disk."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import psycopg
import pytest
from werkzeug import Response

from bot.core.checkup.storage import Condition, judge_database
from bot.simulator.loopback import serving
from bot.store.database import open_database

PRICE = "[claude-gone-1]\ninput = 1\noutput = 2\ncache_read = 0.1\n"


def migrated(file):
    file.parent.mkdir(exist_ok=True)
    open_database(f"sqlite:///{file}").dispose()
    return file


def test_a_variable_that_cannot_be_read_is_a_failure(doctor):
    report = doctor(GATECREW_DAILY_BUDGET="plenty")

    assert report.status == 1
    assert "GATECREW_DAILY_BUDGET" in report.output


def test_a_host_without_git(doctor, tmp_path):
    report = doctor(PATH=str(tmp_path))

    assert (report.status, "git is not on the PATH" in report.output) == (1, True)


@pytest.mark.parametrize(
    ("key", "remedy"),
    [("", "Claude Console"), ("wrong-Xq81", "Check ANTHROPIC_API_KEY"), ("Xq81…", "Copy it again")],
)
def test_a_bad_key_skips_the_models(doctor, key, remedy):
    report = doctor(ANTHROPIC_API_KEY=key)

    assert remedy in report.failure("Key")
    assert "Models" in report.said("skipped")
    assert "Xq81" not in report.output


def test_an_address_that_is_no_messages_api_proves_no_key(doctor, closed_port):
    assert "the network" in doctor(ANTHROPIC_BASE_URL=f"http://{closed_port}").failure("Key")
    empty = Response("{}", mimetype="application/json")
    for answer in (Response("<html>"), empty, Response(status=404), Response(status=400)):
        with serving(answer) as url:
            assert "ANTHROPIC_BASE_URL" in doctor(ANTHROPIC_BASE_URL=url).failure("Key")


def test_a_model_needs_both_a_price_and_the_service(doctor, tmp_path):
    unpriced = doctor(GATECREW_QA_MODEL="claude-opus-5-5")
    assert "GATECREW_PRICES" in unpriced.failure("Prices")
    assert "claude-opus-5-5 is available, for: qa." in unpriced.said("ok")["Models"]

    (prices := tmp_path / "prices.toml").write_text(PRICE)
    unknown = doctor(GATECREW_QA_MODEL="claude-gone-1", GATECREW_PRICES=str(prices))
    assert "another model in GATECREW_QA_MODEL." in unknown.failure("Models")
    assert "qa" not in unknown.said("ok")["Models"]


def test_a_sandbox_that_is_missing_or_does_not_start(doctor, tmp_path):
    (tmp_path / "git").symlink_to(shutil.which("git"))
    assert "Install bubblewrap" in doctor(PATH=str(tmp_path)).failure("Sandbox")

    (tmp_path / "bwrap").write_text("#!/bin/sh\necho 'uid map: Permission denied'\nexit 1\n")
    (tmp_path / "bwrap").chmod(0o755)
    said = doctor(PATH=f"{tmp_path}:/usr/bin:/bin").failure("Sandbox")
    assert "(uid map: Permission denied)" in said
    assert "user namespaces" in said


def test_the_database_is_read_while_a_writer_holds_it_and_is_left_as_it_was(doctor, tmp_path):
    home = tmp_path / "a #1 home, 100%"
    file = migrated(home / "gatecrew.db")
    before = file.read_bytes()

    with closing(sqlite3.connect(file)) as writer:
        writer.execute("BEGIN IMMEDIATE")
        assert "this release's" in doctor(GATECREW_HOME=str(home)).said("ok")["Database"]
    doctor(GATECREW_HOME=str(home))

    assert {each: each.read_bytes() for each in home.iterdir()} == {file: before}


def test_an_empty_database_is_not_migrated(doctor, tmp_path):
    (file := tmp_path / "empty.db").touch()

    report = doctor(GATECREW_DATABASE_URL=f"sqlite:///{file}")

    assert "will set it up" in report.said("ok")["Database"]
    assert file.read_bytes() == b""


def test_an_earlier_schema_is_no_fault():
    check = judge_database(Condition("a.db", is_file=True, is_writable=True, schema="earlier"))

    assert (check.status, "will migrate it" in check.text) == ("ok", True)


def test_a_later_schema_a_broken_file_and_a_bad_address(doctor, tmp_path):
    file = migrated(tmp_path / "home" / "gatecrew.db")
    with closing(sqlite3.connect(file)) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    assert "Upgrade, or restore a backup" in doctor().failure("Database")

    file.write_text("not a database " * 100)
    assert "move it away and restore a backup" in doctor().failure("Database")

    report = doctor(GATECREW_DATABASE_URL="mysql://me:Xq81@db.example/a")
    assert "must be sqlite:///PATH or postgresql://" in report.failure("Database")
    assert "Xq81" not in report.output


def test_a_data_folder_that_is_read_only(doctor, tmp_path):
    """A mount, since permissions mean nothing to root."""
    home = migrated(tmp_path / "home" / "gatecrew.db").parent
    mounts = ["bwrap", "--dev-bind", "/", "/", "--ro-bind", home, home]
    command = [*mounts, Path(sys.executable).with_name("gatecrew"), "doctor"]

    done = subprocess.run(command, capture_output=True, text=True, check=False)

    said = " ".join(done.stdout.split())
    assert done.returncode == 1
    assert f"failed Database {home}/gatecrew.db cannot be written to. Give this user" in said
    assert f"failed Disk {home} is no folder that this user can write to" in said


def test_room_on_the_disk(doctor, monkeypatch):
    usage = shutil.disk_usage(".")

    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage._replace(free=3 * 2**30))
    assert "lower GATECREW_SANDBOX_DISK_GB" in doctor().warning("Disk")
    assert doctor(GATECREW_SANDBOX_DISK_GB="2").said("warning") == {}

    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage._replace(free=2**27))
    assert "0.1 GB free. Make room, or set GATECREW_HOME" in doctor().failure("Disk")


def test_postgresql_from_empty_to_later_than_this_release(doctor, postgres):
    url = postgres.new_database()
    with psycopg.connect(url, autocommit=True) as connection:
        assert "will set it up" in doctor(GATECREW_DATABASE_URL=url).said("ok")["Database"]
        tables = "SELECT * FROM pg_tables WHERE schemaname = 'public'"
        assert connection.execute(tables).fetchall() == []

        open_database(url).dispose()
        assert "this release's" in doctor(GATECREW_DATABASE_URL=url).said("ok")["Database"]

        connection.execute("UPDATE alembic_version SET version_num = '9999'")
        assert "A later release" in doctor(GATECREW_DATABASE_URL=url).failure("Database")


def test_postgresql_that_refuses_us(doctor, postgres, closed_port):
    url = postgres.new_database()
    name = url.rpartition("/")[2]
    unopened = {
        url.replace(postgres.password, "wrong-Xq81"): "password authentication failed",
        f"{url}_absent": "does not exist",
        f"postgresql://me:wrong-Xq81@{closed_port}/a": "Connection refused",
        f"postgresql://me:wrong@Xq81@{closed_port}/a": "write %40",
    }
    for address, cause in unopened.items():
        report = doctor(GATECREW_DATABASE_URL=address)
        assert cause in report.failure("Database")
        assert "Xq81" not in report.output
        assert postgres.password not in report.output

    as_guest = url.replace("//gatecrew:", f"//{name}:")
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(f"CREATE ROLE {name} LOGIN PASSWORD '{postgres.password}'")
        assert "the owner" in doctor(GATECREW_DATABASE_URL=as_guest).failure("Database")
        connection.execute(f"ALTER DATABASE {name} OWNER TO {name}")
        assert doctor(GATECREW_DATABASE_URL=as_guest).status == 0
        connection.execute(f"ALTER DATABASE {name} SET default_transaction_read_only = on")
        assert "no replica" in doctor(GATECREW_DATABASE_URL=as_guest).failure("Database")
