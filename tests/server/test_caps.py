"""The ledger, on each database."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

from bot.cli.in_process import MemoryLedger
from bot.core.budget import Account, Cap, Spend
from bot.core.errors import CapError
from bot.core.events import Origin
from bot.store.database import now
from bot.store.ledger import LONGEST_CALL, StoredLedger
from bot.store.schema import spend
from tests.server import test_store

database = test_store.database
ACCOUNT = Account(run="run", name="review", cap=Cap(usd=5, setting="THE_CAP"), phase="spec")


def ledger_of(database, repository=1, installation=1, daily=200):
    origin = Origin(
        installation=installation, id=repository, name="a/b", clone_url="", default_branch="main"
    )
    return StoredLedger(database, origin, Cap(usd=daily, setting="DAILY"))


def pay(ledger, account, usd):
    ledger.settle(ledger.reserve(account, "critic", usd), Spend(cost_usd=usd))


def age(database, by):
    with database.begin() as connection:
        connection.execute(spend.update().values(reserved_at=now() - by))


@pytest.mark.parametrize("stored", [True, False])
def test_a_cap_holds_across_agents_that_reserve_at_once(database, stored):
    ledger = ledger_of(database) if stored else MemoryLedger()

    with ThreadPoolExecutor(16) as agents:
        entries = list(agents.map(lambda _: ledger.reserve(ACCOUNT, "critic", 1), range(32)))

    granted = [entry for entry in entries if entry is not None]
    assert (len(granted), ledger.spent("run").cost_usd) == (5, 5)
    for entry in granted:
        ledger.settle(entry, Spend(cost_usd=0.75))
    pay(ledger, ACCOUNT, 1.25)
    with pytest.raises(CapError, match="raise THE_CAP"):
        ledger.reserve(ACCOUNT, "critic", 0.01)


def test_the_daily_cap_holds_across_repositories_that_reserve_at_once(database):
    def reserve(number):
        ledger = ledger_of(database, repository=number, daily=7)
        return ledger.reserve(ACCOUNT.but(run=str(number)), "critic", 1)

    with ThreadPoolExecutor(16) as agents:
        assert len(list(filter(None, agents.map(reserve, range(32))))) == 7
    assert ledger_of(database, installation=2, daily=7).reserve(ACCOUNT, "critic", 1)


def test_a_repository_s_daily_cap_counts_its_own_spend_of_today(database):
    ledger, account = ledger_of(database), ACCOUNT.but(daily_cap=Cap(usd=3, setting="OWN"))
    pay(ledger_of(database, repository=2), ACCOUNT.but(run="neighbour"), 5)
    pay(ledger, account.but(run="earlier"), 3)

    with pytest.raises(CapError, match="raise OWN, or wait until midnight"):
        ledger.reserve(account, "critic", 1)
    age(database, timedelta(days=1))
    assert ledger.reserve(account, "critic", 1)


def test_a_dead_process_s_reservation_stays_booked_and_is_waited_for_no_longer(database):
    ledger = ledger_of(database)
    ledger.reserve(ACCOUNT, "critic", 4)

    assert ledger.reserve(ACCOUNT, "critic", 2) is None
    age(database, LONGEST_CALL + timedelta(seconds=1))
    with pytest.raises(CapError, match=r"\$4.00 is spent"):
        ledger.reserve(ACCOUNT, "critic", 2)
