"""Looking at a database without creating it, migrating it or taking a writer's lock."""

import os
from pathlib import Path
from urllib.parse import quote

import sqlalchemy as sa
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory

from bot.core.checkup.storage import Condition, Schema
from bot.core.errors import GatecrewError
from bot.store.database import Connection, cause_of, parse_address

# The job queue makes a schema of its own, beside the tables in the current one.
_MAY_WRITE = sa.text("""
    SELECT current_setting('transaction_read_only') = 'off'
       AND has_schema_privilege(current_schema(), 'CREATE')
       AND (to_regnamespace('dbos') IS NOT NULL
            OR has_database_privilege(current_database(), 'CREATE'))
       AND NOT EXISTS (
           SELECT FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace
           WHERE relkind = 'r' AND nspname IN (current_schema(), 'dbos')
             AND NOT has_table_privilege(pg_class.oid, 'INSERT'))
""")


def condition_of(address: str) -> Condition:
    url = parse_address(address)
    return _of_file(Path(str(url.database))) if url.drivername == "sqlite" else _of_server(url)


def nearest_existing(path: Path) -> Path:
    return next(filter(os.path.exists, (path, *path.absolute().parents)))


def can_write_in(folder: Path) -> bool:
    """Or could, once it was made."""
    nearest = nearest_existing(folder)
    return nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)


def _of_file(file: Path) -> Condition:
    parts = filter(os.path.exists, (f"{file}{ending}" for ending in ("", "-wal", "-shm")))
    is_writable = can_write_in(file.parent) and all(os.access(part, os.W_OK) for part in parts)
    schema: Schema = "none"
    if is_writable and file.exists():
        # Read-only, SQLite would leave its two side files behind.
        mode = {"mode": "rw", "uri": "true"}
        url = sa.URL.create("sqlite", database=f"file:{quote(bytes(file))}", query=mode)
        try:
            with sa.create_engine(url, poolclass=sa.NullPool).connect() as connection:
                schema = _schema(connection)
        except sa.exc.DBAPIError as error:
            raise GatecrewError(
                f"{file} cannot be read ({cause_of(error)}). Check GATECREW_HOME and "
                "GATECREW_DATABASE_URL, or move it away and restore a backup."
            ) from None
    return Condition(str(file), is_file=True, is_writable=is_writable, schema=schema)


def _of_server(url: sa.URL) -> Condition:
    if "@" in f"{url.host}{url.database}":  # the end of a password, which an error would quote
        raise GatecrewError("GATECREW_DATABASE_URL has more than one @. In a password, write %40.")
    name = f"PostgreSQL's database {url.database or url.username}"
    engine = sa.create_engine(url, poolclass=sa.NullPool, connect_args={"connect_timeout": 10})
    try:
        with engine.connect() as connection:
            connection.exec_driver_sql("SET LOCAL statement_timeout = '10s'")
            is_writable = bool(connection.scalar(_MAY_WRITE))
            schema = _schema(connection) if is_writable else "none"
    except sa.exc.DBAPIError as error:
        raise GatecrewError(
            f"{name} cannot be opened ({cause_of(error)}). Check that the server is running and "
            "has that database, and the user and password in GATECREW_DATABASE_URL."
        ) from None
    return Condition(name, is_file=False, is_writable=is_writable, schema=schema)


def _schema(connection: Connection) -> Schema:
    found = set(MigrationContext.configure(connection).get_current_heads())
    scripts = ScriptDirectory(Path(__file__).with_name("migrations"))
    if not found:
        return "none"
    if found == set(scripts.get_heads()):
        return "current"
    return "earlier" if found <= {each.revision for each in scripts.walk_revisions()} else "later"
