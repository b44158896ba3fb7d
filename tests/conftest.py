import os

import pytest
from hypothesis import settings

from bot.simulator.model import MessagesApi
from bot.workspace.sandbox import Bubblewrap
from tests.support.cast import Cast
from tests.support.postgres import PG_CTL, Postgres
from tests.support.project import Project
from tests.support.world import World

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--postgresql", action="store_true", help="Run the server on PostgreSQL.")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("FORBID_SKIPS"):
        report.outcome, report.longrepr = "failed", f"Skips are forbidden: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def no_settings_from_outside(monkeypatch, tmp_path_factory):
    for name in list(os.environ):
        if name.startswith(("GATECREW_", "ANTHROPIC_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("GATECREW_HOME", str(tmp_path_factory.getbasetemp() / "home"))
    monkeypatch.setenv("GATECREW_MODEL_PATIENCE_SECONDS", "0.5")


@pytest.fixture(scope="session")
def sandbox():
    sandbox = Bubblewrap()
    if sandbox.unavailable:
        pytest.skip(sandbox.unavailable)
    return sandbox


@pytest.fixture(scope="session")
def postgres():
    if not PG_CTL:
        pytest.skip("PostgreSQL's server is not installed.")
    with Postgres() as server:
        yield server


@pytest.fixture
def database_url(request):
    """None is the default, SQLite."""
    if request.config.getoption("--postgresql"):
        return request.getfixturevalue("postgres").new_database()
    return None


@pytest.fixture
def cast():
    with MessagesApi() as api:
        cast = Cast(api)
        yield cast
    cast.assert_played_out()


@pytest.fixture
def world(tmp_path, cast, database_url):
    """A repository on the GitHub stand-in, with the real server installed on it."""
    with World(tmp_path, cast, database_url) as world:
        yield world
    world.assert_promises_kept()


@pytest.fixture
def project(tmp_path, cast, monkeypatch):
    """A user's checkout, with the model's stand-in in the environment."""
    monkeypatch.setenv("ANTHROPIC_API_KEY", cast.api.key)
    monkeypatch.setenv("ANTHROPIC_BASE_URL", cast.api.url)
    monkeypatch.setenv("GATECREW_HOME", str(tmp_path / "home"))
    return Project(tmp_path / "checkout")
