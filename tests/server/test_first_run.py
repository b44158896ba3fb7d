"""`gatecrew serve` with no App, as a process of its own."""

import json
import re
import stat
from urllib.parse import urljoin, urlsplit

import pytest
import requests
from typer.testing import CliRunner

from bot.cli.main import app
from bot.github.manifest import EVENTS, PERMISSIONS
from tests.contract import descriptions
from tests.pages.conftest import open_browser  # noqa: F401
from tests.support.cast import priced
from tests.support.newcomer import Newcomer
from tests.support.world import wait_until


def test_from_the_link_to_a_first_review(first_run, bare_hub, cast, tmp_path):
    server, person = first_run(), Newcomer()
    (link,) = server.links
    health, webhook = urljoin(link, "/healthz"), urljoin(link, "/webhook")
    assert requests.get(health, timeout=30).json() == {"status": "setup"}
    assert requests.post(webhook, json={}, timeout=30).status_code == 503

    callback = person.creates_app(link)
    password = re.search(r'id="password">(\w+)<', person.open(callback).text)[1]
    person.follows_button()
    person.submit()
    assert "Give it something to do" in person.submit(password=password).text

    cast.both_approve()
    maintainer = bare_hub.repo.person("maintainer")
    maintainer.pushes("topic", priced(2))
    pull = maintainer.opens_pull("topic")
    wait_until(lambda: pull.reviews and pull.check.conclusion and len(bare_hub.repo.labels) == 6)

    assert pull.check.conclusion == "success"
    made = bare_hub.registration
    assert (made.owner, made.manifest.name, made.manifest.public) == ("acme", "Acme Crew", False)
    assert (bare_hub.permissions, bare_hub.events) == (PERMISSIONS, list(EVENTS))
    assert requests.get(health, timeout=30).json()["status"] == "ok"
    for earlier in (link, callback):
        assert "Install Gatecrew" in person.open(earlier).text
        assert "/login" in Newcomer().open(earlier).url
    assert stat.S_IMODE((tmp_path / "home/app.json").stat().st_mode) == 0o600
    assert not (tmp_path / "home/setup.key").exists()
    for secret in (password, bare_hub.webhook_secret, link.partition("=")[2], "Traceback"):
        assert secret not in server.log
    assert not (descriptions.INSTALLED and descriptions.violations(bare_hub))

    server.terminate()
    assert server.wait(90) == 0
    first_run(GATECREW_GITHUB_URL="").logs("Taking webhooks")


def test_a_browser_is_let_through_every_step(first_run, open_browser):  # noqa: F811
    server, page = first_run(), open_browser().new_page(viewport={"width": 360, "height": 740})
    page.goto(link := server.links[0])
    page.get_by_label("Public address").fill(urljoin(link, "/"))
    page.get_by_label("For my own account").check()
    page.get_by_label("Name of the App").fill('My "<b>Crew')
    page.get_by_text("Continue").click()
    assert page.inner_text("h1") == 'Create My "<b>Crew'
    page.get_by_text("Create it on GitHub").click()
    password = page.inner_text("#password")
    assert page.evaluate("document.documentElement.scrollWidth") == 360

    server.logs("Taking webhooks")
    page.get_by_text("Choose repositories on GitHub").click()
    page.get_by_role("button", name="Install").click()
    page.fill("[name=password]", password)
    page.keyboard.press("Enter")
    page.get_by_text("Give it something to do").wait_for()


def test_each_stumble_loses_nothing_and_says_what_to_do(first_run, bare_hub, tmp_path):
    server, person, other = first_run(), Newcomer(), Newcomer()
    (link,) = server.links
    for path in ("/", "/setup", "/setup?key=é", "/setup/created?code=a&state="):
        assert other.open(urljoin(link, path)).status_code == 403
    assert other.post(urljoin(link, "/setup")).status_code == 403
    other.head(link)

    refused = person.asks_for_app(link, organisation='"><b>')
    assert (refused.status_code, "&#34;&gt;&lt;b&gt;" in refused.text) == (400, True)
    assert person.submit(state="guessed").status_code == 403
    assert "This link has been used" in other.open(link).text
    assert other.open(server.links[1]).ok

    (blocker := tmp_path / "home/app.json").mkdir()
    assert "cannot be stored" in person.asks_for_app(link).text
    blocker.rmdir()
    assert bare_hub.registration.manifest is None

    expired = person.creates_app(link)
    bare_hub.registration.codes.clear()
    assert "Delete the App on GitHub" in person.open(expired).text

    callback = person.creates_app(link, owner="user", name="<i>Mine</i>")
    assert other.open(callback).status_code == 403
    server.terminate()
    assert server.wait(30) == 0
    server = first_run(port=urlsplit(link).port)
    assert server.links != [link]
    bare_hub.fail("POST", "/conversions$", 502)
    assert "Reload this page to ask again" in person.open(callback).text
    blocker.mkdir()
    assert "it has the only copy" in person.open(callback).text
    blocker.rmdir()
    assert "Choose repositories" in person.open(callback).text

    server.logs("Taking webhooks")
    assert json.loads(blocker.read_text())["GATECREW_PRIVATE_KEY"] == bare_hub.private_key
    assert bare_hub.registration.owner == "maintainer"


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"ANTHROPIC_API_KEY": None}, "ANTHROPIC_API_KEY is not set"),
        ({"GATECREW_APP_ID": "1"}, "GATECREW_PRIVATE_KEY and GATECREW_WEBHOOK_SECRET are not set"),
        ({"GATECREW_HOME": f"{__file__}/home"}, "credentials cannot be stored"),
        ({"GATECREW_CRITIC_MODEL": "claude-unpriced"}, "GATECREW_CRITIC_MODEL"),
        ({"GATECREW_GITHUB_URL": "http://127.0.0.1:abc"}, "must be a web address"),
        ({"SSL_CERT_FILE": "/no/such.pem"}, "SSL_CERT_FILE names /no/such.pem"),
    ],
)
def test_what_would_stop_the_server_is_said_before_any_link(tmp_path, changes, words):
    environment = {"ANTHROPIC_API_KEY": "unused", "GATECREW_HOME": str(tmp_path)}

    result = CliRunner().invoke(app, ["serve", "--port", "0"], env=environment | changes)

    assert (result.exit_code, result.stdout) == (2, "")
    assert words in result.stderr
