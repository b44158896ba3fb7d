"""Real git against the stand-in, over HTTP."""

import random

import pytest

from bot.simulator.github.git import GitError
from tests.simulator.test_github_support import open_shop

shop = pytest.fixture(open_shop, name="shop")


@pytest.fixture
def clone(shop):
    clone = shop.clone()
    clone.check_out("main")
    return clone


def test_each_ref_update_is_recorded_with_who_made_it_and_how(shop, clone):
    first = clone.commit("a.py", message="Add a")
    clone.push("HEAD:refs/heads/work")
    shop.maintainer.pushes("work", {"b.py": "b\n"}, "Add b")
    clone.push("+HEAD:refs/heads/work")
    clone.push(":refs/heads/work")

    assert [(push.actor, push.fast_forward, push.subjects) for push in shop.repo.pushes] == [
        ("gatecrew[bot]", True, ("Add a",)),
        ("maintainer", True, ("Add b",)),
        ("gatecrew[bot]", False, ()),
        ("gatecrew[bot]", False, ()),
    ]
    assert (shop.repo.pushes[-1].before, shop.repo.pushes[-1].after) == (first, None)


@pytest.mark.parametrize("protocol", [0, 2])
def test_a_reachable_commit_can_be_fetched_by_its_sha(shop, protocol):
    older = shop.maintainer.pushes("topic", {"a.py": "1\n"})
    shop.maintainer.pushes("topic", {"a.py": "2\n"})
    clone = shop.clone()

    clone.git("-c", f"protocol.version={protocol}", "fetch", clone.url, older)

    assert clone.git("show", f"{older}:a.py") == "1"


def test_a_push_large_enough_to_be_chunked_arrives(shop, clone):
    sha = clone.commit("noise.bin", random.Random(0).randbytes(1_200_000))

    clone.push("HEAD:refs/heads/work")

    assert shop.repo.tip("work") == sha


def test_a_fetch_large_enough_to_be_gzipped_is_understood(shop):
    for number in range(25):
        shop.repo.git.commit(f"topic-{number}", None, {}, f"Root {number}", "maintainer")
    clone = shop.clone()

    clone.git("fetch", clone.url, "refs/heads/*:refs/remotes/origin/*")

    assert len(clone.git("branch", "--remotes").split()) == 26


def test_git_needs_a_live_token_for_this_repository(shop, clone):
    other = shop.hub.create_repository("acme/other")

    with pytest.raises(RuntimeError, match="Authentication failed"):
        shop.clone("ghs_unknown").check_out("main")
    with pytest.raises(RuntimeError, match="not found"):
        shop.clone(shop.token(repository_ids=[other.id])).check_out("main")
    shop.hub.expire_tokens()
    with pytest.raises(RuntimeError, match="Authentication failed"):
        clone.check_out("main")


def test_a_read_only_token_fetches_but_cannot_push(shop):
    clone = shop.clone(shop.token(permissions={"contents": "read"}))
    clone.check_out("main")

    with pytest.raises(RuntimeError, match="403"):
        clone.push("HEAD:refs/heads/work")

    assert shop.repo.branches == ["main"]


def test_changing_a_workflow_needs_the_workflows_permission(shop, clone):
    sha = clone.commit(".github/workflows/ci.yml")

    with pytest.raises(RuntimeError, match="`workflows` permission"):
        clone.push("HEAD:refs/heads/work")
    assert shop.repo.pushes == []

    shop.hub.permissions["workflows"] = "write"
    clone.git("push", shop.clone().url, "HEAD:refs/heads/work")
    assert shop.repo.tip("work") == sha


def test_building_on_a_persons_workflow_change_needs_no_permission(shop, clone):
    shop.maintainer.pushes("topic", {".github/workflows/ci.yml": "on: push\n"})
    clone.check_out("topic")
    sha = clone.commit("a.py")

    clone.push("HEAD:refs/heads/topic")

    assert shop.repo.tip("topic") == sha


def test_a_forks_head_is_kept_under_refs_pull_and_cannot_be_pushed_to(shop, clone):
    stranger = shop.repo.person("stranger", "none")
    stranger.pushes("topic", {"a.py": "1\n"}, fork=True)
    pull = stranger.opens_pull("topic", fork=True)
    newest = stranger.pushes("topic", {"a.py": "2\n"}, fork=True)

    assert clone.check_out("refs/pull/1/head") == pull.head == newest
    assert shop.repo.branches == ["main"]
    clone.commit("b.py")
    with pytest.raises(RuntimeError, match="hidden ref"):
        clone.push("HEAD:refs/pull/1/head")


def test_deleting_a_branch_closes_its_pull_request(shop, clone):
    pull = shop.pull

    clone.push(":refs/heads/topic")

    assert pull.state == "closed"
    assert clone.check_out("refs/pull/1/head") == pull.head


def test_a_person_can_push_just_before_the_app_does(shop, clone):
    clone.commit("a.py")
    shop.hub.before("POST", "git-receive-pack", lambda: shop.maintainer.pushes("work", {"b": ""}))

    with pytest.raises(RuntimeError, match="rejected"):
        clone.push("HEAD:refs/heads/work")

    assert [push.actor for push in shop.repo.pushes] == ["maintainer"]


def test_a_person_rewrites_a_branch_only_by_force(shop):
    pull, first = shop.pull, shop.pull.head
    files = {"README": None, 'odd "név".txt': b"text\n"}

    with pytest.raises(GitError, match="fast-forward"):
        shop.maintainer.pushes("topic", files, start="main")
    shop.maintainer.pushes("topic", files, "Start again\n\nWhy.", start="main", force=True)

    [commit] = shop.repo.commits("main..topic")
    assert (commit.sha, commit.author) == (pull.head, "maintainer")
    assert commit.message == "Start again\n\nWhy."
    assert shop.repo.files("topic") == ["cart.py", 'odd "név".txt']
    shop.maintainer.rewinds("topic", first)
    assert pull.head == first


def test_a_repository_can_start_from_a_commit_in_a_local_one(shop, clone):
    wanted = clone.commit("a.py", b"wanted\n")
    clone.commit("a.py", b"later\n")

    copy = shop.hub.create_repository(
        "acme/copy", source=clone.folder, commit=wanted[:10], default_branch="trunk"
    )

    assert (copy.tip("trunk"), copy.read("trunk", "a.py")) == (wanted, "wanted\n")
