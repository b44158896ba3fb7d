"""What the repository's own CI has reported, apart from the list of check runs."""

from flask import request, url_for
from flask.typing import ResponseReturnValue

from bot.simulator.github import payloads
from bot.simulator.github.api.context import (
    Page,
    current_commit,
    current_repository,
    paged,
    repository_routes,
)
from bot.simulator.github.payloads import Json
from bot.simulator.github.records import Job
from bot.simulator.github.refusal import NotFound, Refusal, found

routes = repository_routes("ci")


@routes.get("/commits/<path:ref>/status")
def get_combined_status(ref: str) -> tuple[Json, dict[str, str]]:
    repo, sha = current_repository("statuses"), current_commit(ref)
    latest = {each.context.lower(): each for each in repo.ci.statuses if each.sha == sha}
    states = {status.state for status in latest.values()}
    # With no statuses at all, GitHub says that the commit is pending.
    state = "success" if states == {"success"} else "pending"
    shown, links = paged(list(latest.values()), payloads.status)
    return {
        "state": "failure" if states & {"error", "failure"} else state,
        "sha": sha,
        "total_count": len(latest),
        "statuses": shown,
    }, links


@routes.get("/actions/runs")
def list_workflow_runs() -> tuple[Json, dict[str, str]]:
    runs = reversed(current_repository("actions").ci.runs)
    wanted = [run for run in runs if request.args.get("head_sha") in (None, run.head_sha)]
    shown, links = paged(wanted, payloads.workflow_run)
    return {"total_count": len(wanted), "workflow_runs": shown}, links


@routes.get("/check-runs/<int:job_id>/annotations")
def list_annotations(job_id: int) -> Page:
    return paged(_job(job_id, "checks").annotations, payloads.annotation)


@routes.get("/actions/jobs/<int:job_id>/logs")
def redirect_to_log(job_id: int) -> ResponseReturnValue:
    job = _job(job_id, "actions")
    if job.log is None:
        raise Refusal(410, "Gone") if job.conclusion else NotFound()
    return "", 302, {"Location": url_for("logs.download", job_id=job_id, _external=True)}


def _job(job_id: int, permission: str) -> Job:
    jobs = current_repository(permission).ci.jobs()
    return found(next((job for job in jobs if job.id == job_id), None))
