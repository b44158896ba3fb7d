"""Prometheus metrics. All are read from the database, so any server speaks for every process."""

import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, get_args

from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.registry import Collector

from bot.agents.bench import Model
from bot.core.counts import count
from bot.core.errors import GatecrewError, OutageError
from bot.core.pacing import RequestKind
from bot.model.messages import BrokenReplyError, Prompt, Reply
from bot.server.pause import is_paused
from bot.server.queues import QUEUES
from bot.server.services import Services
from bot.store.backlog import backlogs
from bot.store.counts import save_counts, totals
from bot.store.overview import Overview

CONTENT_TYPE = CONTENT_TYPE_LATEST

Outcome = Literal["stored", "duplicate", "ignored", "refused", "failed"]
_ACK_BOUNDS = ("0.01", "0.025", "0.05", "0.1", "0.25", "0.5", "1.0", "2.5", "5.0", "10.0", "+Inf")
_JOB_STATES = {"ENQUEUED": "waiting", "PENDING": "running", "DELAYED": "delayed"}
# Each with its help, its label, and every value that the label can have.
_COUNTERS = {
    "deliveries": ("Webhooks, by how they were answered.", "outcome", get_args(Outcome)),
    "model_calls": ("Calls to the model.", "outcome", ("answered", "outage", "broken", "refused")),
    "github_requests": ("Requests to GitHub's API.", "kind", get_args(RequestKind)),
    "github_errors": ("Errors from GitHub's API.", "cause", ("limited", "failed", "refused")),
}


def note_delivery(outcome: Outcome, seconds: float) -> None:
    count("deliveries", outcome)
    count("ack", "sum", seconds)
    for bound in _ACK_BOUNDS:
        count("ack", bound, seconds <= float(bound))


@dataclass(frozen=True)
class CountedModel:
    model: Model

    def input_ceiling(self, prompt: Prompt) -> int:
        return self.model.input_ceiling(prompt)

    def reply(self, prompt: Prompt) -> Reply:
        try:
            reply = self.model.reply(prompt)
        except GatecrewError as error:
            faults = {BrokenReplyError: "broken", OutageError: "outage", GatecrewError: "refused"}
            count("model_calls", next(faults[kind] for kind in faults if isinstance(error, kind)))
            raise
        count("model_calls", "answered")
        return reply


def exposition(services: Services) -> bytes:
    save_counts(services.database)
    registry = CollectorRegistry()
    registry.register(_Fleet(services))
    return generate_latest(registry)


@dataclass(eq=False)
class _Fleet(Collector):
    services: Services

    def collect(self) -> Iterator[Metric]:
        yield from self._counted()
        yield from self._jobs()
        yield from self._runs()
        workers = self.services.worker.fleet_size()
        yield GaugeMetricFamily("gatecrew_workers", "Live processes, servers too.", workers)
        paused = is_paused(self.services.database)
        yield GaugeMetricFamily("gatecrew_paused", "1 while all work is paused.", paused)

    def _counted(self) -> Iterator[Metric]:
        counts = totals(self.services.database)
        for name, (text, label, values) in _COUNTERS.items():
            counter = CounterMetricFamily(f"gatecrew_{name}", text, labels=[label])
            for value in values:
                counter.add_metric([value], counts[name, value])
            yield counter
        yield HistogramMetricFamily(
            "gatecrew_ack_seconds",
            "The time taken to answer a webhook.",
            buckets=[(bound, counts["ack", bound]) for bound in _ACK_BOUNDS],
            sum_value=counts["ack", "sum"],
        )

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

    def _runs(self) -> Iterator[Metric]:
        """Gauges, since they fall when old runs are forgotten."""
        stored = Overview(self.services.database).totals()
        yield _gauge("runs", "Stored runs, by their check.", "state", stored.runs.items())
        yield _gauge("runs_waiting", "Runs that wait.", "cause", stored.waiting.items())
        yield GaugeMetricFamily("gatecrew_spend_usd", "All stored spend.", stored.cost_usd)


def _gauge(name: str, text: str, label: str, values: Iterable[tuple[str, float]]) -> Metric:
    family = GaugeMetricFamily(f"gatecrew_{name}", text, labels=[label])
    for each, value in values:
        family.add_metric([each], value)
    return family
