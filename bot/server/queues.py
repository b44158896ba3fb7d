"""The queues that jobs wait in, and how long they wait after a failure."""

from dbos import DBOS, EnqueueOptions

from bot.core.errors import GoneError, OutageError

# The reception has its own, so that no fetch for an errand can hold up a `cancel`.
TURNS, INQUIRIES, ERRANDS, RECEPTION = "turns", "inquiries", "errands", "reception"
MAX_TURNS_AT_ONCE = 16
MAX_INQUIRIES_AT_ONCE = 4
# Seconds before each new try after an outage. Past the last, people are told. If GitHub cannot
# take even that message, the last repeats for about three days.
BACKOFF = (0.2, 1, 5, 15, 60, 120, 300, 600)
MAX_FAILURES = 440

_QUEUE_OF = {
    "turn": TURNS,
    "inquiry": INQUIRIES,
    "relay": ERRANDS,
    "deadline": ERRANDS,
    "attend": RECEPTION,
}


def register() -> None:
    DBOS.register_queue(
        TURNS,
        partition_concurrency=1,
        worker_concurrency=MAX_TURNS_AT_ONCE,
        polling_interval_sec=0.1,
    )
    DBOS.register_queue(
        INQUIRIES, partition_concurrency=1, worker_concurrency=MAX_INQUIRIES_AT_ONCE
    )
    DBOS.register_queue(ERRANDS, worker_concurrency=4)
    DBOS.register_queue(RECEPTION, worker_concurrency=4)


def options(job: str, key: str | None = None, delay: float = 0) -> EnqueueOptions:
    """Of the jobs with one key, one runs at a time."""
    chosen: EnqueueOptions = {"workflow_name": job, "queue_name": _QUEUE_OF[job]}
    if key:
        chosen["queue_partition_key"] = key
    if delay > 0:
        chosen["delay_seconds"] = delay
    return chosen


def enqueue(job: str, *arguments: object, key: str | None = None, delay: float = 0) -> None:
    DBOS.enqueue_workflow_with_options(options(job, key, delay), *arguments)


def try_again(
    job: str,
    *arguments: object,
    failures: int,
    key: str | None = None,
    cause: Exception | None = None,
) -> None:
    """A job's last argument counts its failures. Being told when to come back is not one."""
    if isinstance(cause, OutageError) and cause.wait is not None:
        enqueue(job, *arguments, max(failures, 1), key=key, delay=cause.wait)
    elif failures < MAX_FAILURES and not isinstance(cause, GoneError):
        delay = BACKOFF[min(failures, len(BACKOFF) - 1)]
        enqueue(job, *arguments, failures + 1, key=key, delay=delay)


def is_patient(failures: int) -> bool:
    return failures < len(BACKOFF)


def wake(job: str) -> None:
    DBOS.wake_queue(_QUEUE_OF[job])
