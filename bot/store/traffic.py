"""What each installation has lately asked of GitHub, and been told by it."""

from datetime import timedelta
from typing import get_args

import sqlalchemy as sa

from bot.core import pacing
from bot.core.pacing import RequestKind, Sent
from bot.store.database import Engine, now, serialise, upsert
from bot.store.marks import Marks
from bot.store.schema import marks, writes


class StoredTraffic:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def admit(self, installation: int, kind: RequestKind) -> float:
        is_its = writes.c.installation == installation
        with self._engine.begin() as connection:
            serialise(connection, _name(installation))
            time = now()
            for each in get_args(RequestKind):
                oldest = time - timedelta(seconds=pacing.memory_of(each, pacing.LIMITS))
                connection.execute(
                    writes.delete().where(is_its, writes.c.kind == each, writes.c.made_at < oldest)
                )
            rows = connection.execute(sa.select(writes.c.kind, writes.c.made_at).where(is_its))
            sent = [Sent(row.kind, (time - row.made_at).total_seconds()) for row in rows]
            if not (wait := pacing.seconds_until_room(kind, sent, pacing.LIMITS)):
                row = {"installation": installation, "kind": kind, "made_at": time}
                connection.execute(writes.insert().values(row))
        return wait

    def hold_off(self, installation: int, seconds: float) -> None:
        name, until = _name(installation), now() + timedelta(seconds=seconds)
        with self._engine.begin() as connection:
            serialise(connection, name)
            earlier = connection.scalar(sa.select(marks.c.time).where(marks.c.name == name))
            upsert(connection, marks, name=name, time=max(until, earlier or until))

    def held_for(self, installation: int) -> float:
        until = Marks(self._engine).get(_name(installation))
        return max((until - now()).total_seconds(), 0) if until else 0


def _name(installation: int) -> str:
    return f"rate limit of {installation}"
