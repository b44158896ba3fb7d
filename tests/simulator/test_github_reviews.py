"""Reviews and their threads, through PyGithub."""

import pytest

from tests.simulator.test_github_support import (
    MARK_READY,
    RESOLVE,
    THREADS,
    numbered,
    open_shop,
    refused,
)

shop = pytest.fixture(open_shop, name="shop")


def threads(shop, **page):
    data = shop.graphql(THREADS, number=shop.pull.number, **page)
    return data["repository"]["pullRequest"]["reviewThreads"]


def test_comments_anywhere_in_a_hunk_become_threads(shop):
    shop.review(
        {"line": 7},
        {"line": 42},
        {"line": 10, "side": "LEFT"},
        {"start_line": 27, "line": 33},
        {"start_line": 10, "start_side": "LEFT", "line": 10, "side": "RIGHT"},
    )

    assert [thread.line for thread in shop.pull.threads] == [7, 42, 10, 33, 10]
    assert shop.pull.reviews[0].comments[2].side == "LEFT"


@pytest.mark.parametrize(
    "anchor",
    [
        {"line": 6},
        {"line": 14},
        {"line": 43},
        {"line": 42, "side": "LEFT"},
        {"line": 1, "path": "README"},
        {"start_line": 10, "line": 30},
        {"start_line": 10, "line": 10},
    ],
    ids=str,
)
def test_one_bad_anchor_fails_the_whole_review_without_being_named(shop, anchor):
    with refused(422, "Line could not be resolved") as refusal:
        shop.review({"line": 10}, anchor)

    assert anchor.get("path", "cart.py") not in str(refusal.value)
    assert shop.pull.reviews == shop.pull.threads == []


def test_what_the_base_changed_since_is_not_in_the_diff(shop):
    pull = shop.pull
    shop.maintainer.pushes("main", {"cart.py": numbered(changed=[20])})
    shop.maintainer.pushes(pull.branch, {"tax.py": ""})

    with refused(422):
        shop.review({"line": 20})


def test_a_renamed_file_takes_comments_on_its_changes_under_its_new_name(shop):
    shop.maintainer.pushes(shop.pull.branch, {"cart.py": None, "[a] é.py": numbered(changed=[20])})

    shop.review({"path": "[a] é.py", "line": 20})
    for anchor in ({"path": "[a] é.py", "line": 1}, {"path": "cart.py", "line": 20}):
        with refused(422):
            shop.review(anchor)


def test_an_earlier_commit_is_reviewed_against_its_own_diff(shop):
    earlier = shop.pull.head
    shop.maintainer.pushes("topic", {"cart.py": numbered(changed=[20])})

    shop.review({"line": 10}, commit=earlier)

    assert shop.pull.reviews[0].commit_id == earlier


def test_a_commit_outside_the_pull_request_cannot_be_reviewed(shop):
    dropped = shop.pull.head
    shop.maintainer.pushes("topic", {"tax.py": ""}, start="main", force=True)

    for commit in (dropped, shop.repo.tip("main")):
        with refused(422, "not part of the pull request"):
            shop.review(commit=commit)


@pytest.mark.parametrize("event", ["APPROVE", "REQUEST_CHANGES"])
def test_the_app_judges_other_pull_requests_but_not_its_own(shop, event):
    shop.review(event=event)
    shop.maintainer.closes(shop.pull)
    own = shop.api.create_pull("main", "topic", title="Ours")

    with refused(422, "your own pull request"):
        own.create_review(body="Findings", event=event)


@pytest.mark.parametrize("body", ["", "x" * 65_537], ids=["empty", "too long"])
def test_a_review_needs_a_body_that_fits(shop, body):
    with refused(422, "body"):
        shop.review(body=body)


def test_a_review_left_pending_blocks_the_next(shop):
    assert shop.send("POST", f"pulls/{shop.pull.number}/reviews", body="Hi")["state"] == "PENDING"
    with refused(422, "pending"):
        shop.review()


def test_threads_are_paged_and_resolved(shop):
    shop.review({"line": 10, "body": "First"}, {"line": 30, "body": "Second"})

    first = threads(shop, first=1)
    second = threads(shop, first=1, after=first["pageInfo"]["endCursor"])
    shop.graphql(RESOLVE, id=second["nodes"][0]["id"])

    assert [page["pageInfo"]["hasNextPage"] for page in (first, second)] == [True, False]
    assert second["nodes"][0]["comments"]["nodes"] == [{"body": "Second", "viewerDidAuthor": True}]
    assert [thread.resolved for thread in shop.pull.threads] == [False, True]


@pytest.mark.parametrize("first", [None, 101])
def test_a_page_of_threads_needs_a_size_within_the_limit(shop, first):
    with refused(400, "first"):
        threads(shop, first=first)


def test_both_mutations_need_write_access_to_contents(shop):
    shop.review({"line": 10})
    shop.hub.permissions["contents"] = "read"

    for mutation, node in ((RESOLVE, shop.pull.threads[0]), (MARK_READY, shop.pull)):
        with refused(400, "FORBIDDEN"):
            shop.graphql(mutation, id=node.node_id)


def test_an_unknown_thread_is_not_found(shop):
    with refused(404):
        shop.graphql(RESOLVE, id=shop.pull.node_id)
