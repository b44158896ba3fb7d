from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from bot.cli.in_process import MemoryLedger
from bot.core.budget import Account, Cap, Spend
from bot.core.errors import GatecrewError
from bot.store.database import open_database
from bot.store.inbox import Inbox
from bot.store.ledger import StoredLedger
from bot.store.schema import metadata

ACCOUNT = Account(run="run", name="review", cap=Cap(usd=5, setting="THE_CAP"), phase="spec")


@pytest.fixture
def database(tmp_path):
    return open_database(f"sqlite:///{tmp_path}/gatecrew.db")


def test_the_migrations_build_todays_schema(database):
    with database.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


@pytest.mark.parametrize("stored", [True, False])
def test_a_cap_holds_across_agents_that_reserve_at_once(database, stored):
    ledger = StoredLedger(database, 1, Cap(usd=200, setting="DAILY")) if stored else MemoryLedger()

    with ThreadPoolExecutor(16) as agents:
        attempts = [agents.submit(ledger.reserve, ACCOUNT, "critic", 1) for _ in range(32)]

    granted = [attempt.result() for attempt in attempts if not attempt.exception()]
    assert (len(granted), ledger.spent("run").cost_usd) == (5, 5)
    ledger.settle(granted[0], Spend(cost_usd=0.25))
    ledger.reserve(ACCOUNT, "critic", 0.75)
    with pytest.raises(GatecrewError, match="raise THE_CAP"):
        ledger.reserve(ACCOUNT, "critic", 0.01)


def test_no_job_overtakes_an_interrupted_one(database):
    inbox, unfinished = Inbox(database), {"interrupted"}

    assert inbox.claim("key", "interrupted", unfinished.__contains__)
    assert not inbox.claim("key", "later", unfinished.__contains__)
    assert inbox.claim("key", "interrupted", unfinished.__contains__)
    assert inbox.claim("key", "later", lambda job: False)
