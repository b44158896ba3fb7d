"""Prometheus metrics. All are read from the database, so any server speaks for every process."""

import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Metric, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from bot.core.counts import count
from bot.server.pause import is_paused
from bot.server.queues import QUEUES
from bot.server.services import Services
from bot.store.backlog import backlogs

CONTENT_TYPE = CONTENT_TYPE_LATEST

Outcome = Literal["stored", "duplicate", "ignored", "refused", "failed"]
_ACK_BOUNDS = ("0.01", "0.025", "0.05", "0.1", "0.25", "0.5", "1.0", "2.5", "5.0", "10.0", "+Inf")
_JOB_STATES = {"ENQUEUED": "waiting", "PENDING": "running", "DELAYED": "delayed"}


def note_delivery(outcome: Outcome, seconds: float) -> None:
    count("deliveries", outcome)
    count("ack", "sum", seconds)
    for bound in _ACK_BOUNDS:
        count("ack", bound, seconds <= float(bound))


def exposition(services: Services) -> bytes:
    registry = CollectorRegistry()
    registry.register(_Fleet(services))
    return generate_latest(registry)


@dataclass(eq=False)
class _Fleet(Collector):
    services: Services

    def collect(self) -> Iterator[Metric]:
        yield from self._jobs()
        paused = is_paused(self.services.database)
        yield GaugeMetricFamily("gatecrew_paused", "1 while all work is paused.", paused)

    def _jobs(self) -> Iterator[Metric]:
        found = {(each.queue, each.status): each for each in backlogs(self.services.database)}
        jobs = GaugeMetricFamily("gatecrew_jobs", "Unfinished jobs.", labels=("queue", "state"))
        ages = {}
        for queue in QUEUES:
            for status, state in _JOB_STATES.items():
                backlog = found.get((queue, status))
                jobs.add_metric((queue, state), backlog.jobs if backlog else 0)
            waiting = found.get((queue, "ENQUEUED"))
            ages[queue] = max(time.time() - waiting.oldest_ms / 1000, 0) if waiting else 0
        yield jobs
        yield _gauge("oldest_job_seconds", "The longest wait for a slot.", "queue", ages.items())


def _gauge(name: str, text: str, label: str, values: Iterable[tuple[str, float]]) -> Metric:
    family = GaugeMetricFamily(f"gatecrew_{name}", text, labels=[label])
    for each, value in values:
        family.add_metric([each], value)
    return family
