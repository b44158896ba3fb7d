"""The durable jobs. Chief of them is the turn, which moves one key's run and enqueues the next."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import partial

from dbos import DBOS, DBOSClient, DBOSPortableJSONSerializer

from bot.agents.bench import Bench
from bot.agents.loop import run_agent
from bot.core import routing
from bot.core.delegation import Delegation
from bot.core.errors import GatecrewError, OutageError
from bot.core.events import EVENT, Event, Origin
from bot.core.moves import next_move
from bot.core.run import Run
from bot.core.signals import SIGNAL, RefHappening, Signal
from bot.core.values import Json
from bot.flows.turn import take_turn
from bot.server import inquiries, intake, queues, reception, sorting
from bot.server.benches import bench_for
from bot.server.durability import Checkpoints, step
from bot.server.relay import Relay
from bot.server.services import Services
from bot.store.database import Connection
from bot.store.inbox import Inbox, key_of

log = logging.getLogger(__name__)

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
                queues.try_again("turn", key, failures=failures, key=key, cause=error)

        @DBOS.workflow(name="relay")
        def relay(delivery: str, signal: Json, failures: int) -> None:
            try:
                if not self._relay(delivery, SIGNAL.validate_python(signal), failures):
                    queues.try_again("relay", delivery, signal, failures=failures)
            except Exception as error:
                _log(f"Delivery {delivery}", error)
                queues.try_again("relay", delivery, signal, failures=failures, cause=error)

        @DBOS.workflow(name="attend")
        def attend(delivery: str, event: Json, failures: int) -> None:
            with _retrying_outages("attend", delivery, event, failures):
                self._attend(delivery, EVENT.validate_python(event))

        @DBOS.workflow(name="inquiry")
        def inquiry(delivery: str, event: Json, failures: int) -> None:
            asked = EVENT.validate_python(event)
            with _retrying_outages("inquiry", delivery, event, failures, _inquiry_key(asked)):
                bench = self._bench(_inquiry_key(asked), asked.origin, delivery)
                inquiries.answer(services, asked, bench)

        @DBOS.workflow(name="deadline")
        def deadline(key: str) -> None:
            _enqueue_turn(key)

        @DBOS.workflow(name="agent")
        def agent(key: str, origin: Json, inquiry: str | None, delegation: Json) -> Json:
            bench = self._bench(key, Origin.model_validate(origin), inquiry)
            return run_agent(bench, Delegation.model_validate(delegation)).model_dump(mode="json")

        self._agent = agent

    def sort(self, event: Event | Signal) -> Event | Signal | None:
        return sorting.worth_keeping(self._services, event)

    def receive(self, delivery: str, event: Event | Signal) -> bool:
        """Returns once the event and its jobs are on disk; False if they were already."""
        jobs = _jobs_for(event)

        def enqueue(connection: Connection, key: str) -> None:
            add = partial(self._client.enqueue_in_transaction, connection)
            for job in jobs:
                if job == "turn":
                    add(queues.options(job, key), key, 0)
                else:
                    add(queues.options(job), delivery, event.model_dump(mode="json"), 0)

        is_new = self._inbox.receive(delivery, event, enqueue)
        for job in jobs:
            queues.wake(job)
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
        origin = step("origin", Origin, lambda: self._inbox.origin(key))
        with self._services.crew(key, origin, self._bench(key, origin), taken.pinned) as crew:
            run = take_turn(crew, taken.run, patient=queues.is_patient(failures))
        if next_move(run):
            _enqueue_turn(key)
        # A turn that failed may have saved its wait, and set no alarm.
        already_set = set() if failures else _alarms(taken.run)
        for alarm in sorted(_alarms(run) - already_set):
            delay = max((alarm - datetime.now(UTC)).total_seconds(), 1)
            queues.enqueue("deadline", key, delay=delay)

    def _relay(self, delivery: str, signal: Signal, failures: int) -> bool:
        def pass_on(event: Event | Signal) -> None:
            about = event.head if isinstance(event, RefHappening) else event.number
            self.receive(f"{delivery}#{about}", event)

        relay = Relay(self._services, pass_on, patient=queues.is_patient(failures))
        return step("answer", bool, lambda: relay.answer(signal))

    def _attend(self, delivery: str, event: Event) -> None:
        attend = partial(reception.attend, self._services, delivery, event)
        if asked := step("attend", Event | None, attend):
            arguments = (delivery, asked.model_dump(mode="json"), 0)
            queues.enqueue("inquiry", *arguments, key=_inquiry_key(asked))
            queues.wake("inquiry")

    def _bench(self, key: str, origin: Origin, inquiry: str | None = None) -> Bench:
        scope = (key, origin.model_dump(mode="json"), inquiry)
        durable = Checkpoints(
            lambda each: DBOS.start_workflow(self._agent, *scope, each.model_dump(mode="json"))
        )
        return bench_for(self._services, durable, key, origin, inquiry)


def _jobs_for(event: Event | Signal) -> list[str]:
    if isinstance(event, RefHappening):
        return ["relay"]
    wanted = {"attend": routing.is_for_reception(event), "turn": routing.is_for_run(event)}
    return [job for job, is_wanted in wanted.items() if is_wanted]


def _alarms(run: Run) -> set[datetime]:
    """When the run must be looked at, even if nothing happens."""
    deadline = run.wait.deadline if run.wait and not run.wait.lapsed else None
    return set(filter(None, (deadline, run.ci_wait.next_look if run.ci_wait else None)))


def _inquiry_key(event: Event) -> str:
    return key_of(event.origin.id, event.number)


def _enqueue_turn(key: str, failures: int = 0, delay: float = 0) -> None:
    queues.enqueue("turn", key, failures, key=key, delay=delay)


@contextmanager
def _retrying_outages(
    job: str, delivery: str, event: Json, failures: int, key: str | None = None
) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        _log(f"Delivery {delivery}", error)
        if isinstance(error, OutageError):
            queues.try_again(job, delivery, event, failures=failures, key=key, cause=error)


def _is_unfinished(job: str) -> bool:
    status = DBOS.get_workflow_status(job)
    return status is not None and status.status in ("ENQUEUED", "PENDING")


def _log(subject: str, error: Exception) -> None:
    log.warning("%s: %s", subject, error, exc_info=not isinstance(error, GatecrewError))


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
        queues.register()
        yield jobs
    finally:
        DBOS.destroy(destroy_registry=True)
