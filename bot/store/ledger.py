"""Spend, reserved and settled in the database, so that caps hold across agents."""

from datetime import timedelta

import sqlalchemy as sa

from bot.core.budget import Account, Cap, Spend, Tally, fits
from bot.core.events import Origin
from bot.core.values import Speaker
from bot.store.database import Connection, Engine, now, serialise
from bot.store.schema import spend

# A reservation that is open for longer is taken for a dead process's, and counts as spent.
LONGEST_CALL = timedelta(minutes=10)


class StoredLedger:
    """One repository's, within its installation's daily cap."""

    def __init__(
        self, engine: Engine, origin: Origin, daily_cap: Cap, job: str | None = None
    ) -> None:
        self._engine = engine
        self._installation, self._repository = origin.installation, origin.id
        self._daily_cap, self._job = daily_cap, job

    def tallies(self, account: Account) -> list[Tally]:
        with self._engine.connect() as connection:
            return self._tallies(connection, account)

    def reserve(self, account: Account, role: Speaker, usd: float) -> int | None:
        with self._engine.begin() as connection:
            serialise(connection, f"spend of {self._installation}")
            if not fits(usd, self._tallies(connection, account)):
                return None
            row = spend.insert().values(
                **dict(Spend(cost_usd=usd)),
                installation=self._installation,
                repository=self._repository,
                run=account.run,
                account=account.name,
                role=role,
                job=self._job,
                phase=account.phase,
                settled=False,
                reserved_at=now(),
            )
            entry: int = connection.execute(row.returning(spend.c.id)).scalar_one()
        return entry

    def _tallies(self, connection: Connection, account: Account) -> list[Tally]:
        is_open = ~spend.c.settled & (spend.c.reserved_at > now() - LONGEST_CALL)
        usd = sa.func.sum(spend.c.cost_usd)
        sums = sa.select(usd.filter(~is_open), usd.filter(is_open))

        def tally(cap: Cap, rows: sa.ColumnElement[bool], *, is_daily: bool = False) -> Tally:
            spent, reserved = connection.execute(sums.where(rows)).one()
            return Tally(cap, spent or 0, reserved or 0, is_daily)

        midnight = now().replace(hour=0, minute=0, second=0, microsecond=0)
        today = (spend.c.installation == self._installation) & (spend.c.reserved_at >= midnight)
        tallies = [
            tally(account.cap, (spend.c.run == account.run) & (spend.c.account == account.name)),
            tally(self._daily_cap, today, is_daily=True),
        ]
        if account.daily_cap:
            here = spend.c.repository == self._repository
            tallies.append(tally(account.daily_cap, today & here, is_daily=True))
        return tallies

    def settle(self, entry: int, cost: Spend) -> None:
        with self._engine.begin() as connection:
            connection.execute(
                spend.update().where(spend.c.id == entry).values(**dict(cost), settled=True)
            )

    def spent(self, run: str) -> Spend:
        query = sa.select(*(spend.c[name] for name in Spend.model_fields)).where(spend.c.run == run)
        with self._engine.connect() as connection:
            return Spend.total(Spend(**row) for row in connection.execute(query).mappings())

    def by_phase(self, run: str) -> dict[str, float]:
        query = (
            sa.select(spend.c.phase, sa.func.sum(spend.c.cost_usd))
            .where(spend.c.run == run)
            .group_by(spend.c.phase)
            .order_by(sa.func.min(spend.c.id))
        )
        with self._engine.connect() as connection:
            return {row[0]: row[1] for row in connection.execute(query)}
