"""The App that the first run stored, beside the environment."""

import pytest

from bot.cli import credentials
from bot.cli.settings import read_settings
from bot.core.errors import GatecrewError
from bot.core.new_app import CreatedApp

APP = CreatedApp(id=7, name="Crew", page="", private_key="A PRIVATE KEY", webhook_secret="hush")


@pytest.fixture(autouse=True)
def stored(tmp_path, monkeypatch):
    monkeypatch.setenv("GATECREW_HOME", str(tmp_path))
    settings = read_settings().model_copy(update={"github_url": "https://git.example/api/v3"})
    credentials.store(settings, APP, "https://crew.example")
    return settings.app_file


def test_the_environment_wins_one_variable_at_a_time(monkeypatch):
    monkeypatch.setenv("GATECREW_WEBHOOK_SECRET", "rotated")
    monkeypatch.setenv("GATECREW_URL", "")

    settings = read_settings()

    assert (settings.app_id, credentials.private_key(settings)) == ("7", APP.private_key)
    assert credentials.webhook_secret(settings) == "rotated"
    assert settings.url == "https://crew.example"
    assert settings.github_url == "https://git.example/api/v3"


def test_another_app_is_given_nothing_of_it(monkeypatch):
    monkeypatch.setenv("GATECREW_APP_ID", "8")

    settings = read_settings()

    assert (settings.private_key, settings.github_url) == (None, "https://api.github.com")


def test_it_is_never_replaced(stored):
    with pytest.raises(GatecrewError, match="cannot be stored"):
        credentials.store(read_settings(), APP.but(id=8), "https://crew.example")

    assert (read_settings().app_id, list(stored.parent.iterdir())) == ("7", [stored])


@pytest.mark.parametrize("text", ["", '{"hush', '["hush"]', '{"GATECREW_URL": "hush"}'])
def test_a_damaged_file_is_named_and_not_quoted(stored, text):
    stored.write_text(text)

    with pytest.raises(GatecrewError, match=r"app\.json") as error:
        read_settings()
    assert "hush" not in str(error.value)
