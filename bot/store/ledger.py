"""Spend, reserved and settled in the database, so that caps hold across agents."""

from typing import Any

import sqlalchemy as sa

from bot.core.budget import Account, Cap, Room, Spend
from bot.core.events import Origin
from bot.core.values import Speaker
from bot.store.database import Engine, now
from bot.store.schema import spend


class StoredLedger:
    """One installation's."""

    def __init__(self, engine: Engine, origin: Origin, daily_cap: Cap) -> None:
        self._engine = engine
        self._installation, self._repository = origin.installation, origin.id
        self._daily_cap = daily_cap

    def room(self, account: Account) -> Room:
        with self._engine.connect() as connection:
            rooms = [
                Room(cap=cap, usd=max(cap.usd - (connection.scalar(booked) or 0), 0))
                for cap, booked in self._caps(account)
            ]
        return min(rooms, key=lambda room: room.usd)

    def reserve(self, account: Account, role: Speaker, usd: float) -> int:
        row = spend.insert().values(
            **dict(Spend(cost_usd=usd)),
            installation=self._installation,
            repository=self._repository,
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
            for cap, booked in self._caps(account):
                cap.check(connection.scalar(booked.where(spend.c.id != entry)) or 0, usd)
        return entry

    def _caps(self, account: Account) -> list[tuple[Cap, sa.Select[Any]]]:
        """Each with the query for what is spent or reserved under it."""
        midnight = now().replace(hour=0, minute=0, second=0, microsecond=0)
        today = (spend.c.installation == self._installation) & (spend.c.reserved_at >= midnight)
        this_account = (spend.c.run == account.run) & (spend.c.account == account.name)
        booked = sa.select(sa.func.sum(spend.c.cost_usd))
        return [(account.cap, booked.where(this_account)), (self._daily_cap, booked.where(today))]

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
