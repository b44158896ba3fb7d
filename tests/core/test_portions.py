"""Splitting a change, and the map of it."""

from collections import defaultdict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.core.diff import Diff, FileChange, Patch
from bot.core.portions import Portion, overview, split


def changed(path, *hunks, **facts):
    """Each hunk is its lines, with their signs."""
    text = ""
    for at, lines in enumerate(hunks):
        old, new = (sum(line[0] != sign for line in lines) for sign in "+-")
        text += f"@@ -{at * 100 + 1},{old} +{at * 110 + 1},{new} @@\n" + "\n".join(lines) + "\n"
    kinds = ("plain file", "plain file", "old", "new")
    return FileChange(path, path, "modified", *kinds, False, False, Patch(text.encode()), **facts)


def sized(**sizes):
    return Diff(tuple(changed(path, ["+" + "x" * size]) for path, size in sizes.items()))


def paths(portions):
    return [sorted(file.path for file in portion.files) for portion in portions]


def test_a_change_that_fits_is_one_portion():
    diff = sized(b=100, a=100)

    assert split(diff, len(diff.numbered())) == (Portion(diff.files, diff.numbered()),)
    assert split(Diff(())) == (Portion((), ""),)


def test_related_files_stay_together():
    names = ["src/cart.py", "src/tax.py", "tests/test_cart.py", "tests/test_tax.py"]
    names += ["web/package.json", "web/q.ts", "web/q.spec.ts", "web/yarn.lock"]

    assert paths(split(sized(**dict.fromkeys(names, 400)), 1000)) == [
        ["src/cart.py", "tests/test_cart.py"],
        ["src/tax.py", "tests/test_tax.py"],
        ["web/package.json", "web/yarn.lock"],
        ["web/q.spec.ts", "web/q.ts"],
    ]


@pytest.mark.parametrize(("folders", "portions"), [(3, 3), (12, 8)])
def test_a_folder_stays_whole_unless_that_takes_many_more_portions(folders, portions):
    diff = sized(**{f"{n}/{name}.py": 280 for n in range(folders) for name in "ab"})

    assert len(split(diff, 1000)) == portions


def test_a_file_is_cut_between_its_hunks_and_says_so():
    file = changed("a.py", ["+" + "x" * 600], [" kept", "+" + "y" * 600])

    first, second = split(Diff((file,)), 1000)

    assert second.text == f"=== a.py (modified; piece 2 of 2)\n@@\n 111  kept\n 112 +{'y' * 600}\n"
    assert (first.files[0].added_lines, second.files[0].added_lines) == ({1}, {112})


def test_a_long_reduction_is_cut_too():
    reduction = "".join(f"added package-{n} 1.0\n" for n in range(200))

    portions = split(Diff((changed("uv.lock", ["+x"], reduction=reduction),)), 1000)

    assert "".join(portion.text.partition("\n")[2] for portion in portions) == reduction
    assert max(len(portion.text) for portion in portions) <= 1000


lines = st.builds(
    lambda sign, length: sign + ("abc\r" * length)[:length],
    st.sampled_from("+- "),
    st.sampled_from([0, 5, 5, 80, 80, 395, 2500]),
)
hunks = st.lists(st.lists(lines, min_size=1, max_size=20), max_size=3)
names = st.sampled_from(["a.py", "x/a.py", "x/b.py", "tests/test_a.py", "uv.lock", "é\n.c"])


def texts(files):
    found = defaultdict(str)
    for file in files:
        for line in (line for hunk in file.hunks for line in hunk):
            key = file.path, line.line_type, line.source_line_no, line.target_line_no
            found[key] += f"{line.value.removesuffix(chr(10)) or 'empty'}"
    return found


@settings(max_examples=60)
@given(st.dictionaries(names, hunks), st.integers(500, 5000))
def test_every_line_is_in_exactly_one_portion(files, size):
    diff = Diff(tuple(changed(path, *hunks) for path, hunks in files.items()))

    portions = split(diff, size)

    pieces = sorted((f for p in portions for f in p.files), key=lambda file: file.piece or (0, 0))
    assert texts(pieces) == texts(diff.files)
    assert {file.path for file in pieces} == set(files)
    for portion in portions:
        assert portion.text == Diff(portion.files).numbered()
        assert len(portion.text) <= size


def test_the_overview_gives_each_file_its_part_or_its_reason():
    diff = sized(**{"a.py": 1500, "b.min.js": 9, "c.py": 600})
    portions = split(diff.within(["a.py", "c.py"]), 1000)

    assert overview(diff, {"b.min.js": "generated"}, portions).split("\n") == [
        "- a.py (modified) +1 -0, parts 1-2",
        "- b.min.js (modified) +1 -0, skipped: generated",
        "- c.py (modified) +1 -0, part 3",
    ]
    assert overview(sized(a=1), {}, split(sized(a=1))) == "- a (modified) +1 -0"
    assert overview(Diff(()), {}, ()) == ""


@pytest.mark.parametrize(
    ("pattern", "line"),
    [
        ("src/{m}/file_{n}.py", "- src/7/ (100 files: 100 modified) +100 -0, part"),
        ("file_{n}.py", "- file_0.py to file_1087.py (100 files: 100 modified) +100 -0, part 1"),
        ("{n:04}/a.py", "- 0100/a.py to 0199/a.py (100 files: 100 modified) +100 -0"),
    ],
)
def test_the_overview_of_the_largest_change_is_folded(pattern, line):
    diff = sized(**{pattern.format(n=n, m=n % 30): 200 for n in range(3000)})

    text = overview(diff, {diff.files[0].path: "vendored"}, split(diff))

    assert len(text) <= 12_000
    assert line in text
    assert "skipped: vendored" in text
