"""Check runs."""

from typing import Annotated, Literal

from flask import request
from pydantic import BaseModel, Field

from bot.simulator.github import payloads
from bot.simulator.github.api.context import (
    app_in,
    current_commit,
    current_repository,
    form,
    paged,
    repository_routes,
)
from bot.simulator.github.payloads import Json
from bot.simulator.github.records import CheckRun, now
from bot.simulator.github.refusal import Invalid, found
from bot.simulator.github.repository import Repository
from bot.simulator.github.timeline import CheckReported

routes = repository_routes("checks")

Markdown = Annotated[str, Field(max_length=65_535)]
# `stale` is missing because only GitHub itself may set it.
Conclusion = Literal[
    "success", "failure", "neutral", "cancelled", "skipped", "timed_out", "action_required"
]


class Action(BaseModel):
    label: str = Field(max_length=20)
    identifier: str = Field(max_length=20)
    description: str = Field(max_length=40)


class Output(BaseModel):
    title: str | None = None
    summary: Markdown
    text: Markdown | None = None
    annotations: list[Json] = Field(default=[], max_length=50)


class CheckChanges(BaseModel):
    name: str | None = None
    status: Literal["queued", "in_progress", "completed"] | None = None
    conclusion: Conclusion | None = None
    external_id: str | None = None
    details_url: str | None = None
    output: Output | None = None
    actions: list[Action] = Field(default=[], max_length=3)


class NewCheck(CheckChanges):
    name: str
    head_sha: str = Field(pattern="^[0-9a-f]{40}$")


@routes.get("/commits/<path:ref>/check-runs")
def list_check_runs(ref: str) -> tuple[Json, dict[str, str]]:
    repo, asked = current_repository("checks"), request.args
    sha = current_commit(ref)
    runs = [payloads.check_run(repo, run) for run in (*repo.checks(sha), *repo.ci.jobs(sha))]
    if asked.get("filter", "latest") == "latest":
        runs = list({(run["check_suite"]["id"], run["name"]): run for run in runs}.values())
    runs = [
        run
        for run in sorted(runs, key=lambda run: -run["id"])
        if asked.get("check_name") in (None, run["name"])
        and asked.get("status") in (None, run["status"])
        and asked.get("app_id") in (None, str(run["app"]["id"]))
    ]
    shown, links = paged(runs, dict)
    return {"total_count": len(runs), "check_runs": shown}, links


@routes.post("/check-runs")
def create_check_run() -> tuple[Json, int]:
    repo, new = current_repository("checks"), form(NewCheck)
    if new.output and new.output.title is None:
        raise Invalid("output.title: Field required")
    run = CheckRun(name=new.name, head_sha=current_commit(new.head_sha))
    _apply(new, run)
    repo.check_runs.append(run)
    return _publish(repo, run, new), 201


@routes.patch("/check-runs/<int:run_id>")
def update_check_run(run_id: int) -> Json:
    repo, changes = current_repository("checks"), form(CheckChanges)
    run = found(next((run for run in repo.check_runs if run.id == run_id), None))
    _apply(changes, run)
    return _publish(repo, run, changes)


def _apply(changes: CheckChanges, run: CheckRun) -> None:
    if changes.status == "completed" and not changes.conclusion:
        raise Invalid("A completed check run needs a conclusion")
    fields = changes.model_dump(include={"name", "external_id", "details_url"}, exclude_none=True)
    if changes.output:
        fields |= changes.output.model_dump(exclude={"annotations"}, exclude_none=True)
    if changes.conclusion:
        fields |= {"conclusion": changes.conclusion, "status": "completed", "completed_at": now()}
    elif changes.status:
        fields |= {"status": changes.status, "conclusion": None, "completed_at": None}
    vars(run).update(fields)


def _publish(repo: Repository, run: CheckRun, changes: CheckChanges) -> Json:
    repo.awaited.discard(run.head_sha)
    state = (run.status, run.conclusion, run.title)
    reporter = app_in(repo)
    reporter.note(CheckReported(reporter.login, run.name, run.head_sha, *state))
    shown = payloads.check_run(repo, run)
    if changes.conclusion:
        repo.announce("check_run", "completed", reporter.login, check_run=shown)
    return shown
