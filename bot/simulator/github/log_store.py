"""Where a job's log is downloaded from. On GitHub this is another company's host."""

from io import BytesIO

from flask import Blueprint, Response, request, send_file

from bot.simulator.github.api.context import current_site
from bot.simulator.github.refusal import Refusal, found

routes = Blueprint("logs", __name__)


@routes.get("/log-store/<int:job_id>")
def download(job_id: int) -> Response:
    if "Authorization" in request.headers:
        raise Refusal(401, "The address is signed, and takes no other credentials")
    jobs = (job for repo in current_site().repositories.values() for job in repo.ci.jobs())
    log = found(next((job.log for job in jobs if job.id == job_id), None))
    return send_file(BytesIO(log.encode()), "text/plain")  # which honours a Range
