"""What a sweep takes from the data folder, and what it leaves."""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest

from bot.core.delegation import Edits
from bot.core.errors import OutageError
from bot.workspace import upkeep
from bot.workspace.process import line
from bot.workspace.remote import Remote
from bot.workspace.repository import Author, Repository


def aged(path, **age):
    then = time.time() - timedelta(**age).total_seconds()
    os.utime(path, (then, then), follow_symlinks=False)
    return path


def made(path, **age):
    (path / "inner").mkdir(parents=True)
    return aged(path, **age)


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "repositories/7").mkdir(parents=True)
    return folder


@pytest.fixture
def mirror(folder):
    return Repository.at(folder / "mirror.git")


@pytest.fixture
def upstream(tmp_path):
    return Repository.at(tmp_path / "upstream.git")


def commits(repository, count):
    """Each on a branch of its own, upon one root."""
    empty = line(repository.git("mktree"))
    identity = ("-c", "user.name=a", "-c", "user.email=a@example.com")
    root = line(repository.git(*identity, "commit-tree", empty, "-m", "root"))
    for number in range(count):
        edits = Edits(parent=root, tree=repository.with_file(empty, "n", b"%d" % number))
        when = datetime(2020, 1, 1, number, tzinfo=UTC)
        commit = repository.commit(edits, "change", Author("a", "a@example.com"), when)
        repository.git("branch", f"b{number}", commit)
        yield commit


@pytest.mark.parametrize(
    ("place", "days"),
    [("scratch/a", 1), ("tmpa", 1), ("installed/a", 14), ("results/a", 30), ("mirror.git", 30)],
)
def test_each_thing_stays_for_its_period(folder, place, days):
    young = made(folder / place, days=days, hours=-1)
    old = made(folder.with_name("8") / place, days=days, hours=1)

    upkeep.sweep(folder.parent)

    assert (young / "inner").exists()
    assert list(old.parent.iterdir()) == []


def test_use_starts_the_period_again(folder):
    installed = made(folder / "installed/a", days=99)

    upkeep.keep(installed)
    upkeep.keep(folder / "never/made")
    upkeep.sweep(folder.parent)

    assert list(folder.glob("*/*")) == [installed]


def test_a_read_only_tree_goes_and_what_it_links_to_stays(folder, tmp_path):
    (outside := tmp_path / "outside").mkdir(mode=0o500)
    tree = made(folder / "installed/go", days=0)
    (tree / "inner/link").symlink_to(outside)
    (tree / "inner").chmod(0)
    aged(tree, days=99)
    (link := folder / "installed/link").symlink_to(outside)
    aged(link, days=99)

    upkeep.sweep(folder.parent)

    assert list(folder.glob("installed/*")) == []
    assert outside.stat().st_mode & 0o777 == 0o500


def test_sweeps_may_run_at_once_or_before_there_is_anything(folder, caplog):
    for number in range(10):
        made(folder / f"scratch/{number}", days=2)

    with ThreadPoolExecutor(4) as sweepers:
        list(sweepers.map(upkeep.sweep, [folder.parent] * 4 + [folder / "absent"]))

    assert (list(folder.glob("scratch/*")), caplog.messages) == ([], [])


def test_a_lock_that_a_killed_git_left_stops_blocking_fetches(folder, mirror, upstream):
    first, second = commits(upstream, 2)
    remote = Remote(mirror, str(upstream.path))
    (refs := mirror.path / "refs/fetched").mkdir()
    stale = [refs / f"{second}.lock", mirror.path / "objects/pack/tmp_pack_a"]
    in_use = [refs / f"{first}.lock", mirror.path / "objects/pack/tmp_pack_b"]
    for path in (*stale, *in_use):
        path.touch()
        aged(path, minutes=70 if path in stale else 20)

    upkeep.sweep(folder.parent)

    assert [path.exists() for path in (*stale, *in_use)] == [False, False, True, True]
    assert remote.obtain(second).read(second, "n") == b"1"
    with pytest.raises(OutageError, match="lock"):
        remote.obtain(first)


def test_a_busy_mirror_is_compacted_and_loses_no_object(folder, mirror, upstream, monkeypatch):
    monkeypatch.setattr(upkeep, "MAX_FETCHED_REFS", 2)
    monkeypatch.setattr(upkeep, "MAX_PACKS", 4)
    fetched = list(commits(upstream, 8))
    for commit in fetched:
        Remote(mirror, str(upstream.path)).obtain(commit)
    uncommitted = mirror.with_file(fetched[0], "edit", b"a developer's")

    upkeep.sweep(folder.parent)

    assert line(mirror.git("for-each-ref", "--format=%(objectname)")).split() == sorted(fetched[6:])
    assert len(list(mirror.path.glob("objects/pack/*.pack"))) <= 2
    assert [mirror.read(commit, "n") for commit in fetched] == [b"%d" % n for n in range(8)]
    assert mirror.read(uncommitted, "edit") == b"a developer's"
