"""What the pages and the metrics read: every repository's runs, their journals and the totals."""

from collections import Counter, defaultdict
from collections.abc import Collection
from datetime import UTC, date, datetime, time, timedelta
from math import ceil
from statistics import median
from typing import Any, get_args

import sqlalchemy as sa

from bot.core.budget import Spend
from bot.core.check import State
from bot.core.journal import Entry, Fate
from bot.core.overview import (
    GROUPS,
    Figures,
    Headline,
    Listing,
    Page,
    Summary,
    Timeline,
    Totals,
    percentile,
)
from bot.core.run import Run
from bot.core.stints import Stint
from bot.core.timeline import Agent, stages_of
from bot.store.database import Connection, Engine, now
from bot.store.schema import entries, listings, measures, runs, spend, stints

PAGE_SIZE = 50
_COUNT = sa.func.count()


class Overview:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def runs(self, page: int = 1, size: int = PAGE_SIZE) -> Page:
        """A page that does not exist gives the nearest that does."""
        with self._engine.connect() as connection:
            counts = _counts(connection, listings.c.rank)
            pages = max(ceil(sum(counts.values()) / size), 1)
            page = min(max(page, 1), pages)
            order = (listings.c.rank, listings.c.changed_at.desc(), listings.c.run)
            query = listings.select().order_by(*order).offset((page - 1) * size).limit(size)
            return Page(
                runs=_listings(connection, query),
                number=page,
                pages=pages,
                counts={group: counts.get(rank, 0) for rank, group in enumerate(GROUPS)},
            )

    def timeline(self, run_id: str) -> Timeline | None:
        if not run_id.isprintable():  # PostgreSQL refuses a NUL
            return None
        with self._engine.connect() as connection:
            rows = connection.execute(
                entries.select().where(entries.c.run == run_id).order_by(entries.c.sequence)
            )
            journal = [(_zoned(row.made_at), Entry.model_validate_json(row.entry)) for row in rows]
            costs = _costs_by_job(connection, run_id)
            worked = connection.execute(stints.select().where(stints.c.run == run_id)).all()
            found = _listings(connection, listings.select().where(listings.c.run == run_id))
            # Read last, so that it has every finding that an entry names.
            state = connection.scalar(sa.select(runs.c.state).where(runs.c.id == run_id))
        if not (found and state):
            return None
        total = Spend.total(costs.values()).cost_usd
        agents = [_agent(row, costs.pop(row.job, Spend())) for row in worked]
        run, listing = Run.model_validate_json(state), found[0].but(cost_usd=total)
        stages = stages_of(run, journal, agents, is_working=listing.group == "working")
        other = Spend.total(costs.values()).cost_usd
        return Timeline(listing=listing, run=run, stages=tuple(stages), other_usd=other)

    def summary(self, days: int = 30) -> Summary:
        """Today in UTC, and the days before it. Spend includes questions and research."""
        period = [now().date() - timedelta(days=ago) for ago in reversed(range(days))]
        start = datetime.combine(period[0], time())
        paid_on, made_on = _day(spend.c.reserved_at), _day(measures.c.made_at)
        paid = sa.select(paid_on, sa.func.sum(spend.c.cost_usd)).where(spend.c.reserved_at >= start)
        is_review, is_recent = measures.c.kind == "review", measures.c.made_at >= start
        timed = sa.select(made_on, measures.c.seconds).where(is_review, is_recent)
        what = (made_on, measures.c.kind, measures.c.label)
        counted = sa.select(*what, _COUNT).where(~is_review, is_recent).group_by(*what)
        seconds: dict[date, list[float]] = defaultdict(list)
        counts: dict[date, Counter[tuple[str, str]]] = defaultdict(Counter)
        with self._engine.connect() as connection:
            usd = dict(connection.execute(paid.group_by(paid_on)).all())
            for day, taken in connection.execute(timed):
                seconds[day].append(taken)
            for day, kind, label, count in connection.execute(counted):
                counts[day][kind, label] = count

        def figures(chosen: Collection[date]) -> Figures:
            times = sorted(taken for day in chosen for taken in seconds[day])
            tally = sum((counts[day] for day in chosen), Counter())
            return Figures(
                cost_usd=sum(usd.get(day, 0) for day in chosen),
                reviews=len(times),
                median_seconds=median(times) if times else None,
                p90_seconds=percentile(times, 0.9),
                **_by_label(tally),
            )

        return Summary(total=figures(period), days={day: figures([day]) for day in period})

    def totals(self) -> Totals:
        what = (measures.c.kind, measures.c.label)
        measured = sa.select(*what, _COUNT, sa.func.sum(measures.c.seconds)).group_by(*what)
        is_waiting = listings.c.rank == GROUPS.index("waiting")
        with self._engine.connect() as connection:
            rows = connection.execute(measured).all()
            tally = Counter({(kind, label): count for kind, label, count, _ in rows})
            states = _counts(connection, listings.c.check_state)
            return Totals(
                runs={state: states.get(state, 0) for state in get_args(State)},
                waiting=_counts(connection, listings.c.wait_cause, is_waiting),
                cost_usd=connection.scalar(sa.select(sa.func.sum(spend.c.cost_usd))) or 0,
                reviews=tally["review", ""],
                review_seconds=sum(seconds for *_, seconds in rows),
                **_by_label(tally),
            )


def _by_label(tally: Counter[tuple[str, str]]) -> dict[str, Any]:
    return {
        "escalations": {
            label: n for (kind, label), n in tally.most_common() if kind == "escalation"
        },
        "findings": {fate: tally["finding", fate] for fate in get_args(Fate)},
    }


def _counts(
    connection: Connection, column: sa.ColumnElement[Any], *conditions: sa.ColumnElement[bool]
) -> dict[Any, int]:
    query = sa.select(column, _COUNT).where(*conditions).group_by(column)
    return dict(connection.execute(query).all())


def _listings(connection: Connection, query: sa.Select[Any]) -> tuple[Listing, ...]:
    rows = connection.execute(query).all()
    paid = sa.select(spend.c.run, sa.func.sum(spend.c.cost_usd)).group_by(spend.c.run)
    paid = paid.where(spend.c.run.in_([row.run for row in rows]))
    costs = dict(connection.execute(paid).all())
    return tuple(
        Listing(
            **dict(Headline.model_validate_json(row.headline)),
            id=row.run,
            repository=row.repository,
            repository_url=row.repository_url,
            cost_usd=costs.get(row.run, 0),
            changed_at=_zoned(row.changed_at),
        )
        for row in rows
    )


def _costs_by_job(connection: Connection, run: str) -> dict[str | None, Spend]:
    sums = (sa.func.sum(spend.c[name]) for name in Spend.model_fields)
    query = sa.select(spend.c.job, *sums).where(spend.c.run == run).group_by(spend.c.job)
    return {
        job: Spend(**dict(zip(Spend.model_fields, values, strict=True)))
        for job, *values in connection.execute(query)
    }


def _agent(row: sa.Row[Any], cost: Spend) -> Agent:
    return Agent(
        **dict(Stint.model_validate_json(row.stint)),
        started_at=_zoned(row.started_at),
        ended_at=row.ended_at and _zoned(row.ended_at),
        spend=cost,
    )


def _day(column: sa.ColumnElement[datetime]) -> sa.ColumnElement[date]:
    return sa.func.date(column, type_=sa.Date)


def _zoned(stored: datetime) -> datetime:
    return stored.replace(tzinfo=UTC)
