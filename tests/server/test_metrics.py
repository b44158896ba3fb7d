"""What Prometheus is told."""

import pytest
import requests
from prometheus_client.parser import text_string_to_metric_families

from bot.core.counts import count, take_counts
from bot.server.pause import set_paused
from bot.server.queues import REVIEWS, SLOTS
from bot.simulator.model.replies import http_error
from bot.store.counts import save_counts, totals
from bot.store.database import open_database, unmigrated
from tests.support.cast import priced, verdict
from tests.support.operating import database_of, opened
from tests.support.world import wait_until

PASSWORD = "open sesame, please"


@pytest.fixture(autouse=True)
def nothing_from_other_tests():
    take_counts()


def scrape(world):
    address = world.hub.webhook_url.replace("/webhook", "/metrics")
    answer = requests.get(address, headers={"Authorization": f"Bearer {PASSWORD}"}, timeout=30)
    answer.raise_for_status()
    return {
        " ".join((sample.name.removeprefix("gatecrew_"), *sample.labels.values())): sample.value
        for family in text_string_to_metric_families(answer.text)
        for sample in family.samples
    }


def test_a_review_is_counted_from_its_delivery_to_its_result(world, cast, launch):
    launch("serve", GATECREW_PASSWORD=PASSWORD, GATECREW_MODEL_PATIENCE_SECONDS="30")
    cast.critic.then(http_error(529, "overloaded_error"), verdict("approved"))
    cast.reviewer.approves()
    world.deliver("ping", b"{}", **{"X-Hub-Signature-256": "sha256=0"})
    pull = opened(world)
    wait_until(lambda: pull.check and pull.check.conclusion)
    world.hub.flush()

    seen = scrape(world)

    assert seen["deliveries_total refused"] == 1
    assert seen["deliveries_total stored"] >= 1
    answered = sum(value for name, value in seen.items() if name.startswith("deliveries_total"))
    assert seen["ack_seconds_count"] == seen["ack_seconds_bucket +Inf"] == answered
    assert (seen["model_calls_total answered"], seen["model_calls_total outage"]) == (2, 1)
    assert seen["github_requests_total create"] >= 2  # the check and the review
    assert (seen["runs success"], seen["paused"]) == (1, 0)
    assert seen["workers"] in (1, 2)  # on PostgreSQL, the world's own server may still hold a lease
    assert seen["spend_usd"] > 0


def test_the_backlog_shows_while_work_is_paused(world, launch):
    launch("serve", GATECREW_PASSWORD=PASSWORD)
    with database_of(world) as database:
        set_paused(database, True)
    share = SLOTS[REVIEWS][1]
    for number in range(share + 2):
        world.maintainer.pushes(f"topic-{number}", priced(number + 2))
        world.maintainer.opens_pull(f"topic-{number}")
    world.hub.flush()
    wait_until(lambda: scrape(world)["jobs reviews running"] == share)

    seen = scrape(world)

    assert (seen["paused"], seen["jobs reviews waiting"]) == (1, 2)
    assert 0 < seen["oldest_job_seconds reviews"] < 600
    assert seen["oldest_job_seconds features"] == 0


def test_each_process_adds_to_the_same_totals(postgres):
    address = postgres.new_database()
    for amount in (2, 3):
        count("model_calls", "answered", amount)
        save_counts(open_database(address))

    assert totals(open_database(address))["model_calls", "answered"] == 5


def test_counts_outlast_a_fault_of_the_database(tmp_path):
    count("deliveries", "failed")
    save_counts(unmigrated(f"sqlite:///{tmp_path / 'gone' / 'gatecrew.db'}"))

    save_counts(database := open_database(f"sqlite:///{tmp_path / 'gatecrew.db'}"))

    assert totals(database) == {("deliveries", "failed"): 1}
