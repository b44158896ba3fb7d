"""Writing down what happens to runs. `overview` reads it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from bot.core.journal import Entry, entries_between
from bot.core.overview import (
    GROUPS,
    Measure,
    headline_of,
    measures_between,
    prompts_review,
    review_due_since,
)
from bot.core.run import Run
from bot.core.stints import Stint
from bot.store.database import Connection, Engine, now, upsert
from bot.store.inbox import Letter
from bot.store.schema import entries, inbox, listings, measures, stints

# Of each run, the latest are kept.
MAX_ENTRIES = 1000
MAX_STINTS = 300


def record(connection: Connection, before: Run, after: Run, handled: Sequence[Letter]) -> None:
    """In the transaction that saves the run, so a save that is repeated finds nothing new."""
    at, headline = now(), headline_of(after)
    old = connection.execute(listings.select().where(listings.c.run == after.id)).first()
    due = old.review_due_since if old else None
    news = entries_between(before, after, [letter.event for letter in handled])
    _add(connection, after.id, news, at)
    for measure in measures_between(before, after, (at - due).total_seconds() if due else None):
        _count(connection, after.id, measure, at)

    if handled:
        origin = handled[-1].event.origin
        name, address = origin.name, origin.web_url
        due = _latest_prompt(connection, handled, is_due=bool(due)) or due
    else:
        name, address = (old.repository, old.repository_url) if old else ("", "")
        due = review_due_since(before, after, due, at, is_working=headline.group == "working")
    text = headline.model_dump_json()
    upsert(
        connection,
        listings,
        run=after.id,
        repository=name,
        repository_url=address,
        rank=GROUPS.index(headline.group),
        check_state=headline.check_state,
        wait_cause=headline.wait_cause,
        headline=text,
        review_due_since=due,
        changed_at=old.changed_at if old and old.headline == text and not news else at,
    )


def _latest_prompt(
    connection: Connection, handled: Sequence[Letter], *, is_due: bool
) -> datetime | None:
    prompts = [letter.sequence for letter in handled if prompts_review(letter.event, is_due=is_due)]
    latest = sa.select(sa.func.max(inbox.c.received_at)).where(inbox.c.sequence.in_(prompts))
    received_at: datetime | None = connection.scalar(latest)
    return received_at


def _add(connection: Connection, run: str, news: Sequence[Entry], at: datetime) -> None:
    if news:
        rows = [{"run": run, "entry": entry.model_dump_json(), "made_at": at} for entry in news]
        connection.execute(entries.insert(), rows)
        _trim(connection, entries.c.sequence, run, MAX_ENTRIES)


def _count(connection: Connection, run: str, measure: Measure, at: datetime) -> None:
    known = measures.update().where(measures.c.run == run, measures.c.name == measure.name)
    if not connection.execute(known.values(label=measure.label)).rowcount:
        connection.execute(measures.insert().values(run=run, made_at=at, **measure._asdict()))


def _trim(connection: Connection, order: sa.ColumnClause[Any], run: str, most: int) -> None:
    table = order.table
    assert isinstance(table, sa.Table)
    ours = table.c.run == run
    first_too_old = sa.select(order).where(ours).order_by(order.desc()).offset(most).limit(1)
    connection.execute(
        table.delete().where(ours, order <= first_too_old.correlate(None).scalar_subquery())
    )


@dataclass(frozen=True)
class StoredJournal:
    """One agent's. Its job's name is the same after a replay, and is on its rows in the ledger."""

    engine: Engine
    job: str

    def __call__(self, run: str, stint: Stint) -> None:
        row = {"stint": stint.model_dump_json(), "ended_at": now() if stint.outcome else None}
        known = stints.update().where(stints.c.job == self.job).values(row)
        with self.engine.begin() as connection:
            if not connection.execute(known).rowcount:
                start = row["ended_at"] or now()
                upsert(connection, stints, job=self.job, run=run, started_at=start, **row)
                _trim(connection, stints.c.started_at, run, MAX_STINTS)
