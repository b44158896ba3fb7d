"""Reviewing a hosted pull request with no App: from a terminal, and on a runner."""

import json
import tempfile
from pathlib import Path

from typer.testing import CliRunner

from bot.cli.main import app
from bot.simulator.github import payloads
from tests.support.cast import FILES, priced


class Hosted:
    def __init__(self, hub, folder):
        self.hub, self.folder = hub, folder
        self.repo = hub.create_repository("acme/shop", FILES)
        self.maintainer = self.repo.person("maintainer")
        self.stranger = self.repo.person("stranger", role="read")
        self.token = hub.personal_token("maintainer")

    def pull_request(self, files=None, fork=False, **options):
        author = self.stranger if fork else self.maintainer
        author.pushes("topic", files or priced(2), fork=fork)
        return author.opens_pull("topic", fork=fork, **options)

    def review(self, pull, *args, **changes):
        url = f"{self.hub.url}/acme/shop/pull/{pull.number}/files"
        env = {"GATECREW_GITHUB_URL": self.hub.url, "GITHUB_TOKEN": self.token} | changes
        return CliRunner().invoke(app, ["review", "--pr", url, *args], env=env)

    def job(self, pull, **changes):
        """The environment of a fresh runner, for the pull request as it is now."""
        runner = Path(tempfile.mkdtemp(dir=self.folder))
        (runner / "event.json").write_text(json.dumps({"pull_request": payloads.pull(pull)}))
        return {
            "GATECREW_HOME": str(runner / "home"),
            "GITHUB_API_URL": self.hub.url,
            "GITHUB_EVENT_NAME": "pull_request",
            "GITHUB_EVENT_PATH": str(runner / "event.json"),
            "GITHUB_STEP_SUMMARY": str(runner / "summary.md"),
            "GITHUB_TOKEN": self.hub.actions_token(),
            "GITHUB_TRIGGERING_ACTOR": pull.author,
        } | changes

    def run(self, job):
        result = CliRunner().invoke(app, ["action"], env=job)
        result.summary = Path(job["GITHUB_STEP_SUMMARY"]).read_text(encoding="utf-8")
        return result

    def action(self, pull, **changes):
        return self.run(self.job(pull, **changes))
