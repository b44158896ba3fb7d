"""The job that moves one key's run by one turn."""

import logging
from collections.abc import Callable
from datetime import UTC, datetime

from dbos import DBOS

from bot.agents.bench import Bench
from bot.core.check import check_for
from bot.core.events import Origin
from bot.core.moves import next_move
from bot.core.run import Run
from bot.flows.turn import take_turn
from bot.server import intake
from bot.server.durability import step
from bot.server.log_context import concerning
from bot.server.queues import UNFINISHED, Job
from bot.server.services import Services
from bot.store.holders import Holders
from bot.store.inbox import Inbox

log = logging.getLogger(__name__)


def turn(services: Services, job: Job, bench_at: Callable[[Origin], Bench]) -> list[Job]:
    """Returns the jobs that are to follow."""
    key, holders, name = job.key, Holders(services.database), str(DBOS.workflow_id)
    if not step("claim", bool, lambda: holders.claim(key, name, _is_unfinished)):
        log.info("Left to the job that holds the key.")
        return []
    if delay := step("quiet", float, lambda: intake.delay(services, key)):
        log.info("Waiting %.1f s for more news.", delay)
        return [job.but(delay=delay)]
    taken = step("take in", intake.Intake | None, lambda: intake.take_in(services, key))
    if not taken:
        log.info("There is no run, and none is called for.")
        return []
    if _is_long(taken.run) and not job.is_long:
        return [job.but(is_long=True, delay=0)]
    origin = step("origin", Origin, lambda: Inbox(services.database).origin(key))
    with (
        concerning(run=taken.run.id),
        services.crew(key, origin, bench_at(origin), taken.pinned) as crew,
    ):
        run = take_turn(crew, taken.run, patient=job.is_patient)
        log.info("A turn in %s has ended. %s", origin.name, _outlook(run))
    following = Job(name="turn", key=key, delivery=job.delivery, is_long=_is_long(run))
    # A turn that failed may have saved its wait, and set no alarm.
    already_set = set() if job.failures else _alarms(taken.run)
    alarms = [
        following.but(name="deadline", delay=max((alarm - datetime.now(UTC)).total_seconds(), 1))
        for alarm in sorted(_alarms(run) - already_set)
    ]
    return [following.but(is_under_way=True), *alarms] if next_move(run) else alarms


def _outlook(run: Run) -> str:
    if move := next_move(run):
        return f"Next: {type(move).__name__}."
    if run.wait:
        return f"The run waits ({run.wait.cause})."
    if not (run.pull and run.position) or run.closed:
        return "The run is at rest."
    head = run.at.span.head
    return f"The run's result for {head[:7]}: {check_for(head, [run]).state}."


def _is_long(run: Run) -> bool:
    return run.kind == "feature" or run.leave.given


def _alarms(run: Run) -> set[datetime]:
    """When the run must be looked at, even if nothing happens."""
    deadline = run.wait.deadline if run.wait and not run.wait.lapsed else None
    return set(filter(None, (deadline, run.ci_wait.next_look if run.ci_wait else None)))


def _is_unfinished(job: str) -> bool:
    status = DBOS.get_workflow_status(job)
    return status is not None and status.status in UNFINISHED
