"""The repository's own CI: jobs of GitHub Actions, and the statuses of another service."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from bot.simulator.github import payloads
from bot.simulator.github.records import Annotation, Job, Status, StatusState, WorkflowRun, now
from bot.simulator.github.timeline import CiReported

if TYPE_CHECKING:
    from bot.simulator.github.repository import Repository

ACTIONS_LOGIN = "github-actions[bot]"
SERVICE_LOGIN = "other-ci[bot]"


class Ci:
    def __init__(self, repository: Repository) -> None:
        self.runs: list[WorkflowRun] = []
        self.statuses: list[Status] = []
        self._repo = repository
        self._site = repository.site

    def jobs(self, sha: str | None = None) -> list[Job]:
        return [job for run in self.runs if sha in (None, run.head_sha) for job in run.jobs]

    def triggers(self, sha: str, workflow: str = "CI") -> WorkflowRun:
        """Unlike a re-run, this begins a new check suite, and the old one stays on the commit."""
        with self._site.lock:
            self.runs.append(WorkflowRun(name=workflow, head_sha=sha))
            return self.runs[-1]

    def starts(self, sha: str, name: str, workflow: str = "CI") -> Job:
        """A second start is a re-run."""
        with self._site.lock:
            run = self._run(sha, workflow)
            job = Job(run=run, name=name, head_sha=sha, status="in_progress")
            run.jobs.append(job)
            self._announce(job, "created")
            return job

    def finishes(
        self,
        sha: str,
        name: str,
        conclusion: str,
        log: str = "",
        annotations: Iterable[Annotation] = (),
        workflow: str = "CI",
    ) -> Job:
        """A job that is not running is started first."""
        with self._site.lock:
            jobs = reversed(self._run(sha, workflow).jobs)
            job = next((job for job in jobs if job.name == name), None)
            if job is None or job.conclusion:
                job = self.starts(sha, name, workflow)
            job.status, job.conclusion, job.completed_at = "completed", conclusion, now()
            job.log, job.annotations = log, list(annotations)
            self._announce(job, "completed")
            return job

    def status(self, sha: str, context: str, state: StatusState, description: str = "") -> None:
        with self._site.lock:
            status = Status(sha=sha, context=context, state=state, description=description)
            self.statuses.append(status)
            self._site.timeline.append(CiReported(SERVICE_LOGIN, context, sha, state))
            tips = [name for name in self._repo.branches if self._repo.tip(name) == sha]
            branches = [{"name": name, "commit": {"sha": sha}} for name in tips]
            shown = {**payloads.status(status), "sha": sha, "branches": branches}
            self._repo.announce("status", None, SERVICE_LOGIN, **shown)

    def _run(self, sha: str, workflow: str) -> WorkflowRun:
        runs = [run for run in self.runs if (run.head_sha, run.name) == (sha, workflow)]
        return runs[-1] if runs else self.triggers(sha, workflow)

    def _announce(self, job: Job, action: str) -> None:
        state = job.conclusion or job.status
        self._site.timeline.append(CiReported(ACTIONS_LOGIN, job.name, job.head_sha, state))
        shown = payloads.check_run(self._repo, job)
        self._repo.announce("check_run", action, ACTIONS_LOGIN, check_run=shown)
