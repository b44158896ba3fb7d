"""`gatecrew review --pr`, against the GitHub stand-in."""

import json

import pytest
from typer.testing import CliRunner

from bot.cli.main import app
from tests.support.cast import finding, priced

JSON = ("--format", "json")


@pytest.mark.parametrize("end", ["open", "closed", "merge", "squash", "rebase"])
def test_it_reads_the_diff_that_the_pull_request_had_and_writes_nothing(hosted, cast, end):
    pull = hosted.pull_request(fork=end == "squash", draft=end == "open")
    hosted.maintainer.pushes("main", {"before.py": "a = 1\n"})
    if end == "closed":
        hosted.maintainer.closes(pull)
    elif end != "open":
        hosted.maintainer.merges(pull, end)
    if end == "squash":
        hosted.stranger.deletes_fork()
    elif end != "open":
        hosted.maintainer.deletes_branch("topic")
    hosted.maintainer.pushes("main", {"after.py": "b = 1\n"})
    cast.critic.rejects(finding("Too cheap"))
    cast.reviewer.approves()

    result = hosted.review(pull, *JSON)

    report = json.loads(result.stdout)
    assert (result.exit_code, report["head"]) == (1, pull.head)
    assert [file["path"] for file in report["files"]] == ["shop.py"]
    assert "return 2" in cast.critic.briefs[0]
    assert {exchange.method for exchange in hosted.hub.exchanges} == {"GET"}


def test_rules_and_config_are_the_bases_and_the_token_is_kept_nowhere(hosted, cast):
    hosted.maintainer.pushes("main", {"AGENTS.md": "Prices are whole numbers.\n"})
    issue = hosted.maintainer.opens_issue("Charge double")
    own_config = {".github/gatecrew.toml": '[review]\nskip = ["shop.py"]\n'}
    pull = hosted.pull_request(priced(2) | own_config, body=f"Closes #{issue.number}")
    cast.critic.approves(finding(f"It could print {hosted.token}", "minor"))
    cast.reviewer.approves()

    result = hosted.review(pull, *JSON, GITHUB_TOKEN=None, GH_TOKEN=f"{hosted.token}\n")

    assert result.exit_code == 0
    assert {file["status"] for file in json.loads(result.stdout)["files"]} == {"reviewed"}
    assert "Prices are whole numbers." in cast.reviewer.briefs[0]
    assert "Charge double" in cast.critic.briefs[0]
    assert hosted.token not in result.output
    kept = [file for file in (hosted.folder / "home").rglob("*") if file.is_file()]
    assert kept and not any(hosted.token.encode() in file.read_bytes() for file in kept)


def test_a_public_repository_needs_no_token(hosted, cast):
    pull = hosted.pull_request()
    refused = hosted.review(pull, GITHUB_TOKEN=None)
    assert refused.exit_code == 2
    assert "If the repository is private, set GITHUB_TOKEN" in refused.stderr

    hosted.repo.private = False
    cast.both_approve()
    assert hosted.review(pull, GITHUB_TOKEN=None).exit_code == 0


def test_posting_twice_posts_once(hosted, cast):
    pull = hosted.pull_request()
    cast.critic.rejects(finding("Too cheap")).rejects(holds=["C1"])
    cast.reviewer.approves().approves()

    assert [hosted.review(pull, "--post").exit_code for _ in range(2)] == [1, 1]

    assert [review.author for review in pull.reviews] == ["maintainer"]
    assert len(pull.threads) == 1


def test_a_refused_post_still_prints_the_result(hosted, cast):
    cast.critic.rejects(finding("Too cheap"))
    cast.reviewer.approves()
    token = hosted.hub.personal_token("maintainer", read_only=True)

    result = hosted.review(hosted.pull_request(), "--post", GITHUB_TOKEN=token)

    assert result.exit_code == 2
    assert "Too cheap" in result.stdout
    assert "needs write access to pull requests" in result.stderr


@pytest.mark.parametrize(
    ("args", "env", "words"),
    [
        (["--post"], {"GITHUB_TOKEN": None}, "GITHUB_TOKEN is not set"),
        ([], {"GITHUB_TOKEN": "two words"}, "GITHUB_TOKEN: a token has no spaces"),
        (["--base", "main"], {}, "cannot go with"),
    ],
)
def test_bad_input_is_refused_before_any_request(hosted, args, env, words):
    result = hosted.review(hosted.pull_request(), *args, **env)

    assert (result.exit_code, list(hosted.hub.exchanges)) == (2, [])
    assert words in result.stderr


def test_an_address_on_another_host_is_refused(hosted, cast):
    env = {"GATECREW_GITHUB_URL": hosted.hub.url, "GITHUB_TOKEN": hosted.token}
    elsewhere = f"{cast.api.url}/acme/shop/pull/1"

    result = CliRunner().invoke(app, ["review", "--pr", elsewhere], env=env)

    assert (result.exit_code, list(hosted.hub.exchanges)) == (2, [])
    assert "GATECREW_GITHUB_URL" in result.stderr
