"""Forgetting runs that ended long ago, and whatever only they needed."""

from collections.abc import Collection
from datetime import datetime

import sqlalchemy as sa

from bot.core.run import Run
from bot.store.database import Engine
from bot.store.schema import conversations, holders, inbox, inquiries, marks, runs, spend, writes

BATCH = 200  # rows to a transaction, so that no webhook waits long for SQLite's one write lock


def forget(engine: Engine, before: datetime, awaited: Collection[str]) -> None:
    """`awaited` are the keys and deliveries that unfinished jobs are about."""
    letters = inbox.alias()
    is_lively = (
        (letters.c.received_at >= before)
        | ~letters.c.handled
        | letters.c.key.in_(awaited)
        | letters.c.delivery.in_(awaited)
    )
    is_quiet = (runs.c.updated_at < before) & _none(letters.c.key == runs.c.key, is_lively)
    _forget_runs(engine, is_quiet)

    place = sa.cast(inquiries.c.repository, sa.Text) + "#" + sa.cast(inquiries.c.number, sa.Text)
    # A key's letters stay or go together: admission reads them as one history.
    _delete(
        engine,
        inbox,
        inbox.c.received_at < before,
        _none(letters.c.key == inbox.c.key, is_lively),
        _none(runs.c.key == inbox.c.key),
    )
    _delete(engine, holders, _none(inbox.c.key == holders.c.key))
    _delete(engine, spend, spend.c.reserved_at < before, _none(runs.c.id == spend.c.run))
    _delete(
        engine,
        conversations,
        conversations.c.saved_at < before,
        _none(runs.c.id == conversations.c.run),
    )
    _delete(
        engine,
        inquiries,
        inquiries.c.created_at < before,
        _none(runs.c.key == place),
        _none(runs.c.repository == inquiries.c.repository, runs.c.pull == inquiries.c.number),
    )
    _delete(engine, writes, writes.c.made_at < before)
    _delete(engine, marks, marks.c.time < before)


def _none(*conditions: sa.ColumnElement[bool]) -> sa.ColumnElement[bool]:
    """PostgreSQL's time for NOT IN grows with the square of a large table."""
    return ~sa.exists().where(*conditions)


def _forget_runs(engine: Engine, is_quiet: sa.ColumnElement[bool]) -> None:
    # Only an open pull request's run has both a key and a head.
    may_be_over = runs.c.key.is_(None) | runs.c.head.is_(None)
    page = runs.select().where(is_quiet, may_be_over).order_by(runs.c.id).limit(BATCH)
    last = ""
    while True:
        with engine.connect() as connection:
            rows = connection.execute(page.where(runs.c.id > last)).all()
        if not rows:
            return
        over = [r.id for r in rows if not r.key or _is_over(Run.model_validate_json(r.state))]
        _delete(engine, runs, runs.c.id.in_(over), is_quiet)  # unless it has just been reopened
        last = rows[-1].id


def _is_over(run: Run) -> bool:
    """Its pull request is closed or, if it never had one, its issue was closed or unlabelled."""
    return run.closed or bool(not run.pull and run.position and run.at.called_off)


def _delete(engine: Engine, table: sa.Table, *conditions: sa.ColumnElement[bool]) -> None:
    (name,) = table.primary_key
    while True:
        with engine.connect() as connection:
            batch = connection.scalars(sa.select(name).where(*conditions).limit(BATCH)).all()
        if not batch:
            return
        with engine.begin() as connection:
            connection.execute(table.delete().where(name.in_(batch), *conditions))
