"""Copying the database to a file and back, each kind by its own tools."""

import os
import re
import shutil
import sqlite3
import subprocess
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import sqlalchemy as sa

from bot.core.errors import GatecrewError
from bot.store.database import (
    MIGRATION_LOCK,
    Engine,
    cause_of,
    is_known_revision,
    is_shared,
    unmigrated,
)
from bot.store.locks import locked
from bot.store.schema import holders, inbox, runs, workers

_SQLITE, _POSTGRESQL = b"SQLite format 3\0", b"PGDMP"
_TELLING_TABLES = {"alembic_version", inbox.name, runs.name, holders.name}


def write_backup(address: str, file: Path) -> None:
    """As of one moment, to a new file that only its owner can read."""
    with _opened(address) as engine:
        if not _tables(engine) >= _TELLING_TABLES:
            raise GatecrewError(
                f"There is no Gatecrew database at {engine.url.database}. "
                "Give GATECREW_HOME and GATECREW_DATABASE_URL as the server has them."
            )
        try:
            file.touch(0o600, exist_ok=False)
        except FileExistsError:
            raise GatecrewError(f"{file} exists already. Name a new file.") from None
        try:
            if is_shared(engine):
                _run("pg_dump", "--format=custom", f"--file={file.absolute()}", on=engine.url)
            else:
                _copy_sqlite(_file_of(engine), file)
        except BaseException:
            file.unlink()
            raise


def restore_backup(address: str, file: Path, prepare: Callable[[Engine], None]) -> None:
    """`prepare` changes the restored database before any server can open it."""
    with file.open("rb") as backup:
        start = backup.read(len(_SQLITE))
    if not start.startswith((_SQLITE, _POSTGRESQL)):
        raise _foreign(file)
    with _opened(address) as engine:
        if start.startswith(_POSTGRESQL) != is_shared(engine):
            kind = "SQLite" if is_shared(engine) else "PostgreSQL"
            raise GatecrewError(
                f"{file} is from {kind}, and fits no other kind of database. "
                "Check GATECREW_DATABASE_URL."
            )
        if _tables(engine):
            raise GatecrewError(
                f"The database {engine.url.database} is not empty. Restore into a new one, "
                "by GATECREW_HOME or GATECREW_DATABASE_URL."
            )
        (_restore_postgresql if is_shared(engine) else _restore_sqlite)(engine, file, prepare)


def _restore_postgresql(engine: Engine, file: Path, prepare: Callable[[Engine], None]) -> None:
    archive = str(file.absolute())
    tables = re.findall(r" TABLE DATA \S+ (\S+)", _run("pg_restore", "--list", archive))
    if not set(tables) >= _TELLING_TABLES:
        raise _foreign(file)
    version = _run("pg_restore", "--data-only", "--table=alembic_version", "--file=-", archive)
    _require_known(file, version.partition("FROM stdin;\n")[2].partition("\n")[0])
    with locked(engine, MIGRATION_LOCK):  # for which a server that starts now will wait
        options = ("--single-transaction", "--no-owner", "--no-privileges")
        _run("pg_restore", *options, archive, on=engine.url)
        with engine.begin() as connection:
            connection.execute(workers.delete())
        prepare(engine)


def _restore_sqlite(engine: Engine, file: Path, prepare: Callable[[Engine], None]) -> None:
    target = _file_of(engine)
    with TemporaryDirectory(dir=target.parent) as folder:
        shutil.copyfile(file, draft := Path(folder) / "draft.db")
        if not _is_whole(draft):
            raise GatecrewError(f"{file} is damaged or cut short.")
        with _opened(f"sqlite:///{draft}") as copy:
            if not _tables(copy) >= _TELLING_TABLES:
                raise _foreign(file)
            with copy.connect() as connection:
                revision = connection.scalar(sa.text("SELECT version_num FROM alembic_version"))
            _require_known(file, revision)
            prepare(copy)
        target.touch(0o600)
        _copy_sqlite(draft, target)


def _is_whole(file: Path) -> bool:
    try:
        with closing(sqlite3.connect(file)) as database:
            verdict, pages, page_size = (
                database.execute(f"PRAGMA {name}").fetchone()[0]
                for name in ("integrity_check", "page_count", "page_size")
            )
    except sqlite3.DatabaseError:
        return False
    # SQLite would take the missing end of a page for zeros.
    return bool(verdict == "ok" and pages * page_size == file.stat().st_size)


def _copy_sqlite(source: Path, target: Path) -> None:
    with closing(sqlite3.connect(source)) as old, closing(sqlite3.connect(target)) as new:
        old.backup(new)


def _run(program: str, *arguments: str, on: sa.URL | None = None) -> str:
    command, environment = [program, "--no-password", *arguments], dict(os.environ)
    if on:
        # Anyone on the machine can read a command's arguments.
        if password := on.query.get("password", on.password):
            environment["PGPASSWORD"] = str(password)
        bare = sa.URL.create("postgresql", on.username, None, on.host, on.port, on.database)
        bare = bare.update_query_dict(on.difference_update_query(["password"]).query)
        command.insert(1, f"--dbname={bare}")
    try:
        done = subprocess.run(command, env=environment, capture_output=True, errors="replace")
    except FileNotFoundError:
        raise GatecrewError(
            f"{program} is not on the PATH. Install PostgreSQL's client, as new as its server."
        ) from None
    if done.returncode:
        # Later lines may quote rows, and so people's code.
        cause = done.stderr.partition("\n")[0]
        raise GatecrewError(f"{program} failed, and changed nothing ({cause}).")
    return done.stdout


@contextmanager
def _opened(address: str) -> Iterator[Engine]:
    engine = unmigrated(address)
    try:
        yield engine
    except (sa.exc.DBAPIError, sqlite3.Error) as error:
        cause = cause_of(error) if isinstance(error, sa.exc.DBAPIError) else error
        raise GatecrewError(f"The database {engine.url.database} failed ({cause}).") from None
    finally:
        engine.dispose()


def _tables(engine: Engine) -> set[str]:
    if not is_shared(engine) and not _file_of(engine).exists():
        return set()  # to connect would create it
    return set(sa.inspect(engine).get_table_names())


def _file_of(engine: Engine) -> Path:
    return Path(str(engine.url.database))


def _require_known(file: Path, revision: str) -> None:
    if not is_known_revision(revision):
        raise GatecrewError(f"A later release of Gatecrew wrote {file}. Upgrade, then restore it.")


def _foreign(file: Path) -> GatecrewError:
    return GatecrewError(f"{file} is not a backup of Gatecrew.")
