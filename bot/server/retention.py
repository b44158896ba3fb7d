"""Clearing away what the retention rules no longer keep. Jobs and other sweeps may be running."""

from datetime import UTC, datetime, timedelta
from typing import get_args

from dbos import DBOS

from bot.server.pause import was_paused_within
from bot.server.queues import UNFINISHED, Job, JobName
from bot.server.services import Services
from bot.store.database import now
from bot.store.retention import forget
from bot.workspace import upkeep

JOBS_KEPT_FOR = timedelta(days=7)
JOBS_AT_ONCE = 50  # each may hold megabytes of transcript
_LONGEST_JOB = timedelta(hours=6)
_FINISHED = ["SUCCESS", "ERROR", "CANCELLED", "MAX_RECOVERY_ATTEMPTS_EXCEEDED"]


def sweep_database(services: Services) -> None:
    unfinished = DBOS.list_workflows(status=UNFINISHED, load_output=False)
    _forget_jobs(except_children_of={job.workflow_id for job in unfinished})
    jobs = [
        Job.model_validate(each.input["args"][0])
        for each in unfinished
        if each.input and each.name in get_args(JobName)  # an agent's parent speaks for it
    ]
    awaited = {name for job in jobs for name in (job.key, job.delivery)}
    forget(services.database, now() - timedelta(days=services.keep_days), awaited)


def sweep_disk(services: Services) -> None:
    """Other processes' folders too, since one that has stopped may never start again."""
    if was_paused_within(services.database, _LONGEST_JOB):
        return  # the files of a job that was held look abandoned, and are not
    for pattern in ("repositories", "checkouts", "workers/*/repositories"):
        for parent in services.home.glob(pattern):
            upkeep.sweep(parent)


def _forget_jobs(except_children_of: set[str]) -> None:
    """A job that is replayed reads its children's results again."""
    before, spared = (datetime.now(UTC) - JOBS_KEPT_FOR).isoformat(), 0
    while jobs := DBOS.list_workflows(
        status=_FINISHED,
        completed_before=before,
        limit=JOBS_AT_ONCE,
        offset=spared,
        load_input=False,
        load_output=False,
    ):
        old = [job.workflow_id for job in jobs if job.parent_workflow_id not in except_children_of]
        DBOS.delete_workflows(old)
        spared += len(jobs) - len(old)
