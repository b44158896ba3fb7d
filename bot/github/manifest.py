"""What the App asks of GitHub, and creating it from a manifest that says so."""

from contextlib import closing
from urllib.parse import quote, urlsplit

from bot.core.errors import GatecrewError
from bot.core.new_app import CreatedApp, NewApp
from bot.core.pacing import Traffic
from bot.core.values import Json
from bot.github.api import Api, RefusedError
from bot.github.limits import Throttle

PERMISSIONS = {
    "actions": "read",  # the logs of failed jobs
    "checks": "write",
    "contents": "write",
    "issues": "write",
    "merge_queues": "read",
    "metadata": "read",
    "pull_requests": "write",
    "statuses": "read",  # CI that reports no checks
}
# Every App is sent `installation` and `installation_repositories`, and none may ask for them.
EVENTS = (
    "check_run",
    "check_suite",
    "issue_comment",
    "issues",
    "merge_group",
    "pull_request",
    "pull_request_review",
    "pull_request_review_comment",
    "push",
    "status",
)


def manifest(app: NewApp, when_created: str, when_installed: str) -> Json:
    """GitHub sends the browser to each of those two addresses in turn."""
    return {
        "name": app.name,
        "description": "Agents that build, review and fix changes, through gates.",
        "url": app.address,
        "hook_attributes": {"url": f"{app.address}/webhook", "active": True},
        "redirect_url": when_created,
        "setup_url": when_installed,
        "public": False,
        "default_permissions": PERMISSIONS,
        "default_events": list(EVENTS),
    }


def web_address(api_url: str) -> str:
    """An Enterprise Server has its API under a path, and GitHub's cloud on a host of its own."""
    if (url := api_url.rstrip("/")).endswith("/api/v3"):
        return url.removesuffix("/api/v3")
    return f"{urlsplit(url).scheme}://{urlsplit(url).netloc.removeprefix('api.')}"


class Registrar:
    """GitHub, as it is to a server that has no App yet."""

    def __init__(self, api_url: str, traffic: Traffic) -> None:
        self.web_address = web_address(api_url)
        self._api_url = api_url.rstrip("/")
        self._throttle = Throttle(traffic, installation=0)

    def form_address(self, app: NewApp) -> str:
        owner = f"/organizations/{app.organisation}" if app.organisation else ""
        return f"{self.web_address}{owner}/settings/apps/new"

    def require_reachable(self) -> None:
        """The API is known by its refusal of a stranger, which a private server gives too."""
        try:
            with self._api() as api:
                api.get("/app")
        except RefusedError as error:
            if error.status in (401, 403):
                return
        raise GatecrewError(
            f"{self._api_url} is not GitHub's API. For an Enterprise Server, set "
            "GATECREW_GITHUB_URL to https://HOST/api/v3 and start Gatecrew again."
        )

    def redeem(self, code: str) -> CreatedApp:
        """A code works once, within an hour."""
        with self._api() as api:
            app = api.send("POST", f"/app-manifests/{quote(code, safe='')}/conversions")
        return CreatedApp(
            id=app["id"],
            name=app["name"],
            page=app["html_url"],
            private_key=app["pem"],
            webhook_secret=app["webhook_secret"],
        )

    def _api(self) -> closing[Api]:
        return closing(Api(self._api_url, None, self._throttle))
