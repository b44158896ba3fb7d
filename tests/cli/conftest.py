import os

import pytest

from bot.simulator.github import GitHub
from tests.contract import descriptions
from tests.support.visits import Hosted


@pytest.fixture
def hosted(tmp_path, cast, monkeypatch):
    """A repository on the GitHub stand-in, with no App, and the environment to reach it."""
    for name in list(os.environ):
        if name.startswith(("GITHUB_", "GH_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("ANTHROPIC_API_KEY", cast.api.key)
    monkeypatch.setenv("ANTHROPIC_BASE_URL", cast.api.url)
    monkeypatch.setenv("GATECREW_HOME", str(tmp_path / "home"))
    with GitHub(tmp_path / "github") as hub:
        yield Hosted(hub, tmp_path)
    assert not descriptions.INSTALLED or descriptions.violations(hub) == []
