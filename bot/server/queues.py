"""The queues that jobs wait in, and how long they wait after a failure."""

from typing import Literal

from dbos import DBOS, EnqueueOptions

from bot.core.errors import GoneError, OutageError
from bot.core.values import Json, Value
from bot.store.inbox import repository_of

# Reviews have slots of their own, so that no feature holds one up. So has the reception, so that
# no fetch for an errand holds up a `cancel`.
REVIEWS, FEATURES, INQUIRIES = "reviews", "features", "inquiries"
ERRANDS, RECEPTION = "errands", "reception"
QUEUES = (REVIEWS, FEATURES, INQUIRIES, ERRANDS, RECEPTION)
# How many turns one process takes at once, and how many of those may be one repository's.
SLOTS = {REVIEWS: (16, 12), FEATURES: (8, 6)}
# Seconds before each new try after an outage. Past the last, people are told. If GitHub cannot
# take even that message, the last repeats for about three days.
BACKOFF = (0.2, 1, 5, 15, 60, 120, 300, 600)
MAX_FAILURES = 440
_HOUR = 3600

UNFINISHED = ["ENQUEUED", "PENDING", "DELAYED"]

JobName = Literal["turn", "deadline", "relay", "attend", "inquiry"]


class Job(Value):
    name: JobName
    key: str
    delivery: str = ""
    event: Json | None = None
    is_long: bool = False  # a developer is at work on the key
    is_under_way: bool = False  # an earlier turn has begun what this one goes on with
    failures: int = 0
    delay: float = 0

    @property
    def queue(self) -> str:
        if self.name == "turn":
            return FEATURES if self.is_long else REVIEWS
        return {"inquiry": INQUIRIES, "attend": RECEPTION}.get(self.name, ERRANDS)

    @property
    def options(self) -> EnqueueOptions:
        chosen: EnqueueOptions = {"workflow_name": self.name, "queue_name": self.queue}
        if self.name == "turn":
            # A slot that comes free goes to any of the waiting repositories, with even chances.
            chosen["queue_partition_key"] = str(repository_of(self.key))
            # Features take turns, but a review is posted before another is begun.
            chosen["priority"] = 1 if self.is_under_way and not self.is_long else 2
        elif self.name == "inquiry":
            chosen["queue_partition_key"] = self.key
        if self.delay > 0:
            chosen["delay_seconds"] = self.delay
        return chosen

    @property
    def is_patient(self) -> bool:
        return self.failures < len(BACKOFF)

    def again(self, cause: Exception | None = None) -> list["Job"]:
        """The next try, if there is to be one. Being told when to come back costs no patience."""
        if isinstance(cause, OutageError) and cause.wait is not None:
            return [self.but(failures=max(self.failures, 1), delay=cause.wait)]
        if self.failures >= MAX_FAILURES:
            return []
        if isinstance(cause, GoneError):  # a suspension may be lifted, with the check still pending
            alarm = self.but(name="deadline", failures=self.failures + 1, delay=_HOUR)
            return [alarm] if self.name == "turn" else []
        delay = BACKOFF[min(self.failures, len(BACKOFF) - 1)]
        return [self.but(failures=self.failures + 1, delay=delay)]

    def for_latecomers(self, following: list["Job"]) -> list["Job"]:
        """With a turn for the jobs that found the key held. One that backs off serves them too."""
        if any(each.name == "turn" for each in following):
            return following
        return [*following, self.but(failures=1, delay=0)]  # one of them may have been a retry


def register() -> None:
    for name, (slots, share) in SLOTS.items():
        DBOS.register_queue(
            name,
            worker_concurrency=slots,
            partition_worker_concurrency=share,
            polling_interval_sec=0.2,
        )
    DBOS.register_queue(INQUIRIES, partition_concurrency=1, worker_concurrency=4)
    DBOS.register_queue(ERRANDS, worker_concurrency=4)
    DBOS.register_queue(RECEPTION, worker_concurrency=4)
