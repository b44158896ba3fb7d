"""This process, as one of those that share the database."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from secrets import token_hex
from socket import gethostname

from dbos import DBOS

from bot.store.counts import save_counts
from bot.store.database import Engine, is_shared
from bot.store.locks import locked
from bot.store.workers import Workers

log = logging.getLogger(__name__)

HEARTBEAT_SECONDS = 5
LEASE_SECONDS = 30
_SECONDS_TO_RECORD = 2  # a job's end


class Worker:
    def __init__(self, database: Engine) -> None:
        self.name = f"{gethostname()}-{token_hex(4)}"
        self._database = database
        self._workers = Workers(database)
        self._is_shared = is_shared(database)
        self._last_report = self._may_judge_from = time.monotonic()
        self._guard = threading.Lock()
        self._executions: Counter[str] = Counter()
        self._ended: dict[str, float] = {}

    @contextmanager
    def executing(self) -> Iterator[None]:
        job = str(DBOS.workflow_id)
        with self._guard:
            self._executions[job] += 1
        try:
            yield
        finally:
            with self._guard:
                self._executions -= Counter([job])
                self._ended[job] = time.monotonic()

    def lock(self, name: str) -> AbstractContextManager[object]:
        return locked(self._database, name)

    def check_ownership(self) -> None:
        if self._is_shared and DBOS.step_id is not None:
            DBOS.set_event("writer", self.name)  # which DBOS refuses to all but the job's owner

    def report(self) -> None:
        if self._is_shared:
            self._workers.report(self.name)
        if (now := time.monotonic()) - self._last_report > LEASE_SECONDS / 2:
            self._may_judge_from = now + LEASE_SECONDS / 2
        self._last_report = now

    def beat(self) -> None:
        began = time.monotonic()
        self.report()
        pending = DBOS.list_workflows(status="PENDING", load_input=False, load_output=False)
        self._resume({job.workflow_id for job in pending if job.executor_id == self.name}, began)
        # If it was the database that was away, the others have yet to report again too.
        if self._may_judge_from <= self._last_report:
            self._take_over({job.executor_id for job in pending if job.executor_id})
        save_counts(self._database)

    def fleet_size(self) -> int:
        return len(self._workers.alive(LEASE_SECONDS)) if self._is_shared else 1

    def _resume(self, own: set[str], as_of: float) -> None:
        """Those that ended and are still pending, as the database failed them."""
        with self._guard:
            ended = {job: at for job, at in self._ended.items() if at < as_of - _SECONDS_TO_RECORD}
            stranded = (own & ended.keys()) - self._executions.keys()
        if stranded:
            DBOS.resume_workflows(sorted(stranded))
        with self._guard:
            self._ended = dict(self._ended.items() - ended.items())

    def _take_over(self, holders: set[str]) -> None:
        """Queue again the jobs that dead or frozen processes hold."""
        alive = self._workers.alive(LEASE_SECONDS) if self._is_shared else set()
        if gone := holders - alive - {self.name}:
            jobs = DBOS.recover_workflows(sorted(gone))
            log.info("Took over %d unfinished jobs from %s.", len(jobs), ", ".join(sorted(gone)))

    def retire(self) -> None:
        """So that the others need not wait for the lease to run out."""
        save_counts(self._database)
        if self._is_shared:
            self._workers.retire(self.name)
