"""This process, as one of those that share the database."""

import logging
import time
from contextlib import AbstractContextManager
from secrets import token_hex
from socket import gethostname

from dbos import DBOS

from bot.store.database import Engine, is_shared
from bot.store.locks import locked
from bot.store.workers import Workers

log = logging.getLogger(__name__)

HEARTBEAT_SECONDS = 5
LEASE_SECONDS = 30


class Worker:
    def __init__(self, database: Engine) -> None:
        self.name = f"{gethostname()}-{token_hex(4)}"
        self._database = database
        self._workers = Workers(database)
        self._is_shared = is_shared(database)
        self._last_report = self._may_judge_from = time.monotonic()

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
        self.report()
        # If it was the database that was away, the others have yet to report again too.
        if self._may_judge_from <= self._last_report:
            self.take_over()

    def take_over(self) -> None:
        """Queue again the jobs that dead or frozen processes hold."""
        running = DBOS.list_workflows(status="PENDING", load_input=False, load_output=False)
        alive = self._workers.alive(LEASE_SECONDS) if self._is_shared else set()
        if gone := {job.executor_id for job in running if job.executor_id} - alive - {self.name}:
            jobs = DBOS.recover_workflows(sorted(gone))
            log.info("Took over %d unfinished jobs from %s.", len(jobs), ", ".join(sorted(gone)))

    def retire(self) -> None:
        """So that the others need not wait for the lease to run out."""
        if self._is_shared:
            self._workers.retire(self.name)
