"""Steps and spend for a command that lives and dies with its process."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from multiprocessing.pool import ThreadPool
from typing import TypeVar

from bot.core.budget import Account, Room, Spend
from bot.core.delegation import Delegation, Report
from bot.core.durable import Durable
from bot.core.values import MAX_AGENTS_AT_ONCE, Speaker

T = TypeVar("T")


class PlainCalls(Durable):
    def __init__(self, run_agent: Callable[[Delegation], Report]) -> None:
        self._run_agent = run_agent

    def step(self, name: str, shape: object, action: Callable[[], T]) -> T:
        return action()

    def sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    def parallel(self, delegations: Sequence[Delegation]) -> list[Report]:
        # Unlike an executor's, this pool's threads die with the process, so Ctrl-C ends the spend.
        with ThreadPool(MAX_AGENTS_AT_ONCE) as pool:
            return pool.map(self._run_agent, delegations, chunksize=1)


@dataclass
class _Entry:
    account: Account
    cost: Spend
    settled: bool = False


class MemoryLedger:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._entries: list[_Entry] = []

    def room(self, account: Account) -> Room:
        return Room(cap=account.cap, usd=max(account.cap.usd - self._booked(account), 0))

    def _booked(self, account: Account) -> float:
        return sum(
            item.cost.cost_usd for item in self._entries if item.account.name == account.name
        )

    def reserve(self, account: Account, role: Speaker, usd: float) -> int:
        with self._lock:
            account.cap.check(self._booked(account), usd)
            self._entries.append(_Entry(account, Spend(cost_usd=usd)))
            return len(self._entries) - 1

    def settle(self, entry: int, cost: Spend) -> None:
        with self._lock:
            self._entries[entry] = _Entry(self._entries[entry].account, cost, settled=True)

    def spent(self, run: str) -> Spend:
        return Spend.total(entry.cost for entry in self._entries)

    def by_phase(self, run: str) -> dict[str, float]:
        phases: defaultdict[str, float] = defaultdict(float)
        for entry in self._entries:
            phases[entry.account.phase] += entry.cost.cost_usd
        return phases

    @property
    def settled_usd(self) -> float:
        return sum(entry.cost.cost_usd for entry in self._entries if entry.settled)
