"""One branch's run leaves nothing that another's uses."""

import os

import pytest

from bot.workspace.checkout import Checkout
from bot.workspace.workshop import Workshop

SETUP = "cat deps/* > /env/seen; mkdir node_modules; cp /env/seen node_modules"
SEEN = "cat /env/seen node_modules/seen"


class Shop:
    def __init__(self, project, sandbox, folder):
        self.main = project.commit({"deps/list.in": "main "})
        self.repository = Checkout(project.path).borrow(folder / "borrowed.git")
        self.workshop = Workshop(sandbox, folder / "workshop")

    def install(self, approved=None):
        trusted = self.repository.with_texts(self.main, approved or {})
        return self.workshop.set_up(self.repository, trusted, SETUP)

    def run(self, command, approved=None):
        with self.workshop.worktree(self.repository) as worktree:
            worktree.show(self.main)
            return self.workshop.run(command, worktree, self.install(approved), 60).output


@pytest.fixture
def shop(project, sandbox, tmp_path):
    return Shop(project, sandbox, tmp_path)


@pytest.mark.parametrize("path", ["deps/list.in", "deps/requirements.txt"])
def test_what_was_approved_for_one_branch_is_installed_for_no_other(shop, path):
    assert "first" in shop.run(SEEN, {path: "first "})
    assert "first" not in shop.run(SEEN, {path: "second "})
    assert shop.run(SEEN) == "main main "


def test_nothing_that_a_command_writes_reaches_the_next_run(shop):
    places = "/env node_modules node_modules/.cache /cache /tmp /dev/shm ."
    wrote = shop.run(
        f"for d in {places}; do touch $d/left && echo $d; done 2>/dev/null; "
        "for f in /env/seen node_modules/seen; do ln $f link; echo > link; echo > $f; done 2>&-"
    )

    assert wrote.split() == places.split()[2:]
    assert shop.run(f"find {places} -name left; {SEEN}") == "main main "


def test_an_installation_is_made_once_and_each_use_is_recorded(shop):
    kept = shop.install().environment.parent
    os.utime(kept, (0, 0))

    assert shop.install().environment.parent == kept
    assert kept.stat().st_mtime > 0


@pytest.mark.parametrize(
    "make", ["mkfifo", "ln -s /dev/null", "mkdir", "echo '[' >", "echo '[]' >", "echo '{}' >"]
)
def test_the_host_reads_what_set_up_left_with_care(shop, make):
    record = "/env/site-packages/a.dist-info"
    setup = f"mkdir -p {record}; {make} {record}/direct_url.json"

    assert shop.workshop.set_up(shop.repository, shop.main, setup).environment.is_dir()
