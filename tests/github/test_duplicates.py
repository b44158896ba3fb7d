"""A process freezes after its ownership check, another finishes its job, and then it wakes."""

from contextlib import closing, nullcontext
from types import SimpleNamespace

import pytest

from bot.core.check import Check
from bot.github.posts import WITHDRAWN_REVIEW
from bot.github.records import LineComment, Review
from bot.github.repository import GitHubRepository
from bot.workspace.remote import Remote
from bot.workspace.repository import Repository
from tests.contract.descriptions import INSTALLED, violations
from tests.simulator.test_github_support import open_shop
from tests.support.app import app_on, origin_of

shop = pytest.fixture(open_shop, name="shop")

MARKER = "<!-- gatecrew run post -->"
REVIEW = Review({MARKER: "Findings"}, [LineComment("cart.py", "RIGHT", (10, 10), "Look")])


class Ousted(BaseException):
    pass


class Ownership:
    is_lost = False

    def lock(self, _name):
        return nullcontext()  # a frozen process loses its locks

    def check_ownership(self):
        if self.is_lost:
            raise Ousted


@pytest.fixture
def pair(shop):
    origin, ownership = origin_of(shop.hub, shop.repo), Ownership()
    with (
        closing(GitHubRepository(app_on(shop.hub, shop.folder, ownership), origin)) as frozen,
        closing(GitHubRepository(app_on(shop.hub, shop.folder, Ownership()), origin)) as heir,
    ):

        def race(path, write, meanwhile=None, dies=False):
            """One that dies never learns of its loss, and so tidies nothing."""

            def take_over():
                ownership.is_lost = not dies
                (meanwhile or write)(heir)

            shop.hub.before("POST", path, take_over)
            with nullcontext() if dies else pytest.raises(Ousted):
                write(frozen)

        yield SimpleNamespace(frozen=frozen, heir=heir, race=race, ownership=ownership)
    assert not INSTALLED or violations(shop.hub) == []


def arranged(shop, kind):
    """The path that is posted to, the write, and the list in which it lands."""
    pull = shop.pull
    if kind == "status":
        return "/comments$", lambda to: to.comment(pull.number, MARKER, "Hello"), pull.comments
    if kind == "comment":
        return "/comments$", lambda to: to.reply(pull.number, None, MARKER, "Hello"), pull.comments
    if kind == "review":
        return "/reviews$", lambda to: to.review(pull.number, pull.head, [REVIEW]), pull.threads
    thread = shop.maintainer.comments_on_line(pull, "cart.py", 10, "Why?")
    return "/replies$", lambda to: to.reply(pull.number, thread.id, MARKER, "So"), thread.replies


@pytest.mark.parametrize("dies", [False, True])
@pytest.mark.parametrize("kind", ["status", "comment", "reply", "review"])
def test_a_late_post_is_removed_by_its_author_or_at_the_next_listing(shop, pair, kind, dies):
    path, write, posts = arranged(shop, kind)

    pair.race(path, write, dies=dies)
    if dies:
        assert len(posts) == 2
        write(pair.heir)

    assert len(posts) == 1
    if kind == "review":
        bodies = [review.body for review in shop.pull.reviews]
        assert bodies == [f"{MARKER}\nFindings", WITHDRAWN_REVIEW]
        assert posts[0].review is shop.pull.reviews[0]


def test_tidying_spares_peoples_posts_and_the_threads_that_they_have_answered(shop, pair):
    path, review, threads = arranged(shop, "review")
    pair.race(path, review, dies=True)
    shop.maintainer.replies(threads[1], "Will do")
    for _ in range(2):
        shop.maintainer.comments(shop.pull, f"{MARKER}\nCopied")

    review(pair.heir)
    pair.heir.reply(shop.pull.number, None, MARKER, "Ours")

    assert (len(threads), len(shop.pull.comments)) == (2, 3)


def test_an_edit_of_a_comment_that_was_tidied_away_goes_to_the_one_that_stayed(shop, pair):
    path, write, comments = arranged(shop, "status")
    pair.race(path, write, dies=True)
    repeat = comments[1].id
    write(pair.heir)

    pair.heir.comment(shop.pull.number, MARKER, "Done", known=repeat)

    assert [comment.body for comment in comments] == [f"{MARKER}\nDone"]


def test_a_late_pull_request_does_not_reopen_what_a_person_has_closed(shop, pair):
    head = shop.maintainer.pushes("feature", {"tax.py": "RATE = 0\n"})

    def open_it(github):
        return github.open_draft("feature", head, "main", "Tax", "Why")

    pair.race("/pulls$", open_it, lambda to: shop.maintainer.closes(shop.repo.issues[open_it(to)]))

    assert [pull.state for pull in shop.repo.pulls] == ["closed", "closed"]


def test_a_pull_request_that_another_process_has_just_opened_is_adopted(shop, pair):
    head, numbers = shop.maintainer.pushes("feature", {"tax.py": "RATE = 0\n"}), []

    def open_it(github):
        numbers.append(github.open_draft("feature", head, "main", "Tax", "Why"))

    pair.race("/pulls$", open_it, dies=True)

    assert numbers == [pull.number for pull in shop.repo.pulls] * 2


def test_a_repeated_check_run_is_concluded_with_the_real_one(shop, pair):
    head = shop.pull.head
    pair.race(
        "/check-runs$", lambda to: to.set_check(head, Check("in_progress", "Busy"), "-"), dies=True
    )

    pair.heir.set_check(head, Check("failure", "Blocked"), "-")

    assert [run.conclusion for run in shop.repo.checks(head)] == ["failure", "failure"]


def test_a_job_that_was_lost_writes_nothing(shop, pair):
    pull, access = shop.pull, pair.frozen.app.access(origin_of(shop.hub, shop.repo))
    draft = shop.maintainer.opens_pull("topic", base=_release(shop), draft=True)
    remote = Remote(Repository.at(shop.folder / "mirror.git"), "", access=access)
    remote.obtain(pull.head)
    pair.ownership.is_lost, before = True, len(shop.hub.timeline)

    for write in (
        lambda: pair.frozen.react(pull.number),
        lambda: pair.frozen.set_label(pull.number, "bug", present=True),
        lambda: pair.frozen.set_check(pull.head, Check("success", "Approved"), "-"),
        lambda: pair.frozen.mark_ready(draft.number),
        lambda: remote.advance("copy", None, pull.head),
        *(lambda kind=kind: arranged(shop, kind)[1](pair.frozen) for kind in ("status", "review")),
    ):
        with pytest.raises(Ousted):
            write()

    assert shop.hub.timeline[before:] == []


def _release(shop):
    shop.maintainer.pushes("release", {"VERSION": "1\n"})
    return "release"
