"""A mirror in which git was stopped half-way is still good."""

from contextlib import suppress

import pytest

from bot.core.errors import OutageError
from bot.simulator.github import GitHub
from bot.workspace.remote import Remote
from bot.workspace.repository import Repository
from tests.support.cast import FILES


@pytest.fixture
def repo(tmp_path):
    with GitHub(tmp_path / "github") as hub:
        yield hub.create_repository("acme/shop", FILES)


@pytest.fixture
def mirror(tmp_path):
    return Repository.at(tmp_path / "mirror.git")


def price_after_obtaining(repo, mirror):
    head = repo.tip("main")
    return Remote(mirror, str(repo.path)).obtain(head).git("show", f"{head}:shop.py").decode()


def test_a_fetch_that_ends_between_a_commit_and_its_files_is_made_again(repo, mirror):
    blob = repo.git("rev-parse", "main:shop.py")
    # Git stops on reaching this, and leaves what it would if it were killed there.
    (obstacle := mirror.path / "objects" / blob[:2]).touch()
    with suppress(OutageError):
        Remote(mirror, str(repo.path)).obtain(repo.tip("main"))
    obstacle.unlink()

    assert price_after_obtaining(repo, mirror) == FILES["shop.py"]


def test_a_lock_that_git_left_behind_holds_up_no_more_than_one_try(repo, mirror):
    (refs := mirror.path / "refs/fetched").mkdir()
    (refs / f"{repo.tip('main')}.lock").touch()
    with suppress(OutageError):
        Remote(mirror, str(repo.path)).obtain(repo.tip("main"))

    assert price_after_obtaining(repo, mirror) == FILES["shop.py"]
