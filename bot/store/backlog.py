"""The jobs that are not finished, summed up in the database: DBOS's own list would load each."""

from typing import NamedTuple

import sqlalchemy as sa

from bot.store.database import Engine, is_shared


class Backlog(NamedTuple):
    queue: str | None  # an agent's job is in none
    status: str
    jobs: int
    oldest_ms: int  # when it fell due, since the epoch


def backlogs(engine: Engine) -> list[Backlog]:
    names = ("queue_name", "status", "created_at", "delay_until_epoch_ms")
    schema = "dbos" if is_shared(engine) else None
    queue, status, created, due = sa.table(
        "workflow_status", *map(sa.column, names), schema=schema
    ).c
    # One at a time and spelt out, since each status has a partial index of its own.
    conditions = ("status IN ('ENQUEUED', 'PENDING')", "status = 'DELAYED'")
    oldest = sa.func.min(sa.func.coalesce(due, created))
    query = sa.select(queue, status, sa.func.count(), oldest).group_by(queue, status)
    with engine.connect() as connection:
        return [
            Backlog(*row)
            for condition in conditions
            for row in connection.execute(query.where(sa.text(condition)))
        ]
