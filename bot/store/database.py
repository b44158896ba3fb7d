"""Opening the database, which the job queue shares."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from sqlalchemy.dialects import postgresql, sqlite

from bot.core.errors import GatecrewError

Engine = sa.Engine
Connection = sa.Connection


def open_database(url: str) -> Engine:
    if not url.startswith("sqlite:///"):
        raise GatecrewError("GATECREW_DATABASE_URL must name an SQLite file: sqlite:///PATH.")
    engine = sa.create_engine(url, pool_size=20, max_overflow=-1)
    sa.event.listen(engine, "connect", _configure)
    try:
        _migrate(engine)
    except sa.exc.DatabaseError as error:
        raise GatecrewError(
            f"{url} cannot be opened ({error.orig}). Check GATECREW_HOME or GATECREW_DATABASE_URL."
        ) from None
    return engine


def _configure(connection: Any, _record: object) -> None:
    # Writers queue for the lock up front, and a commit is on disk before it returns.
    connection.isolation_level = "IMMEDIATE"
    for setting in (
        "busy_timeout=30000",
        "journal_mode=WAL",
        "synchronous=FULL",
        "foreign_keys=ON",
    ):
        connection.execute(f"PRAGMA {setting}")


def _migrate(engine: Engine) -> None:
    config = Config()
    folder = Path(__file__).with_name("migrations")
    config.set_main_option("script_location", str(folder).replace("%", "%%"))
    with engine.begin() as connection:
        serialise(connection, "migration")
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
