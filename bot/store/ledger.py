"""Spend, reserved and settled in the database, so that caps hold across agents."""

import sqlalchemy as sa

from bot.core.budget import Account, Cap, Spend
from bot.core.values import RoleName
from bot.store.database import Engine, now
from bot.store.schema import spend


class StoredLedger:
    """One installation's."""

    def __init__(self, engine: Engine, installation: int, daily_cap: Cap) -> None:
        self._engine = engine
        self._installation = installation
        self._daily_cap = daily_cap

    def reserve(self, account: Account, role: RoleName, usd: float) -> int:
        midnight = now().replace(hour=0, minute=0, second=0, microsecond=0)
        today = (spend.c.installation == self._installation) & (spend.c.reserved_at >= midnight)
        this_account = (spend.c.run == account.run) & (spend.c.account == account.name)
        row = spend.insert().values(
            **dict(Spend(cost_usd=usd)),
            installation=self._installation,
            run=account.run,
            account=account.name,
            role=role,
            phase=account.phase,
            settled=False,
            reserved_at=now(),
        )
        with self._engine.begin() as connection:
            # Writing first takes the lock, so no other reservation can slip in before the sums.
            entry: int = connection.execute(row.returning(spend.c.id)).scalar_one()
            for cap, calls in ((account.cap, this_account), (self._daily_cap, today)):
                others = sa.select(sa.func.sum(spend.c.cost_usd)).where(calls, spend.c.id != entry)
                cap.check(connection.scalar(others) or 0, usd)
        return entry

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
