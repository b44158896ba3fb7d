"""Git over HTTP: checks the token, then hands the request to `git http-backend`."""

from contextlib import nullcontext
from pathlib import Path

from flask import Blueprint, Response, request

from bot.simulator.github.api.context import current_site
from bot.simulator.github.git import run_git
from bot.simulator.github.installation import APP_LOGIN
from bot.simulator.github.refusal import Refusal
from bot.simulator.github.repository import Repository

routes = Blueprint("git", __name__, url_prefix="/<owner>/<name>.git")

SETTINGS = (
    "receive.autogc=false",
    "receive.hideRefs=refs/pull",
    "uploadpack.allowFilter=true",
    "uploadpack.allowReachableSHA1InWant=true",
)

WORKFLOW_GUARD = """\
#!/bin/sh
case "$3" in *[!0]*) ;; *) exit 0 ;; esac  # Deleting a ref adds no commits.
if [ -n "$(git rev-list -1 "$3" --not --branches -- .github/workflows/)" ]; then
    echo 'refusing to let a GitHub App change a workflow without `workflows` permission' >&2
    exit 1
fi
"""


@routes.get("/info/refs")
def advertise(owner: str, name: str) -> Response:
    service = request.args.get("service")
    if service not in ("git-upload-pack", "git-receive-pack"):
        raise Refusal(403, "Only git's smart protocol is served")
    return _serve(owner, name, pushing=service == "git-receive-pack")


@routes.post("/git-upload-pack")
def fetch(owner: str, name: str) -> Response:
    return _serve(owner, name, pushing=False)


@routes.post("/git-receive-pack")
def push(owner: str, name: str) -> Response:
    return _serve(owner, name, pushing=True)


def _serve(owner: str, name: str, pushing: bool) -> Response:
    site, basic = current_site(), request.authorization
    password = basic.password if basic and basic.username == "x-access-token" else None
    token = site.authenticate(password, reading=not pushing)
    repo = site.repository(token, owner, name)
    site.installation.require(token, "contents", "write" if pushing else "read")
    with repo.receiving_push(token.login) if pushing else nullcontext():
        guarded = pushing and not site.installation.allows(token, "workflows", "write")
        return _backend(repo, [f"core.hooksPath={_guard(site.folder)}"] if guarded else [])


def _guard(folder: Path) -> Path:
    hook = folder / ".workflow-guard" / "update"
    if not hook.exists():
        hook.parent.mkdir()
        hook.write_text(WORKFLOW_GUARD)
        hook.chmod(0o755)
    return hook.parent


def _backend(repo: Repository, extra_settings: list[str]) -> Response:
    body = request.get_data()
    cgi = {
        "GIT_PROJECT_ROOT": str(repo.path),
        "GIT_HTTP_EXPORT_ALL": "1",
        "GIT_PROTOCOL": request.headers.get("Git-Protocol", ""),
        "REMOTE_USER": APP_LOGIN,
        "REQUEST_METHOD": request.method,
        "PATH_INFO": request.path.rpartition(".git")[2],
        "QUERY_STRING": request.query_string.decode(),
        "CONTENT_TYPE": request.content_type or "",
        "CONTENT_LENGTH": str(len(body)),
        "HTTP_CONTENT_ENCODING": request.content_encoding or "",
    }
    options = [word for setting in (*SETTINGS, *extra_settings) for word in ("-c", setting)]
    output = run_git(repo.path, *options, "http-backend", stdin=body, variables=cgi).stdout
    head, _, content = output.partition(b"\r\n\r\n")
    headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
    return Response(content, headers.pop("Status", "200 OK"), headers)
