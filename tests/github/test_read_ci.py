"""Reading a repository's own CI from the GitHub stand-in."""

from contextlib import closing

import pytest

from bot.core.ci import CiFailure, CiReport
from bot.core.errors import OutageError
from bot.github import api
from bot.github.ci import MAX_DETAILS, MAX_LOG_BYTES, read_ci
from bot.github.repository import GitHubRepository
from tests.contract.descriptions import INSTALLED, violations
from tests.simulator.test_github_support import open_shop
from tests.support.app import app_on, origin_of
from tests.support.job_logs import pytest_log

shop = pytest.fixture(open_shop, name="shop")


class Commits:
    def __init__(self, shop):
        self.hub, self.repo, self.ci = shop.hub, shop.repo, shop.repo.ci
        self.head, self.base = shop.pull.head, shop.pull.base_sha
        self.app, self.origin = app_on(self.hub, shop.folder), origin_of(self.hub, self.repo)

    def read(self):
        seen = len(self.hub.exchanges)
        with closing(GitHubRepository(self.app, self.origin)) as github:
            report = read_ci(github, self.head, self.base)
        self.requests = [e.path for e in self.hub.exchanges[seen:] if e.path.startswith("/repos")]
        return report

    def failure(self):
        (failure,) = self.read().failures
        return failure


@pytest.fixture
def at(shop):
    yield Commits(shop)
    assert not INSTALLED or violations(shop.hub) == []


def test_gatecrews_own_check_is_no_ci(shop, at):
    for commit in (at.head, at.base):
        shop.api.create_check_run("Gatecrew", commit, conclusion="failure")

    assert at.read() == CiReport()
    assert len(at.requests) == 4


def test_ci_is_expected_if_the_base_has_a_status_or_a_check(at):
    at.ci.status(at.base, "deploy", "success")
    assert at.read() == CiReport(is_expected=True)

    at.ci.finishes(at.base, "test", "success")
    assert at.read() == CiReport(is_expected=True)
    assert len(at.requests) == 3


def test_the_latest_word_counts_and_what_was_skipped_does_not(at):
    for conclusion in ("failure", "success"):
        at.ci.finishes(at.head, "test", conclusion)
        at.ci.status(at.head, "deploy", conclusion)
    at.ci.finishes(at.head, "docs", "skipped")
    at.ci.finishes(at.head, "advice", "neutral")

    assert at.read() == CiReport(passed=("test", "deploy"), is_expected=True)
    assert len(at.requests) == 3
    assert at.repo.check_runs == []


def test_no_details_are_read_while_anything_is_pending(at):
    at.ci.finishes(at.head, "lint", "failure", "Boom")
    at.ci.finishes(at.head, "release", "action_required")
    at.ci.starts(at.head, "test")
    at.ci.status(at.head, "deploy", "pending")

    report = at.read()

    assert report.pending == ("release", "test", "deploy")
    assert report.failures == (CiFailure(name="lint"),)
    assert len(at.requests) == 3


def test_a_workflow_between_two_jobs_is_pending(at):
    at.ci.finishes(at.head, "build", "success").run.has_more = True

    assert at.read().pending == ("CI",)


def test_two_workflows_may_share_a_job_name(at):
    at.ci.finishes(at.base, "test", "failure", workflow="Web")
    at.ci.finishes(at.head, "test", "failure", workflow="API")
    at.ci.finishes(at.head, "test", "success", workflow="Web")

    failure = at.failure()

    assert (failure.name, failure.on_base) == ("API / test", False)
    assert at.read().passed == ("Web / test",)


def test_a_workflow_that_was_triggered_again_leaves_no_failure_behind(at):
    at.ci.finishes(at.head, "test", "cancelled")
    at.ci.triggers(at.head)
    at.ci.finishes(at.head, "test", "success")

    assert at.read() == CiReport(passed=("test",), is_expected=True)


def test_every_page_is_read(at):
    for number in range(101):
        at.ci.finishes(at.head, f"job {number}", "success")

    assert len(at.read().passed) == 101


def test_a_failure_has_its_place_its_annotations_and_its_log(at):
    elsewhere = [".github", "/usr/lib/x.py", "../x.py", "node_modules/x/y.js", "C:\\x.py"]
    annotations = [*((path, 1, "Odd") for path in elsewhere), ("cart.py", 10, "Off by one")]
    at.ci.finishes(at.head, "test", "failure", pytest_log("rounds"), annotations)

    failure = at.failure()

    assert (failure.path, failure.line, failure.on_base) == ("cart.py", 10, False)
    assert "cart.py:10: Off by one" in failure.details
    assert "assert 9 == 10" in failure.details


def test_a_failure_says_how_it_ended(at):
    at.ci.finishes(at.head, "a", "cancelled")
    at.ci.finishes(at.head, "b", "timed_out")
    at.ci.status(at.head, "c", "error", "No runner")

    assert [failure.details for failure in at.read().failures] == [
        "It was cancelled.",
        "It timed out.",
        "It ended in an error.\n\nNo runner",
    ]


@pytest.mark.parametrize(
    ("head", "on_base"),
    [
        ({"log": pytest_log("old", passing=310, n=40)}, True),
        ({"log": pytest_log("old", "new")}, False),
        ({"annotations": [("cart.py", 14, "Old")]}, True),
        ({"annotations": [("cart.py", 10, "Old"), ("cart.py", 30, "New")]}, False),
        ({}, True),
    ],
)
def test_a_job_that_was_already_red_is_chased_for_a_new_error_only(at, head, on_base):
    at.ci.finishes(at.base, "test", "failure", pytest_log("old"), [("cart.py", 10, "Old")])
    at.ci.finishes(at.head, "test", "failure", **head)

    assert at.failure().on_base == on_base


def test_a_job_that_was_cancelled_on_the_base_excuses_no_failure(at):
    at.ci.finishes(at.base, "test", "cancelled")
    at.ci.finishes(at.head, "test", "failure", pytest_log("new"))

    assert not at.failure().on_base


def test_five_failures_are_read_and_cancelled_jobs_come_last(at):
    for name in "abcdefg":
        at.ci.finishes(at.head, name, "failure" if name == "g" else "cancelled", f"Log of {name}")

    failures = at.read().failures

    assert [each.name for each in failures if "Log of" in each.details] == list("abcdg")
    assert sum(path.endswith("/logs") for path in at.requests) == 5


def test_of_a_huge_log_only_the_end_is_fetched(at, monkeypatch):
    monkeypatch.setattr(api, "MAX_DOWNLOAD_BYTES", MAX_LOG_BYTES)
    log = f"{'é' * 999}\n" * 2000 + pytest_log(*range(200))
    at.ci.finishes(at.head, "test", "failure", log, [("cart.py", 1, "x" * 900)] * 150)

    details = at.failure().details

    assert "200 failed" in details
    assert len(details) <= MAX_DETAILS


def test_what_is_gone_or_forbidden_is_said_to_be(at):
    at.ci.finishes(at.head, "test", "failure", annotations=[("cart.py", 1, "Odd")]).log = None
    at.hub.fail("GET", "/annotations", 403)
    details = at.failure().details
    assert "annotations could not be read: forbidden" in details
    assert "log could not be read: gone" in details

    del at.hub.permissions["actions"]
    assert "log could not be read: forbidden" in at.failure().details


@pytest.mark.parametrize("path", ["/status", "/actions/runs", "/annotations", "/logs", "log-store"])
def test_an_outage_is_no_verdict(at, path):
    at.ci.finishes(at.head, "test", "failure", "Boom", [("cart.py", 1, "Odd")])
    at.hub.fail("GET", path, 503)

    with pytest.raises(OutageError):
        at.read()
