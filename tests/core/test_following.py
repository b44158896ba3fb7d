"""A finding's place follows its line."""

from random import Random

import pytest

from bot.core.findings import Place
from bot.core.following import followed, touched_lines
from bot.workspace.repository import Repository

EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"


@pytest.fixture
def diff_of(tmp_path):
    repository = Repository.at(tmp_path / "repository.git")

    def tree(files):
        texts = {path: "".join(f"{row}\n" for row in rows) for path, rows in files.items()}
        return repository.with_texts(EMPTY_TREE, texts)

    return lambda old, new: repository.diff(tree(old), tree(new))


@pytest.mark.parametrize("seed", range(12))
def test_every_line_that_survives_is_found_again(diff_of, seed):
    random = Random(seed)
    old = [f"line {number}" for number in range(80)]
    new = [row for row in old if random.random() > 0.05]
    for number in range(random.randrange(6)):
        new.insert(random.randrange(len(new) + 1), f"new {number}")
    moved = [new.pop(random.randrange(len(new)))]
    files = {random.choice(["a.py", "ação/b.py"]): new, "c.py": moved}

    diff = diff_of({"a.py": old}, files)

    places = {row: (path, n) for path, rows in files.items() for n, row in enumerate(rows, 1)}
    for number, row in enumerate(old, 1):
        now = followed(Place(path="a.py", line=number), diff)
        assert (now.path, now.line) == places.get(row) or row not in places
        assert 1 <= now.line <= len(files[now.path])


@pytest.mark.parametrize(
    ("new", "touched"),
    [("abXdefg", {3}), ("abdefg", {2, 3}), ("abcdefgX", {8}), ("bcdefg", {0, 1})],
)
def test_the_lines_that_a_change_touches(diff_of, new, touched):
    (file,) = diff_of({"a": "abcdefg"}, {"a": new}).files

    assert touched_lines(file) == touched
