"""The durable jobs. Each does its work, and ends by enqueueing those that are to follow."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from contextvars import Context
from dataclasses import replace
from functools import partial
from typing import get_args

from dbos import DBOS, DBOSClient, DBOSPortableJSONSerializer

from bot.agents.bench import Bench
from bot.agents.loop import run_agent
from bot.core import routing
from bot.core.delegation import Delegation, Report
from bot.core.errors import GatecrewError, OutageError
from bot.core.events import EVENT, Event, Origin
from bot.core.signals import SIGNAL, RefHappening, Signal
from bot.core.text import digest
from bot.core.values import Json
from bot.server import inquiries, queues, reception, sorting
from bot.server.benches import bench_for
from bot.server.durability import Checkpoints, Outgrown, step
from bot.server.log_context import concerning
from bot.server.metrics import CountedModel
from bot.server.pause import Brake
from bot.server.queues import UNFINISHED, Job, JobName
from bot.server.relay import Relay
from bot.server.services import Services
from bot.server.turns import turn
from bot.store.database import Connection
from bot.store.holders import release
from bot.store.inbox import Inbox, key_of
from bot.store.marks import Marks

log = logging.getLogger(__name__)

# DBOS would derive the version from the source, and so strand the jobs of another release.
_PINNED = "gatecrew"


class Jobs:
    def __init__(self, services: Services) -> None:
        self._services = services
        self.brake = Brake(services.database)
        self._client = DBOSClient(
            system_database_engine=services.database,
            serializer=DBOSPortableJSONSerializer(),
            application_name=_PINNED,
        )
        for name in get_args(JobName):
            DBOS.workflow(name=name)(lambda job: self._run(Job.model_validate(job)))

        @DBOS.workflow(name="agent")
        def agent(
            key: str, origin: Json, inquiry: str | None, delegation: Json, delivery: str = ""
        ) -> Json | None:
            bench = self._bench(key, delivery, Origin.model_validate(origin), inquiry)
            try:
                with self._executing(key, delivery):
                    report = _logged_agent(bench, Delegation.model_validate(delegation))
            except Outgrown:
                return None
            return report.model_dump(mode="json")

        self._agent = agent

    def sort(self, event: Event | Signal) -> Event | Signal | None:
        return sorting.worth_keeping(self._services, event)

    def receive(self, delivery: str, event: Event | Signal) -> bool:
        """Returns once the event and its jobs are on disk; False if they were already."""
        jobs: list[Job] = []

        def enqueue(connection: Connection, key: str) -> None:
            jobs.extend(_jobs_for(key, delivery, event))
            self._enqueue(connection, jobs, cause=delivery)

        is_new = Inbox(self._services.database).receive(delivery, event, enqueue)
        with concerning(delivery=delivery, key=jobs[0].key if jobs else ""):
            log.info("Stored %s." if is_new else "Had %s already.", type(event).__name__)
        _wake(jobs)
        return is_new

    def ping(self) -> None:
        """Raises if the database is out of reach."""
        Marks(self._services.database).get("")

    def is_idle(self) -> bool:
        """Whether nothing is running or queued, other than deadlines."""
        jobs = DBOS.list_workflows(status=UNFINISHED, load_input=False, load_output=False)
        return all(job.name == "deadline" for job in jobs)

    @contextmanager
    def _executing(self, key: str, delivery: str) -> Iterator[None]:
        with (
            concerning(delivery=delivery, key=key, job=str(DBOS.workflow_id)),
            self._services.worker.executing(),
            self.brake.fitted(),
        ):
            yield

    def _run(self, job: Job) -> None:
        hand_on = partial(self._hand_on, str(DBOS.workflow_id), job)
        with self._executing(job.key, job.delivery):
            try:
                step("hand on", None, partial(hand_on, self._attempt(job)))
            except Outgrown:
                log.warning("This job starts over, since another release began it.")
                Context().run(hand_on, job.again())  # outside the job, whose steps no longer fit

    def _attempt(self, job: Job) -> list[Job]:
        try:
            return self._work(job)
        except Exception as error:
            log.warning("%s", error, exc_info=not isinstance(error, GatecrewError))
            # A comment goes unanswered at worst. Anything else could leave a check pending.
            is_passing = isinstance(error, OutageError | OSError)
            return job.again(error) if is_passing or job.name not in ("attend", "inquiry") else []

    def _work(self, job: Job) -> list[Job]:
        match job.name:
            case "turn":
                return turn(self._services, job, partial(self._bench, job.key, job.delivery))
            case "deadline":
                return [job.but(name="turn", delay=0)]
            case "relay":
                return [] if self._relay(job, SIGNAL.validate_python(job.event)) else job.again()
            case "attend":
                return self._attend(job, EVENT.validate_python(job.event))
            case "inquiry":
                asked = EVENT.validate_python(job.event)
                bench = self._bench(job.key, job.delivery, asked.origin, job.delivery)
                inquiries.answer(self._services, asked, bench)
                log.info("The inquiry has had its reply.")
                return []

    def _relay(self, job: Job, signal: Signal) -> bool:
        def pass_on(event: Event | Signal) -> None:
            about = event.head if isinstance(event, RefHappening) else event.number
            self.receive(f"{job.delivery}#{about}", event)

        relay = Relay(self._services, pass_on, patient=job.is_patient)
        return step("answer", bool, lambda: relay.answer(signal))

    def _attend(self, job: Job, event: Event) -> list[Job]:
        attend = partial(reception.attend, self._services, job.delivery, event)
        if not (asked := step("attend", Event | None, attend)):
            return []
        key, question = key_of(asked.origin.id, asked.number), asked.model_dump(mode="json")
        return [Job(name="inquiry", key=key, delivery=job.delivery, event=question)]

    def _hand_on(self, name: str, job: Job, following: list[Job]) -> None:
        with self._services.database.begin() as connection:
            if job.name == "turn" and release(connection, job.key, name):
                following = job.for_latecomers(following)
            self._enqueue(connection, following, cause=name)
            self._services.worker.check_ownership()
        _wake(following)

    def _enqueue(self, connection: Connection, jobs: Sequence[Job], cause: str) -> None:
        """Named after their cause, so that to enqueue them again adds nothing."""
        for number, job in enumerate(jobs):
            options = job.options
            options["workflow_id"] = digest(cause, str(number))
            self._client.enqueue_in_transaction(connection, options, job.model_dump(mode="json"))

    def _bench(self, key: str, delivery: str, origin: Origin, inquiry: str | None = None) -> Bench:
        scope = (key, origin.model_dump(mode="json"), inquiry)
        durable = Checkpoints(
            lambda each: DBOS.start_workflow(
                self._agent, *scope, each.model_dump(mode="json"), delivery
            )
        )
        bench = bench_for(self._services, durable, key, origin, inquiry)
        return replace(bench, model=CountedModel(bench.model))


def _logged_agent(bench: Bench, delegation: Delegation) -> Report:
    with concerning(run=delegation.limits.account.run):
        log.info("The %s begins.", delegation.role)
        report = run_agent(bench, delegation)
        log.info("The %s has %s.", delegation.role, "given up" if report.failure else "reported")
    return report


def _jobs_for(key: str, delivery: str, event: Event | Signal) -> Iterator[Job]:
    errand = Job(name="relay", key=key, delivery=delivery, event=event.model_dump(mode="json"))
    if isinstance(event, RefHappening):
        yield errand
        return
    if routing.is_for_reception(event):
        yield errand.but(name="attend")
    if routing.is_for_run(event):
        is_persons_pull = event.on_pull and key == key_of(event.origin.id, event.number)
        yield Job(name="turn", key=key, delivery=delivery, is_long=not is_persons_pull)


def _wake(jobs: Sequence[Job]) -> None:
    for queue in {job.queue for job in jobs}:
        DBOS.wake_queue(queue)


@contextmanager
def running_jobs(services: Services) -> Iterator[Jobs]:
    DBOS(
        config={
            "name": _PINNED,
            "application_version": _PINNED,
            "executor_id": services.worker.name,
            "system_database_engine": services.database,
            "serializer": DBOSPortableJSONSerializer(),
            "log_level": "WARNING",
        }
    )
    with ExitStack() as afterwards:
        afterwards.callback(DBOS.destroy, destroy_registry=True)
        jobs = Jobs(services)
        afterwards.callback(jobs.brake.abandon)
        services.worker.report()  # before it holds a job, or another would take that over
        DBOS.launch()
        queues.register()
        yield jobs
