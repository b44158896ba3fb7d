"""The stand-in as a test or the demo holds it."""

import secrets
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from bot.simulator.github import payloads
from bot.simulator.github.git import Files, Git
from bot.simulator.github.installation import (
    ACTIONS_LOGIN,
    APP_ID,
    APP_LOGIN,
    APP_SLUG,
    private_key_pem,
)
from bot.simulator.github.interference import Failure, Interference
from bot.simulator.github.limits import Limits
from bot.simulator.github.records import now
from bot.simulator.github.repository import Repository
from bot.simulator.github.site import Site
from bot.simulator.github.web import Web
from bot.simulator.github.webhooks import Delivery, Outbox
from bot.simulator.loopback import serving


class GitHub:
    """Serves while its `with` block runs, and keeps its bare repositories in `folder`."""

    app_id = APP_ID
    slug = APP_SLUG
    login = APP_LOGIN

    def __init__(self, folder: Path) -> None:
        self.private_key = private_key_pem()
        self.webhook_secret = secrets.token_hex(20)
        self._site = Site(folder.resolve(), Outbox(self.webhook_secret))
        self._interference = Interference()
        self._running = ExitStack()
        self.web = Web(self._site, self._interference)

        self.permissions = self._site.installation.permissions
        self.registration = self._site.registration
        self.events = self.registration.events
        self.tokens = self._site.installation.tokens
        self.deliveries = self._site.outbox.deliveries
        self.meter = self._site.meter
        self.timeline = self._site.timeline
        self.exchanges = self.web.exchanges

    def __enter__(self) -> Self:
        self._site.url = self._running.enter_context(serving(self.web))
        self._running.enter_context(self._site.outbox.sending())
        return self

    def __exit__(self, *_exception: object) -> None:
        self._running.close()
        if errors := self._interference.callback_errors:
            raise errors[0]

    @property
    def url(self) -> str:
        return self._site.url

    @url.setter
    def url(self, url: str) -> None:
        """For a stand-in that is reached through a front of some kind."""
        self._site.url = url

    @property
    def installation_id(self) -> int:
        return self._site.installation.id

    @property
    def webhook_url(self) -> str | None:
        """Where webhooks go. While it is None they are only logged."""
        return self._site.outbox.url

    @webhook_url.setter
    def webhook_url(self, url: str | None) -> None:
        self._site.outbox.url = url

    def create_repository(
        self,
        full_name: str,
        files: Files | None = None,
        default_branch: str = "main",
        source: Path | None = None,
        commit: str = "HEAD",
    ) -> Repository:
        """Start from `files`, or from the history of `commit` in the git directory `source`."""
        repo = Repository(self._site, full_name, default_branch)
        if source:
            sha = Git(source)("rev-parse", "--verify", f"{commit}^{{commit}}").strip()
            repo.git.fetch(source.resolve(), sha, f"refs/heads/{default_branch}")
        else:
            repo.git.commit(default_branch, None, files or {}, "Start the project", repo.owner)
        with self._site.lock:
            self._site.repositories[full_name] = repo
        return repo

    def personal_token(self, login: str, read_only: bool = False) -> str:
        """It acts as that person in every repository, and can write no check."""
        permissions = _permissions(read_only) | {"checks": "read"}
        return self._site.installation.issue_to(login, "ghp", permissions).value

    def actions_token(self, read_only: bool = False) -> str:
        """A workflow's GITHUB_TOKEN. For a fork's pull request it is read-only."""
        return self._site.installation.issue_to(ACTIONS_LOGIN, "ghs", _permissions(read_only)).value

    def install(self) -> None:
        """Tell the App that it has been installed, on every repository so far."""
        self._site.install()

    def add_to_installation(self, *repositories: Repository) -> None:
        self._site.announce(
            "installation_repositories",
            "added",
            repository_selection="selected",
            repositories_added=list(map(payloads.repository_in_brief, repositories)),
            repositories_removed=[],
        )

    def flush(self) -> None:
        """Wait until every webhook so far has been answered, or has failed."""
        self._site.outbox.flush()

    def redeliver(self, delivery: Delivery) -> Delivery:
        """Send the same payload under the same GUID, as a new entry in `deliveries`."""
        return self._site.outbox.resend(delivery)

    def expire_tokens(self) -> None:
        for token in self.tokens:
            token.expires_at = now()

    def enforce_limits(self, limits: Limits | None = None) -> None:
        """Count requests from now on, refuse those past a limit, and send `x-ratelimit-*`."""
        self.meter.limits = limits or Limits()

    def rate_limit(self, seconds: float, status: int = 403, primary: bool = False) -> None:
        """Refuse the installation's API requests for so long, whatever it has used."""
        self.meter.block(seconds, status, primary)

    def suspend(self) -> None:
        self._site.installation.state = "suspended"

    def uninstall(self) -> None:
        self._site.installation.state = "deleted"
        self.expire_tokens()

    def reinstall(self) -> None:
        """A suspended installation keeps its id. One that was deleted comes back with another."""
        installation = self._site.installation
        installation.id += installation.state == "deleted"
        installation.state = "active"

    def fail(
        self, method: str, path_regex: str, status: int, times: int = 1, after_effect: bool = False
    ) -> None:
        """Answer the next matching requests with `status`, if asked after carrying them out."""
        for _ in range(times):
            self._interference.failures.set(method, path_regex, Failure(status, after_effect))

    def before(self, method: str, path_regex: str, callback: Callable[[], object]) -> None:
        """Run `callback` once, just before the next matching request, and outside the lock.

        Each request runs one callback at most. What it raises is raised when the hub closes.
        """
        self._interference.callbacks.set(method, path_regex, callback)


def _permissions(read_only: bool) -> dict[str, str]:
    names = ("actions", "checks", "contents", "issues", "pull_requests", "statuses")
    return {"metadata": "read", **dict.fromkeys(names, "read" if read_only else "write")}
