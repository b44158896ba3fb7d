"""Diffs and patches over generated changes, through real git."""

import shutil
import tempfile
from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.core.delegation import Edits
from bot.core.diff import decode
from bot.workspace.checkout import LOCAL_AUTHOR
from bot.workspace.repository import Repository

PATHS = ["a.py", "b.py", "ação/é.py", 'q "x".py', "tab\t.py", "new\nline.py", "b/ a.py", "-:*.py"]
LINES = [
    *(b"line %d" % number for number in range(6)),
    *(b"", b"\r", b"a\rb", b"\x0c", b"caf\xe9", "\u2028".encode(), b"\0\0"),
    *(b"diff --git a/x b/x", b"@@ -1 +1 @@", b"-- a", b"++ b", b"Binary files differ"),
    b"\\ No newline at end of file",
]
contents = st.lists(st.sampled_from(LINES), max_size=24).map(b"\n".join)
modes = st.sampled_from(["100644", "100644", "100755"])
files = st.one_of(st.tuples(contents, modes), st.just((b"target", "120000")))
trees = st.dictionaries(st.sampled_from(PATHS), files, max_size=3)


@st.composite
def changes(draw):
    old = draw(trees)
    new = {}
    for path, (content, mode) in old.items():
        lines = content.split(b"\n")
        at = draw(st.integers(0, len(lines)))
        lines[at : at + draw(st.integers(0, 2))] = draw(
            st.lists(st.sampled_from(LINES[:6]), max_size=2)
        )
        new[draw(st.sampled_from([path, path, *PATHS]))] = (b"\n".join(lines), mode)
    return old, new | draw(trees)


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    return Repository.at(tmp_path_factory.mktemp("properties") / "bare.git")


def tree_of(repository, files):
    tree = repository.git("mktree").decode().strip()
    for path, (content, mode) in files.items():
        tree = repository.with_file(tree, path, content, mode)
    return tree


def lines(content):
    return decode(content).replace("\0", "␀").removesuffix("\n").split("\n") if content else []


@settings(max_examples=40)
@given(changes())
def test_a_parsed_diff_accounts_for_every_path_and_line(repository, change):
    old, new = change

    diff = repository.diff(tree_of(repository, old), tree_of(repository, new))

    named = {path for file in diff.files for path in (file.path, file.old_path)}
    assert named == {path for path in {*old, *new} if old.get(path) != new.get(path)}
    for file in (file for file in diff.files if not file.binary):
        before = lines(old.get(file.old_path, (b"",))[0])
        after = lines(new.get(file.path, (b"",))[0])
        changed = [line for hunk in file.hunks for line in hunk]
        removed = {line.source_line_no for line in changed if line.is_removed}
        rebuilt = [text for number, text in enumerate(before, 1) if number not in removed]
        for line in (line for line in changed if line.is_added):
            text = line.value.removesuffix("\n")
            rebuilt.insert(line.target_line_no - 1, text)
            assert file.shows(line.target_line_no) is not file.has_nul
            assert f"{line.target_line_no:>4} +{text.replace(chr(13), '␍')}\n" in file.numbered()
        assert rebuilt == after


@settings(max_examples=20)
@given(changes(), st.binary(max_size=40))
def test_another_worker_makes_the_same_commit_from_the_patches(change, blob):
    old, new = change
    now = datetime(2027, 1, 1, tzinfo=UTC)
    with tempfile.TemporaryDirectory() as folder:
        first = Repository.at(Path(folder, "first.git"))
        start = tree_of(first, old)
        identity = ("-c", "user.name=x", "-c", "user.email=x@example.com")
        parent = first.git(*identity, "commit-tree", "-m", "Start", start).decode().strip()
        second = Repository(shutil.copytree(first.path, Path(folder, "second.git")))
        middle = tree_of(first, new)
        end = first.with_file(middle, "data.bin", b"\0" + blob)
        steps = [(start, middle), (middle, end)]
        patches = tuple(first.patch(a, b) for a, b in steps if a != b)
        edits = Edits(parent=parent, tree=end, patches=patches)

        assert second.lacks(end)
        assert second.commit(edits, "Work", LOCAL_AUTHOR, now) == first.commit(
            edits, "Work", LOCAL_AUTHOR, now
        )
