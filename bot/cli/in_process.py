"""Steps and spend for a command that lives and dies with its process."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from multiprocessing.pool import ThreadPool
from typing import TypeVar

from bot.core.budget import Account, Cap, Spend, Tally, fits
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


def _tally(cap: Cap, entries: list[_Entry]) -> Tally:
    spent = sum(entry.cost.cost_usd for entry in entries if entry.settled)
    return Tally(cap, spent, sum(entry.cost.cost_usd for entry in entries if not entry.settled))


class MemoryLedger:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._entries: list[_Entry] = []

    def tallies(self, account: Account) -> list[Tally]:
        """No other command's spend is known, so a repository's daily cap holds for this one's."""
        own = [entry for entry in self._entries if entry.account.name == account.name]
        daily = [_tally(account.daily_cap, self._entries)] if account.daily_cap else []
        return [_tally(account.cap, own), *daily]

    def reserve(self, account: Account, role: Speaker, usd: float) -> int | None:
        with self._lock:
            if not fits(usd, self.tallies(account)):
                return None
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
