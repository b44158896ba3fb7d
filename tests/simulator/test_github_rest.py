"""Issues, pull requests and check runs, through PyGithub."""

import pytest

from tests.simulator.test_github_support import open_shop, refused

shop = pytest.fixture(open_shop, name="shop")


def test_comments_come_thirty_to_a_page_and_a_hundred_at_most(shop):
    texts = [f"Comment {number}" for number in range(101)]
    for text in texts:
        shop.maintainer.comments(shop.issue, text)

    assert [comment.body for comment in shop.api.get_issue(1).get_comments()] == texts
    assert [len(page.response) for page in shop.hub.exchanges[-4:]] == [30, 30, 30, 11]
    assert len(shop.send("GET", "issues/1/comments?per_page=500")) == 100


@pytest.mark.parametrize("body", [" ", "x" * 65_537], ids=["blank", "too long"])
def test_a_comment_needs_a_body_that_fits(shop, body):
    issue = shop.api.get_issue(shop.issue.number)
    comment = issue.create_comment("é" * 65_536)

    for write in (issue.create_comment, comment.edit):
        with refused(422):
            write(body)


def test_a_repeated_reaction_is_the_same_reaction(shop):
    comment = shop.maintainer.comments(shop.issue, "/gatecrew help")

    for _ in range(2):
        shop.api.get_issue(1).get_comment(comment.id).create_reaction("eyes")

    assert [exchange.status for exchange in shop.hub.exchanges[-2:]] == [201, 200]
    assert (comment.reactions, shop.issue.reactions) == (["eyes"], [])


def test_only_a_label_that_is_there_can_be_removed(shop):
    issue = shop.api.get_issue(shop.issue.number)
    issue.add_to_labels("gatecrew:fix", "bug", "bug")
    issue.remove_from_labels("gatecrew:fix")

    assert shop.issue.labels == ["bug"]
    with refused(404):
        issue.remove_from_labels("gatecrew:fix")


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"head": "acme:topic"}, "already exists"),
        ({"head": "absent"}, "head branch absent does not exist"),
        ({"base": "absent"}, "base branch absent does not exist"),
        ({"head": "main", "base": "topic"}, "No commits between"),
        ({"body": "x" * 65_537}, "body"),
    ],
)
def test_a_pull_request_that_cannot_be_opened_is_refused(shop, changes, reason):
    existing = shop.pull

    with refused(422, reason):
        shop.api.create_pull(**{"base": "main", "head": "topic", "title": "Tax", **changes})

    assert shop.repo.pulls == [existing]


def test_a_repository_can_refuse_drafts(shop):
    shop.repo.allows_drafts = False
    shop.maintainer.pushes("work", {"tax.py": ""})

    with refused(422, "Draft"):
        shop.api.create_pull("main", "work", title="Tax", draft=True)
    assert shop.api.create_pull("main", "work", title="Tax").user.login == "gatecrew[bot]"


def test_pull_requests_are_found_by_head_state_and_commit(shop):
    def numbers(pulls):
        return [pull.number for pull in pulls]

    first_commit = shop.pull.head
    shop.maintainer.pushes("topic", {"tax.py": ""})
    stranger = shop.repo.person("stranger", "none")
    stranger.pushes("topic", {"tax.py": ""}, fork=True)
    stranger.opens_pull("topic", fork=True)

    assert numbers(shop.api.get_pulls(head="acme:topic")) == [1]
    assert numbers(shop.api.get_pulls(head="topic")) == [2, 1]
    assert numbers(shop.api.get_commit(first_commit).get_pulls()) == [1]
    assert shop.api.get_pull(2).head.repo.full_name == "stranger/shop"
    shop.api.get_pull(1).edit(state="closed")
    assert numbers(shop.api.get_pulls()) == [2]
    assert numbers(shop.api.get_pulls(state="closed")) == [1]


def test_an_issue_is_not_a_pull_request(shop):
    with refused(404):
        shop.api.get_pull(shop.issue.number).complete()


def test_a_conclusion_completes_a_check_and_a_new_commit_has_none(shop):
    output = {"title": "Reviewing", "summary": "x" * 65_535}
    run = shop.api.create_check_run("Gatecrew", shop.pull.head, status="in_progress", output=output)

    run.edit(conclusion="success", output={"summary": "Approved"})

    check = shop.pull.check
    assert (check.status, check.conclusion) == ("completed", "success")
    assert (check.title, check.summary) == ("Reviewing", "Approved")
    shop.maintainer.pushes("topic", {"tax.py": ""})
    assert shop.pull.check is None


def test_only_the_latest_check_of_each_name_is_listed_unless_all_are_asked_for(shop):
    def listed(query=""):
        return [
            run["id"] for run in shop.send("GET", f"commits/main/check-runs?{query}")["check_runs"]
        ]

    sha = shop.repo.tip("main")
    old, other, new = (shop.api.create_check_run(name, sha).id for name in ("A", "B", "A"))

    assert set(listed()) == {new, other}
    assert listed("check_name=A&filter=all") == [new, old]
    assert listed("app_id=1") == []


@pytest.mark.parametrize(
    "fields",
    [
        {"status": "waiting"},
        {"status": "completed"},
        {"conclusion": "passed"},
        {"conclusion": "stale"},
        {"output": {"title": "T", "summary": "x" * 65_536}},
        {"output": {"title": "T", "summary": "S", "text": "x" * 65_536}},
        {"output": {"title": "T", "summary": "S", "annotations": [{}] * 51}},
        {"actions": [{"label": "x" * 21, "identifier": "fix", "description": "Fix"}]},
    ],
)
def test_a_bad_check_is_neither_created_nor_updated(shop, fields):
    sha = shop.repo.tip("main")
    run = shop.api.create_check_run("Gatecrew", sha)

    with refused(422):
        shop.api.create_check_run("Gatecrew", sha, **fields)
    with refused(422):
        run.edit(**fields)

    assert [(check.status, check.title) for check in shop.repo.checks(sha)] == [("queued", None)]


def test_a_new_check_needs_a_known_commit_and_a_title_for_its_output(shop):
    with refused(422, "No commit"):
        shop.api.create_check_run("Gatecrew", "1" * 40)
    with refused(422, "title"):
        shop.api.create_check_run("Gatecrew", shop.repo.tip("main"), output={"summary": "S"})
