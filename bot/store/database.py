"""Opening the database, which the job queue shares."""

from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from alembic.script import ScriptDirectory
from alembic.util import CommandError
from sqlalchemy.dialects import postgresql, sqlite

from bot.core.errors import GatecrewError

Engine = sa.Engine
Connection = sa.Connection
# A full disk or a lost connection, as opposed to a mistake in a statement.
DATABASE_FAULTS = (sa.exc.OperationalError, sa.exc.InterfaceError, sa.exc.InternalError)

# A frozen process must lose its locks before another takes over its jobs.
IDLE_SECONDS = 20
_POSTGRES_CONNECTION = {"connect_timeout": 10, "keepalives_idle": 10, "tcp_user_timeout": 20_000}
MIGRATION_LOCK = "migration"
_MIGRATIONS = Path(__file__).with_name("migrations")


def open_database(address: str) -> Engine:
    """Migrated to today's schema."""
    engine = unmigrated(address)
    try:
        _migrate(engine)
    except sa.exc.DatabaseError as error:
        raise GatecrewError(
            f"The database {engine.url.database} cannot be opened ({cause_of(error)}). "
            "Check GATECREW_HOME or GATECREW_DATABASE_URL."
        ) from None
    except CommandError:
        raise GatecrewError(
            "A later release of Gatecrew wrote this database. Upgrade, or restore a backup."
        ) from None
    return engine


def parse_address(address: str) -> sa.URL:
    with suppress(sa.exc.ArgumentError, ValueError):
        url = sa.make_url(address)
        if url.drivername == "sqlite" and url.database and url.database != ":memory:":
            return url
        if url.drivername in ("postgres", "postgresql", "postgresql+psycopg"):
            return url.set(drivername="postgresql+psycopg")
    raise GatecrewError(
        "GATECREW_DATABASE_URL must be sqlite:///PATH or postgresql://USER:PASSWORD@HOST/NAME."
    )


def is_shared(engine: Engine) -> bool:
    """Whether other processes may be using it."""
    return engine.dialect.name != "sqlite"


def cause_of(error: sa.exc.DBAPIError) -> str:
    """Without the statement, whose values may be people's code."""
    return str(error.orig).partition("\n")[0]


def unmigrated(address: str) -> Engine:
    url = parse_address(address)
    if url.drivername == "sqlite":
        engine = sa.create_engine(url, pool_size=20, max_overflow=-1, hide_parameters=True)
        sa.event.listen(engine, "connect", _configure_sqlite)
        return engine
    engine = sa.create_engine(
        url,
        pool_size=8,
        max_overflow=-1,
        pool_pre_ping=True,
        hide_parameters=True,
        connect_args=_POSTGRES_CONNECTION,
    )
    sa.event.listen(engine, "connect", _configure_postgres)
    return engine


def _configure_postgres(connection: Any, _record: object) -> None:
    connection.execute(f"SET idle_in_transaction_session_timeout = '{IDLE_SECONDS}s'")
    connection.execute("SET TIME ZONE 'UTC'")
    connection.commit()


def _configure_sqlite(connection: Any, _record: object) -> None:
    # Writers queue for the lock up front, and a commit is on disk before it returns.
    connection.isolation_level = "IMMEDIATE"
    for setting in (
        "busy_timeout=30000",
        "journal_mode=WAL",
        "synchronous=FULL",
        "foreign_keys=ON",
    ):
        connection.execute(f"PRAGMA {setting}")


def is_known_revision(revision: str) -> bool:
    return any(each.revision == revision for each in ScriptDirectory(_MIGRATIONS).walk_revisions())


def _migrate(engine: Engine) -> None:
    config = Config()
    config.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
    with engine.begin() as connection:
        serialise(connection, MIGRATION_LOCK)
        config.attributes["connection"] = connection
        command.upgrade(config, "head")


def now() -> datetime:
    """Times are stored as UTC, without a zone."""
    return datetime.now(UTC).replace(tzinfo=None)


def upsert(connection: Connection, table: sa.Table, **row: object) -> None:
    dialect = sqlite if connection.dialect.name == "sqlite" else postgresql
    insert = dialect.insert(table).values(row)
    connection.execute(insert.on_conflict_do_update(index_elements=table.primary_key, set_=row))


def serialise(connection: Connection, name: str) -> None:
    """Call it first in a transaction. Others that give this name wait until it has ended."""
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql("BEGIN IMMEDIATE")
    else:
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock(sa.func.hashtext(name))))
