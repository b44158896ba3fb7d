import hmac
import time
from contextlib import ExitStack, contextmanager

import requests
from pydantic import SecretStr

from bot.cli.demo import installed_on, is_at_rest
from bot.cli.serve import started
from bot.cli.settings import Settings
from bot.simulator.github import GitHub
from bot.workspace.sandbox import Bubblewrap
from tests.contract import descriptions
from tests.support.cast import FILES, priced


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)


class World(ExitStack):
    def __init__(self, folder, cast, database_url=None):
        super().__init__()
        self.database_url = database_url
        self.home = folder / "home"
        self.hub = self.enter_context(GitHub(folder / "github"))
        self.repo = self.hub.create_repository("acme/shop", FILES)
        self.maintainer = self.repo.person("maintainer")
        self.stranger = self.repo.person("stranger", role="read")
        self._api = cast.api
        self._running = self.enter_context(ExitStack())
        self.restart()

    def restart(self, **changes):
        """Start the server again on the same data, with these settings."""
        self._running.close()
        settings = Settings.model_construct(
            anthropic_api_key=SecretStr(self._api.key), anthropic_base_url=self._api.url
        )
        changes = {"database_url": self.database_url, "model_patience_seconds": 0.5, **changes}
        settings = installed_on(self.hub, settings, self.home).model_copy(update=changes)
        self.server = self._running.enter_context(started(settings, Bubblewrap(), "127.0.0.1", 0))
        self.hub.webhook_url = f"{self.server.url}/webhook"

    def stop(self):
        self._running.close()

    def settle(self):
        wait_until(lambda: is_at_rest(self.hub, self.server))

    @contextmanager
    def webhooks_lost(self):
        """Gives a list that ends up with those deliveries, for a story that has them come late."""
        url, self.hub.webhook_url = self.hub.webhook_url, None
        lost, first = [], len(self.hub.deliveries)
        yield lost
        lost += self.hub.deliveries[first:]
        self.hub.webhook_url = url

    def deliver(self, event, body, **headers):
        digest = hmac.new(self.hub.webhook_secret.encode(), body, "sha256").hexdigest()
        usual = {
            "Content-Type": "application/json",
            "X-GitHub-Event": event,
            "X-GitHub-Delivery": "by-hand",
            "X-Hub-Signature-256": f"sha256={digest}",
        }
        return requests.post(self.hub.webhook_url, body, headers=usual | headers, timeout=30)

    def feature(self, title="Raise the price", body="Make it more than one.", labels=()):
        issue = self.maintainer.opens_issue(title, body)
        for label in (*labels, "gatecrew"):
            self.maintainer.labels(issue, label)
        self.settle()
        return issue

    def pull_request(self, files=None, branch="topic", **options):
        self.maintainer.pushes(branch, files or priced(2))
        pull = self.maintainer.opens_pull(branch, **options)
        self.settle()
        return pull

    def says(self, place, text):
        comment = self.maintainer.comments(place, text)
        self.settle()
        return comment

    @property
    def pull(self):
        (only,) = self.repo.pulls
        return only

    @property
    def own_pushes(self):
        return [push for push in self.repo.pushes if push.actor == self.hub.login]

    def notices(self, place):
        """What the App has said there to call a person."""
        return [comment.body for comment in place.comments if " notice " in comment.body[:60]]

    def assert_promises_kept(self):
        """These hold at the end of every story."""
        for push in self.own_pushes:
            assert push.fast_forward
            assert push.branch != self.repo.default_branch
        assert all(len(token.repositories) == 1 for token in self.hub.tokens)
        assert [run for run in self.repo.check_runs if run.status != "completed"] == []
        assert self.repo.awaited == set()
        for run in self.repo.check_runs:
            assert run.conclusion != "skipped"
            assert run.conclusion != "neutral" or "advisory" in f"{run.title}{run.summary}".lower()
        if descriptions.INSTALLED:
            assert not (violations := descriptions.violations(self.hub)), violations
