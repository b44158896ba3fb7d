"""GitHub Enterprise Server, behind a proxy and a private CA."""

import pytest

from tests.support.cast import priced, verdict
from tests.support.enterprise import Enterprise
from tests.support.newcomer import Newcomer
from tests.support.world import wait_until


@pytest.fixture
def company(tmp_path, bare_hub, cast):
    with Enterprise(tmp_path, bare_hub, cast.api.url) as company:
        yield company


@pytest.fixture
def person(company):
    with Newcomer() as person:
        person.trust_env, person.verify = False, str(company.ca_file)
        person.proxies = {"https": company.proxy}
        yield person


@pytest.mark.usefixtures("sandbox")
def test_set_up_and_a_feature_need_only_the_standard_variables(
    company, person, first_run, bare_hub, cast
):
    server = first_run(**company.environment)
    person.open(person.creates_app(server.links[0]))
    server.logs("Taking webhooks")
    assert "/github-apps/" in person.follows_button().url
    person.submit()

    repo, maintainer = bare_hub.repo, bare_hub.repo.person("maintainer")
    repo.ci.finishes(repo.tip("main"), "lint", "success")
    cast.developer.writes(priced(2)).writes(priced(3), fixes=["CI1"])
    for judge in (cast.critic, cast.reviewer):
        judge.script.always(verdict("approved"))
    maintainer.labels(maintainer.opens_issue("Raise the price"), "gatecrew")
    wait_until(lambda: repo.check_runs and "own checks" in (repo.check_runs[-1].title or ""))
    (pull,), first = repo.pulls, repo.pulls[0].head
    repo.ci.finishes(first, "lint", "failure", log="##[error]The price must be odd")
    wait_until(lambda: pull.head != first)
    repo.ci.finishes(pull.head, "lint", "success")
    wait_until(lambda: not pull.draft)

    assert "must be odd" in cast.developer.briefs[1]
    for part in (
        "/api/v3/repos/",
        "/api/graphql",
        "upload-pack",
        "receive-pack",
        "/log-store/",
        "/v1/messages",
    ):
        assert any(part in path for path in company.served), part


@pytest.mark.parametrize(
    ("variable", "value", "advice"),
    [
        ("SSL_CERT_FILE", "", "set SSL_CERT_FILE"),
        ("GATECREW_GITHUB_URL", "{}", "https://HOST/api/v3"),
    ],
)
def test_no_app_is_created_that_could_not_be_fetched(
    company, person, first_run, variable, value, advice
):
    server = first_run(**company.environment | {variable: value.format(company.github)})

    page = person.asks_for_app(server.links[0])

    assert (page.status_code, advice in page.text) == (400, True)
