"""What is made of given runs. Nothing is run here."""

import pytest

from bot.analysis.qa.change import Change
from bot.analysis.qa.files import Folder, Tree
from bot.analysis.qa.observations import observe
from bot.analysis.qa.readers import junit
from bot.analysis.qa.results import NOTHING_RAN, Case, Results
from bot.analysis.qa.suite import Suite
from bot.analysis.qa.symptoms import with_symptom
from bot.analysis.qa.trial import Trial
from bot.workspace.repository import Repository
from bot.workspace.supervision import Outcome
from tests.support.project import Project

GO_NONE, CARGO_NONE = "?   \tm\t[no test files]\n", "test result: ok. 0 passed; 0 failed\n"


@pytest.mark.parametrize(
    ("output", "fault"),
    [
        (GO_NONE, NOTHING_RAN),
        ("ok  \tm\t0.1s [no tests to run]\n", NOTHING_RAN),
        (f"{GO_NONE}ok  \tm/b\t0.1s\n", None),
        (CARGO_NONE * 2, NOTHING_RAN),
        (f"test result: ok. 10 passed; 0 failed\n{CARGO_NONE}", None),
        ("Ran 2 tests in 0.0s\n\nOK (skipped=2)\n", NOTHING_RAN),
        ("Ran 21 tests in 0.0s\n\nOK (skipped=2)\n", None),
        ("== 3 skipped, 1 warning in 0.1s ==\n", NOTHING_RAN),
        ("1 passed, 3 skipped in 0.1s\n", None),
    ],
)
def test_with_no_report_the_output_tells_that_nothing_ran(output, fault):
    assert Suite("").results("", Outcome(0, output), None).fault == fault


def test_an_empty_file_is_no_test_to_nodes_junit():
    report = b'<testsuites><testcase name="/work/a.test.js" classname="test"/></testsuites>'

    assert junit.read(report, Folder("", {"a.test.js": ""})) == []


@pytest.mark.parametrize(
    ("first", "second", "alike"),
    [
        ("<A at 0x7f01> in /tmp/x1/a after 0.52s", "<A at 0x7e9b> in /tmp/y/a after 11ms", True),
        ("at 2024-01-02T10:11:12.5: {'a', 'b'}", "at 2024-01-03T09:00:01.25: {'b', 'a'}", True),
        ("no\n    at f (/work/s.js:1:2)", "no\n    at g (/work/s.js:8:1)\n at x.js:1:1", True),
        ("def f(): a\nE   OSError\ns.py:4", "def f(): b\nE   OSError\ns.py:9", True),
        ("no\n    at a.test.js:1:1", "no\n    at a.test.js:3:1", True),
        ("no\n    at a.test.js:1:1", "no\n    at a.test.js:2:1", False),
        ("E   assert 4 == 5", "E   assert 6 == 5", False),
        ("E   ModuleNotFoundError", "E   SyntaxError", False),
    ],
)
def test_which_failures_are_alike(first, second, alike):
    files = {"a.test.js": "ok(a)\nok(b)\nok(a)"}
    cases = (Case(path="a.test.js", name="a", status="failed", detail=d) for d in (first, second))

    assert (len({with_symptom(case, files).symptom for case in cases}) == 1) is alike


PY, JS, RS = "test_a.py", "a.test.js", "src/lib.rs"
FILES = {
    PY: """\
from shop import one
WANT = 6

@parametrize("n", [
    (1, 2)
])
def test_a(n):
    for m in [1, 2]:
        assert one(n, m) == WANT

def test_b():
    assert one() == 9
""",
    JS: "it.each([[1, 2]])('p %i', (n, want) => {\n  expect(p(n)).toBe(want);\n});\n",
    RS: "fn a() -> u8 { 1 }\n#[test]\nfn t() {\n    assert_eq!(a(), 5);\n}\n",
}
NAMES = {PY: ["test_a[x]", "test_b"], JS: ["p 1"], RS: ["t"]}


@pytest.fixture
def observed(tmp_path):
    """For an edit after which these tests pass, and the first fails on the old code."""
    project = Project(tmp_path / "checkout", FILES)
    repository, base = Repository(project.path / ".git"), project.git("rev-parse", "HEAD")

    def observed(path, old, new, names=None, *, fails=True, names_files=True):
        def run(names, first="passed"):
            place, statuses = path if names_files else None, {names[0]: first}
            cases = (Case(path=place, name=n, status=statuses.get(n, "passed")) for n in names)
            return Results(cases=tuple(cases))

        assert old in FILES[path]
        head = project.commit({path: FILES[path].replace(old, new), "shop.py": ""})
        change = Change(repository.diff(base, head), Tree(repository, base), Tree(repository, head))
        names = names or NAMES[path]
        old_code = run(names, "failed" if fails else "passed")
        trial = Trial(Suite(""), change, run(names), None, run(NAMES[path]), old_code)
        return [each.key for each in observe(change, [trial])]

    return observed


def kinds(keys):
    return [key.partition(":")[0] for key in keys]


@pytest.mark.parametrize(
    ("path", "old", "new", "is_reported"),
    [
        (PY, "WANT = 6", "WANT = 60", True),
        (PY, "(1, 2)", "(1, 3)", True),
        (PY, "(1, 2)", "(1, 2),\n    (2, 4),", False),
        (PY, "[1, 2]", "[1, 2, 3]", False),
        (PY, "import one", "import one, two", False),
        (PY, "== WANT", "== WANT\n    assert two()", False),
        (PY, "== 9", "== 9.0", False),
        (JS, "[1, 2]", "[1, 3]", True),
        (JS, "[1, 2]", "[1, 2], [2, 4]", False),
        (RS, "5", "6", True),
        (RS, "{ 1 }", "{ 2 }", False),
        (RS, "5);", "5);\n    assert_eq!(b(), 1);", False),
    ],
)
def test_which_edits_make_a_test_expect_something_else(observed, path, old, new, is_reported):
    assert kinds(observed(path, old, new)) == ["rewritten"] * is_reported


def test_an_edit_is_seen_though_the_runner_names_no_file(observed):
    assert kinds(observed(JS, "(want)", "(3)", names_files=False)) == ["rewritten"]


def test_a_waiver_does_not_cover_a_further_edit(observed):
    first, other_value = observed(PY, "WANT = 6", "WANT = 7"), observed(PY, "WANT = 6", "WANT = 8")

    assert first == other_value != observed(PY, "WANT", "WANTED")


@pytest.mark.parametrize(
    ("path", "old", "new", "names"),
    [(PY, "test_a", "test_all", ["test_all[x]", "test_b"]), (JS, "p %i", "of %i", ["of 1"])],
)
def test_a_renamed_test_is_neither_lost_nor_new(observed, path, old, new, names):
    assert observed(path, old, new, names, fails=False) == []


@pytest.mark.parametrize(
    ("added", "reported", "found"),
    [
        ("class ShopTests:\n    def test_b(self):\n        assert two()", [], ["unrun"]),
        ("def test_c():\n    assert 0\ndef test_c():\n    assert two()", ["test_c"], ["unrun"]),
        ("class Base:\n    def test_c(self):\n        assert two()", ["TestKid::test_c"], []),
        ("class Fake:\n    def test(self):\n        return 1", [], []),
    ],
)
def test_a_new_test_must_run_wherever_it_is_put(observed, added, reported, found):
    keys = observed(PY, "== 9\n", f"== 9\n{added}\n", [*reported, *NAMES[PY]])

    assert kinds(keys) == found
