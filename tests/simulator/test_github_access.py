"""Who may call the stand-in's API, and the failures that a test can arrange."""

import time

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import rsa
from github import Auth, Github

from bot.simulator.github import GitHub
from tests.simulator.test_github_support import AT_FULL_SPEED, open_shop, refused

shop = pytest.fixture(open_shop, name="shop")


def get_app(hub, key=None, iss=None, iat=-60, exp=300):
    now = int(time.time())
    claims = {"iss": iss or str(hub.app_id), "iat": now + iat, "exp": now + exp}
    auth = Auth.AppAuthToken(jwt.encode(claims, key or hub.private_key, "RS256"))
    client = Github(auth=auth, base_url=hub.url, **AT_FULL_SPEED)
    return client.requester.requestJsonAndCheck("GET", "/app")[1]


@pytest.mark.parametrize("claims", [{"iss": "1"}, {"iat": 120}, {"exp": -1}, {"exp": 660}])
def test_a_jwt_with_a_bad_claim_is_refused(shop, claims):
    assert get_app(shop.hub)["slug"] == "gatecrew"
    with refused(401):
        get_app(shop.hub, **claims)


def test_a_jwt_signed_with_another_key_is_refused(shop):
    with refused(401):
        get_app(shop.hub, key=rsa.generate_private_key(65537, 2048))


def test_a_token_is_long_and_lasts_an_hour(shop):
    grant = shop.app.get_access_token(shop.hub.installation_id)

    assert grant.token.startswith(f"ghs_{shop.hub.app_id}_")
    assert grant.token.count(".") == 2 and len(grant.token) > 500
    assert grant.expires_at.timestamp() == pytest.approx(time.time() + 3600, abs=30)


def test_an_unknown_installation_gets_no_token(shop):
    with refused(404):
        shop.app.get_access_token(1)


@pytest.mark.parametrize(
    "narrowing",
    [
        {"repositories": ["acme/shop"]},
        {"repository_ids": [1]},
        {"permissions": {"workflows": "write"}},
        {"permissions": {"actions": "write"}},
    ],
)
def test_a_token_cannot_exceed_the_installation(shop, narrowing):
    with refused(422):
        shop.token(**narrowing)


def test_unknown_and_expired_tokens_are_refused(shop):
    assert shop.api.default_branch == "main"
    shop.hub.expire_tokens()

    for api in (shop.api, shop.api_with("ghs_unknown")):
        with refused(401):
            api.get_collaborator_permission("maintainer")


def test_a_token_narrowed_to_another_repository_finds_nothing(shop):
    other = shop.hub.create_repository("acme/other")
    api = shop.api_with(shop.token(repositories=["other"]))

    assert shop.hub.tokens[-1].repositories == [other.id]
    with refused(404):
        api.get_issue(shop.issue.number).create_comment("Hi")


def test_a_token_does_only_what_it_was_narrowed_to(shop):
    api = shop.api_with(shop.token(permissions={"issues": "read"}))

    assert api.get_issue(shop.issue.number).title == "Round the total"
    with refused(403):
        api.get_issue(shop.issue.number).create_comment("Hi")
    with refused(403):
        api.get_issue(shop.pull.number).complete()


def test_a_permission_taken_from_the_installation_is_taken_from_its_tokens(shop):
    api = shop.api
    del shop.hub.permissions["checks"]

    with refused(403):
        api.create_check_run("Gatecrew", shop.repo.tip("main"))


@pytest.mark.parametrize(
    ("role", "permission"),
    [("admin", "admin"), ("maintain", "write"), ("triage", "read"), ("none", "none")],
)
def test_a_role_is_reported_as_a_coarser_permission(shop, role, permission):
    shop.repo.person("contributor", role)

    assert shop.api.get_collaborator_permission("contributor") == permission


def test_an_unknown_user_has_no_permission_to_report(shop):
    with refused(404):
        shop.api.get_collaborator_permission("stranger")


@pytest.mark.parametrize(("after_effect", "landed"), [(False, 1), (True, 3)])
def test_an_arranged_failure_comes_before_or_after_the_write(shop, after_effect, landed):
    issue = shop.api.get_issue(shop.issue.number)
    shop.hub.fail("POST", "/comments$", 502, times=2, after_effect=after_effect)

    for _ in range(2):
        with refused(502):
            issue.create_comment("Hi")
    issue.create_comment("Hi")

    assert len(shop.issue.comments) == landed
    assert [exchange.status for exchange in shop.hub.exchanges[-3:]] == [502, 502, 201]


def test_a_callback_runs_once_and_may_call_the_api_itself(shop):
    ours = shop.api.get_issue(shop.issue.number)
    rival = shop.api_with(shop.token()).get_issue(shop.issue.number)
    shop.hub.before("POST", "/comments$", lambda: rival.create_comment("First"))

    ours.create_comment("Second")
    ours.create_comment("Third")

    assert [comment.body for comment in shop.issue.comments] == ["First", "Second", "Third"]


def test_an_error_in_a_callback_reaches_the_test(tmp_path):
    with pytest.raises(ZeroDivisionError), GitHub(tmp_path) as hub:
        hub.before("GET", "/app", lambda: 1 / 0)
        get_app(hub)
