"""`gatecrew doctor`, on the App's credentials, rights and webhook."""

import re

import pytest
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from pydantic import SecretStr
from werkzeug import Response

from bot.cli.credentials import store
from bot.cli.settings import read_settings
from bot.core.new_app import CreatedApp
from bot.simulator.loopback import serving
from tests.support.project import Project

ASKED = {"Permissions", "Events", "Installation", "Webhook", "Deliveries"}


def something_happens(hub):
    hub.create_repository("acme/tools", {"a": "b"}).person("maintainer").opens_issue("Hello", "")
    hub.flush()


def test_with_no_app_it_says_what_works_without_one(doctor, tmp_path):
    report = doctor()

    assert report.status == 0
    assert "`gatecrew review`" in report.said("skipped")["App"]
    assert "run `gatecrew serve`" in report.said("skipped")["App"]
    assert not ASKED & set(report.said("ok"))
    assert not (tmp_path / "home").exists()


def test_before_any_delivery_the_secret_is_called_untried(doctor, hub):
    report = doctor()

    assert report.status == 0
    assert ASKED - set(report.said("ok")) == {"Deliveries"}
    assert "untried" in report.said("skipped")["Deliveries"]
    assert {exchange.method for exchange in hub.exchanges} == {"GET"}


def test_the_app_that_set_up_stored_is_the_one_that_is_checked(doctor, hub, monkeypatch):
    secrets = {"private_key": hub.private_key, "webhook_secret": hub.webhook_secret}
    created = CreatedApp(id=hub.app_id, name="Gatecrew", page=hub.url, **secrets)
    store(read_settings(), created, hub.url)
    for name in ("APP_ID", "PRIVATE_KEY", "WEBHOOK_SECRET"):
        monkeypatch.delenv(f"GATECREW_{name}")

    report = doctor()

    assert report.status == 0
    assert {"Credentials", "App", "Permissions"} <= set(report.said("ok"))


def test_a_wrong_secret_is_named_and_then_mended_beside_a_running_server(doctor, world):
    hub = world.hub
    variables = {
        "GATECREW_GITHUB_URL": hub.url,
        "GATECREW_APP_ID": str(hub.app_id),
        "GATECREW_PRIVATE_KEY": hub.private_key,
        "GATECREW_WEBHOOK_SECRET": hub.webhook_secret,
        "GATECREW_DATABASE_URL": world.database_url,
    }
    world.restart(webhook_secret=SecretStr("not the App's"))
    issue = world.maintainer.opens_issue("Hello", "")
    hub.flush()
    assert "signature (401). Give the App's webhook" in doctor(**variables).failure("Deliveries")

    world.restart()
    world.says(issue, "/gatecrew help")
    report = doctor(**variables)

    assert (report.status, list(report.said("skipped"))) == (0, ["Config"])
    # A redelivery that a server asked for as it started may have failed too.
    assert re.search(r"was accepted. Before it, [1-3] of the last", report.said("ok")["Deliveries"])
    assert "this release's" in report.said("ok")["Database"]
    assert hub.webhook_secret not in report.output
    assert hub.private_key.splitlines()[1] not in report.output
    before = len(issue.comments)
    world.says(issue, "/gatecrew help")
    assert len(issue.comments) == before + 2


def test_a_server_that_is_down_is_not_taken_for_a_wrong_secret(doctor, hub):
    something_happens(hub)

    said = doctor().failure("Deliveries")

    assert "did not reach the server (failed to connect). Start `gatecrew serve`" in said
    assert "SECRET" not in said


@pytest.mark.parametrize(
    ("status", "remedy"),
    [
        (502, "on the port that it forwards to"),
        (503, "Finish its set-up"),
        (404, "followed by /webhook"),
        (302, "follows no redirect"),
        (403, "proxy or firewall"),
    ],
)
def test_each_answer_to_a_delivery_has_its_remedy(doctor, hub, status, remedy):
    with serving(Response(status=status)) as url:
        hub.webhook_url = f"{url}/webhook"
        something_happens(hub)

    assert remedy in doctor().failure("Deliveries")


@pytest.mark.parametrize(
    ("variable", "value", "remedy"),
    [
        ("GATECREW_APP_ID", "", "Set it to the App ID"),
        ("GATECREW_PRIVATE_KEY", "", "Set it to the App's .pem file"),
        ("GATECREW_PRIVATE_KEY", "absent-Xq81.pem", "nor a readable file"),
        ("GATECREW_PRIVATE_KEY", "-----BEGIN PRIVATE KEY-----Xq81", "not an RSA private key"),
    ],
)
def test_a_missing_credential_skips_only_what_needs_it(doctor, hub, variable, value, remedy):
    report = doctor(**{variable: value})

    assert remedy in report.failure("Credentials")
    assert set(report.said("skipped")) == {"App", "Config", *ASKED}
    assert {"Key", "Sandbox", "Database"} <= set(report.said("ok"))
    assert "Xq81" not in report.output


def test_github_is_asked_even_without_the_webhook_secret(doctor, hub):
    report = doctor(GATECREW_WEBHOOK_SECRET="")

    assert "GATECREW_WEBHOOK_SECRET is not set" in report.failure("Credentials")
    assert "Permissions" in report.said("ok")
    assert "Credentials" not in report.said("ok")


def test_another_apps_key_or_id_is_refused(doctor, hub):
    key = rsa.generate_private_key(65537, 2048)
    pem = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()).decode()

    for report in (doctor(GATECREW_PRIVATE_KEY=pem), doctor(GATECREW_APP_ID="7")):
        assert "Check the App's id and key" in report.failure("App")
        assert set(report.said("skipped")) >= ASKED


def test_an_address_that_is_not_githubs_api_is_named(doctor, hub, closed_port):
    assert "the network" in doctor(GATECREW_GITHUB_URL=f"http://{closed_port}").failure("App")
    for answer in (Response("<html>"), Response("{}"), Response("[1]"), Response(status=404)):
        with serving(answer) as url:
            assert "GATECREW_GITHUB_URL" in doctor(GATECREW_GITHUB_URL=url).failure("App")


def test_one_request_that_fails_leaves_the_others(doctor, hub):
    hub.fail("GET", "/app/installations", 500)

    report = doctor()

    assert "Try again" in report.failure("Installation")
    assert "Webhook" in report.said("ok")


def test_what_the_app_lacks_is_named_as_its_settings_page_does(doctor, hub):
    hub.permissions["contents"] = "read"
    del hub.permissions["statuses"]
    hub.events.remove("issue_comment")

    report = doctor()

    failed = report.said("failed")
    assert (report.status, set(failed)) == (1, {"Permissions", "Events"})
    assert "lacks Contents (write), Commit statuses (read)" in failed["Permissions"]
    assert "not sent Issue comment events" in failed["Events"]
    assert "Installation" in report.said("skipped")


@pytest.mark.parametrize(
    ("owner", "page"),
    [
        ({"login": "ann", "type": "User"}, "/settings"),
        ({"login": "acme", "type": "Organization"}, "/organizations/acme/settings"),
        ({"slug": "acme"}, "/enterprises/acme/settings"),
    ],
)
def test_workflows_is_warned_of_with_the_page_to_take_it_away(doctor, hub, edits, owner, page):
    hub.permissions["workflows"] = "write"
    where = {"owner": owner, "html_url": "https://git.example/github-apps/gatecrew"}
    edits["/app"] = lambda app: app | where

    said = doctor().warning("Permissions")

    assert "could rewrite your CI" in said
    assert said.endswith(f" https://git.example{page}/apps/gatecrew/permissions")


def test_each_installation_is_held_to_what_it_has_approved(doctor, hub, edits):
    def with_a_laggard(installations):
        (first,) = installations
        behind = {
            "account": {"login": "laggard"},
            "permissions": first["permissions"] | {"checks": "read"},
            "events": [event for event in first["events"] if event != "push"],
        }
        return [first, first | behind]

    edits["/app/installations"] = with_a_laggard

    report = doctor()

    said = report.failure("Installation")
    assert said.startswith("laggard has yet to approve Checks (write), Push events.")
    assert said.endswith(f"/settings/installations/{hub.installation_id}")
    assert "selected repositories" in report.said("ok")["Installation"]


def test_a_suspended_installation_and_none_at_all(doctor, hub):
    hub.suspend()
    assert "can unsuspend it at http" in doctor().failure("Installation")
    hub.uninstall()
    assert doctor().failure("Installation").endswith("/installations/new")
    hub.reinstall()
    assert doctor().status == 0


def test_with_no_webhook_deliveries_are_skipped(doctor, hub):
    hub.webhook_url = None

    report = doctor()

    assert 'Tick "Active"' in report.failure("Webhook")
    assert "needs a webhook" in report.said("skipped")["Deliveries"]


@pytest.mark.parametrize(
    ("config", "status", "words"),
    [
        ({"secret": None}, "failed", "has no secret"),
        ({"url": "http://localhost:8080/webhook"}, "failed", "use a tunnel"),
        ({"url": "https://192.168.1.4/webhook"}, "failed", "use a tunnel"),
        ({"url": "https://[bot/webhook"}, "failed", "is no web address"),
        ({"url": "https://bot.example/"}, "warning", "followed by /webhook"),
        ({"url": "http://bot.example/webhook"}, "warning", "Use https"),
        ({"insecure_ssl": 1}, "warning", "SSL verification"),
        ({"url": "https://me:Xq81@bot.example/webhook?t=Xq81"}, "ok", "//bot.example/webhook"),
    ],
)
def test_the_webhooks_address_is_judged_and_never_called(doctor, hub, edits, config, status, words):
    edits["/app"] = lambda app: app | {"html_url": "https://github.com/apps/gatecrew"}
    edits["/app/hook/config"] = lambda own: own | {"url": "https://bot.example/webhook"} | config

    report = doctor(GATECREW_URL="https://bot.example")

    assert words in report.said(status)["Webhook"]
    assert "Xq81" not in report.output


@pytest.mark.parametrize(
    ("url", "words"), [("", "no link"), ("https://old.example", "another host")]
)
def test_the_checks_links_must_lead_to_the_server(doctor, hub, url, words):
    assert words in doctor(GATECREW_URL=url).warning("Webhook")


def test_a_broken_config_on_the_default_branch_fails_whatever_is_checked_out(doctor, tmp_path):
    clone = Project(tmp_path / "clone")
    clone.git("branch", "old")
    clone.commit({".github/gatecrew.toml": "[commands"})
    clone.git("switch", "old")

    assert "On main" in doctor("--repo", clone.path).failure("Config")
