"""The durable jobs. Each takes one turn of one key's run, and enqueues the next."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import partial

from dbos import DBOS, DBOSClient, DBOSPortableJSONSerializer, EnqueueOptions

from bot.agents.loop import run_agent
from bot.core.delegation import Delegation
from bot.core.errors import GatecrewError
from bot.core.events import EVENT, Commanded, Event, FeatureLabelled, FixLabelled, Origin, Proposal
from bot.core.moves import next_move
from bot.core.signals import SIGNAL, RefHappening, Signal
from bot.core.values import Json
from bot.flows.crew import Crew
from bot.flows.turn import take_turn
from bot.server import intake
from bot.server.durability import Checkpoints, step
from bot.server.relay import Relay
from bot.server.services import Services
from bot.store.database import Connection
from bot.store.inbox import Inbox

log = logging.getLogger(__name__)

TURNS, ERRANDS = "turns", "errands"
MAX_TURNS_AT_ONCE = 16
# Seconds before each new try after an outage. Past the last, people are told. If GitHub cannot
# take even that message, the last repeats for about three days.
BACKOFF = (0.2, 1, 5, 15, 60, 120, 300, 600)
MAX_FAILURES = 440
# DBOS would derive these from the source and the host, and so strand the jobs of another release.
_PINNED = "gatecrew"


class Jobs:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._inbox = Inbox(services.database)
        self._client = DBOSClient(
            system_database_engine=services.database,
            serializer=DBOSPortableJSONSerializer(),
            application_name=_PINNED,
        )

        @DBOS.workflow(name="turn")
        def turn(key: str, failures: int) -> None:
            try:
                self._turn(key, failures)
            except Exception as error:
                _log(key, error)
                if failures < MAX_FAILURES:
                    _enqueue_turn(key, failures + 1, _backoff(failures))

        @DBOS.workflow(name="relay")
        def relay(delivery: str, signal: Json, failures: int) -> None:
            self._relay(delivery, SIGNAL.validate_python(signal), failures)

        @DBOS.workflow(name="deadline")
        def deadline(key: str) -> None:
            _enqueue_turn(key)

        @DBOS.workflow(name="agent")
        def agent(key: str, delegation: Json) -> Json:
            with self._crew(key) as crew:
                report = run_agent(crew.bench, Delegation.model_validate(delegation))
            return report.model_dump(mode="json")

        @DBOS.workflow(name="react")
        def react(event: Json) -> None:
            try:
                intake.acknowledge(services, EVENT.validate_python(event))
            except GatecrewError as error:
                log.warning("No reaction was left: %s", error)

        self._agent = agent

    def receive(self, delivery: str, event: Event | Signal) -> bool:
        """Returns once the event and its job are on disk; False if they were already."""

        def enqueue(connection: Connection, key: str) -> None:
            add = partial(self._client.enqueue_in_transaction, connection)
            if isinstance(event, RefHappening):
                add(_errand("relay"), delivery, event.model_dump(mode="json"), 0)
            else:
                add(_turn_options(key), key, 0)
            if isinstance(event, FeatureLabelled | FixLabelled | Commanded):
                add(_errand("react"), event.model_dump(mode="json"))

        is_new = self._inbox.receive(delivery, event, enqueue)
        DBOS.wake_queue(ERRANDS)
        DBOS.wake_queue(TURNS)
        return is_new

    def is_idle(self) -> bool:
        """Whether nothing is running or queued, other than deadlines."""
        unfinished = ["ENQUEUED", "PENDING", "DELAYED"]
        jobs = DBOS.list_workflows(status=unfinished, load_input=False, load_output=False)
        return all(job.name == "deadline" for job in jobs)

    def _turn(self, key: str, failures: int) -> None:
        job = str(DBOS.workflow_id)
        # After a restart DBOS queues the interrupted job again, but not always at the front.
        if not step("claim", bool, lambda: self._inbox.claim(key, job, _is_unfinished)):
            _enqueue_turn(key, failures)
            return
        if delay := step("quiet", float, lambda: intake.delay(self._services, key)):
            _enqueue_turn(key, failures, delay)
            return
        taken = step("take in", intake.Intake | None, lambda: intake.take_in(self._services, key))
        if not taken:
            return
        before = taken.run
        with self._crew(key, taken.pinned) as crew:
            run = take_turn(crew, before, patient=failures < len(BACKOFF))
        if next_move(run):
            _enqueue_turn(key)
        elif run.wait and run.wait != before.wait and not run.wait.lapsed:
            delay = max((run.wait.deadline - datetime.now(UTC)).total_seconds(), 1)
            DBOS.enqueue_workflow_with_options(_errand("deadline", delay), key)

    def _relay(self, delivery: str, signal: Signal, failures: int) -> None:
        def pass_on(event: Event | Signal) -> None:
            about = event.head if isinstance(event, RefHappening) else event.number
            self.receive(f"{delivery}#{about}", event)

        relay = Relay(self._services, pass_on, patient=failures < len(BACKOFF))
        try:
            if step("answer", bool, lambda: relay.answer(signal)):
                return
        except Exception as error:
            _log(f"{signal.origin.name}@{signal.head[:7]}", error)
        if failures < MAX_FAILURES:
            again = (delivery, signal.model_dump(mode="json"), failures + 1)
            DBOS.enqueue_workflow_with_options(_errand("relay", _backoff(failures)), *again)

    @contextmanager
    def _crew(self, key: str, pinned: Mapping[int, Proposal] | None = None) -> Iterator[Crew]:
        origin = step("origin", Origin, lambda: self._inbox.origin(key))
        durable = Checkpoints(
            lambda delegation: DBOS.start_workflow(
                self._agent, key, delegation.model_dump(mode="json")
            )
        )
        with self._services.crew(key, origin, durable, pinned) as crew:
            yield crew


def _is_unfinished(job: str) -> bool:
    status = DBOS.get_workflow_status(job)
    return status is not None and status.status in ("ENQUEUED", "PENDING")


def _log(subject: str, error: Exception) -> None:
    log.warning("%s: %s", subject, error, exc_info=not isinstance(error, GatecrewError))


def _backoff(failures: int) -> float:
    return BACKOFF[min(failures, len(BACKOFF) - 1)]


def _errand(name: str, delay: float = 0) -> EnqueueOptions:
    options: EnqueueOptions = {"workflow_name": name, "queue_name": ERRANDS}
    if delay > 0:
        options["delay_seconds"] = delay
    return options


def _turn_options(key: str) -> EnqueueOptions:
    return {"workflow_name": "turn", "queue_name": TURNS, "queue_partition_key": key}


def _enqueue_turn(key: str, failures: int = 0, delay: float = 0) -> None:
    options = _turn_options(key)
    if delay > 0:
        options["delay_seconds"] = delay
    DBOS.enqueue_workflow_with_options(options, key, failures)


@contextmanager
def running_jobs(services: Services) -> Iterator[Jobs]:
    """Start the workers, which first take up whatever the last process left unfinished."""
    DBOS(
        config={
            "name": _PINNED,
            "application_version": _PINNED,
            "executor_id": _PINNED,
            "system_database_url": str(services.database.url),
            "system_database_engine": services.database,
            "serializer": DBOSPortableJSONSerializer(),
            "log_level": "WARNING",
        }
    )
    try:
        jobs = Jobs(services)
        DBOS.launch()
        DBOS.register_queue(
            TURNS,
            partition_concurrency=1,
            worker_concurrency=MAX_TURNS_AT_ONCE,
            polling_interval_sec=0.1,
        )
        DBOS.register_queue(ERRANDS, worker_concurrency=4)
        yield jobs
    finally:
        DBOS.destroy(destroy_registry=True)
