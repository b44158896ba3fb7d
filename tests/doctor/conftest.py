import json
import re
import socket
from dataclasses import dataclass

import pytest
from typer.testing import CliRunner
from werkzeug import Request, Response

from bot.cli.main import app
from bot.simulator.github import GitHub
from bot.simulator.loopback import serving
from bot.simulator.model import MessagesApi

_ROW = re.compile(r"^  (ok|warning|failed|skipped) +(\S+) +(.*(?:\n {20,}.*)*)", re.MULTILINE)


@dataclass
class Report:
    status: int
    output: str

    def said(self, status):
        """The checks that ended so, by name."""
        found = {}
        for own, name, text in _ROW.findall(self.output):
            if own == status:
                found[name] = " ".join([*found.get(name, "").split(), *text.split()])
        return found

    def failure(self, name):
        """The words of the only check that failed."""
        assert (self.status, list(self.said("failed"))) == (1, [name]), self.output
        return self.said("failed")[name]

    def warning(self, name):
        assert self.status == 0, self.output
        return self.said("warning")[name]


@pytest.fixture
def model():
    with MessagesApi() as api:
        yield api
    assert api.exchanges == [], "something was billed"


@pytest.fixture
def doctor(model, sandbox, tmp_path, monkeypatch):
    """The command, with a key and these variables. No secret may be in what it prints."""
    monkeypatch.setenv("ANTHROPIC_API_KEY", model.key)
    monkeypatch.setenv("ANTHROPIC_BASE_URL", model.url)
    monkeypatch.setenv("GATECREW_URL", "http://127.0.0.1")
    monkeypatch.setenv("GATECREW_HOME", str(tmp_path / "home"))

    def run(*arguments, **variables):
        command = ["doctor", *map(str, arguments)]
        result = CliRunner().invoke(app, command, env=variables, catch_exceptions=False)
        print(result.output)
        assert model.key not in result.output
        return Report(result.exit_code, result.output)

    return run


@pytest.fixture
def edits():
    """For a path, what a front makes of GitHub's answer: states that the stand-in lacks."""
    return {}


@pytest.fixture
def closed_port():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"


@pytest.fixture
def hub(tmp_path, edits, closed_port, monkeypatch):
    """An App whose credentials are in the environment, and whose server is not running."""

    @Request.application
    def front(request):
        answer = Response.from_app(hub.web, request.environ, buffered=True)
        if edit := edits.get(request.path):
            answer.set_data(json.dumps(edit(answer.json)))
        return answer

    with GitHub(tmp_path / "github") as hub, serving(front) as url:
        hub.webhook_url = f"http://{closed_port}/webhook"
        monkeypatch.setenv("GATECREW_GITHUB_URL", url)
        monkeypatch.setenv("GATECREW_APP_ID", str(hub.app_id))
        monkeypatch.setenv("GATECREW_PRIVATE_KEY", hub.private_key)
        monkeypatch.setenv("GATECREW_WEBHOOK_SECRET", hub.webhook_secret)
        yield hub
