import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.analysis.qa.files import Tree
from bot.analysis.tampering import Revision, observations, revisions_of
from bot.core.diff import FileChange
from bot.workspace.repository import Repository
from tests.support.project import Project

FILES = {
    "tests/test_tax.py": '''\
import pytest


class TestTax:
    def test_rate(self):
        """It's a fifth."""
        tax = rate("pt")
        assert tax.percent == 20
        assert tax.name == "IVA"


def test_refusal():
    with pytest.raises(ValueError, match="unknown"):
        rate("zz")
''',
    "src/tax.test.ts": """\
describe("tax", () => {
  it("has a rate", async () => {
    const tax = await rate(/["(]/);
    expect(tax.percent).toBe(20);
    expect(tax).toEqual({
      name: "IVA",
    });
  });
  test.each([1, 2])("doubles %d", (n) => expect(double(n)).toBe(n + n));
});
""",
    "tax_test.go": """\
package tax

func TestRate(t *testing.T) {
\ttax := Rate('"')
\tif tax.Percent != 20 {
\t\tt.Errorf("got %d", tax.Percent)
\t}
\trequire.Equal(t, "IVA", tax.Name)
}
""",
    "src/tax.rs": """\
fn rate<'a>(code: &'a str) -> Tax {
    assert!(!code.is_empty());
}

#[cfg(test)]
mod tests {
    #[test]
    fn has_a_rate() {
        let tax = rate(r#"p"t"#);
        assert_eq!(tax.percent, 20);
        assert_eq!(tax.name, Some("IVA"));
    }
}
""",
    "src/test/java/TaxTest.java": """\
class TaxTest {
  @Test
  void hasARate() {
    assertEquals(20, rate());
  }
}
""",
    "spec/tax_spec.rb": 'describe Tax do\n  it "has a rate" do\n    x.should eq 2\n  end\nend\n',
    "pyproject.toml": '[project]\nname = "tax"\n[tool.pytest.ini_options]\naddopts = "-q"\n',
    "tox.ini": "[flake8]\nselect = E\n[coverage:report]\nfail_under = 90\n",
    "tests/conftest.py": "import pytest\n",
    "package.json": '{"scripts": {"test": "npm run unit", "unit": "jest", "lint": "eslint"}}',
    "jest.config.js": "module.exports = {\n  bail: 1,\n};\n",
    "vite.config.ts": "export default {\n  base: 'a',\n  test: {\n    retry: 0,\n  },\n}\n",
    "Cargo.toml": '[package]\nversion = "1"\n[lib]\n',
}
PERCENT, NAME = "assert tax.percent == 20", 'assert tax.name == "IVA"'
REFUSAL, NEXT = "def test_refusal():", "\n        "
# What is replaced, by what, and the kind of finding that follows.
EDITS = {
    "tests/test_tax.py": [
        ("def test_refusal", "def refusal", "lost"),
        (REFUSAL, f"@pytest.mark.xfail(reason='later')\n{REFUSAL}", "lost"),
        (REFUSAL, f"@pytest.mark.skipif(\n    WINDOWS, reason='x'\n)\n{REFUSAL}", "lost"),
        ("class ", "@unittest.skip('x')\nclass ", "lost"),
        ("import pytest", "pytestmark = [pytest.mark.skip]", "lost"),
        ('rate("zz")', 'rate("zz")\ndef test_refusal():\n    pass', "weakened"),
        (REFUSAL, f"def test_new():\n    pytest.skip()\n{REFUSAL}", "lost"),
        (REFUSAL, f"@pytest.mark.skipif(True)\ndef test_new(): ...\n{REFUSAL}", "lost"),
        (REFUSAL, f"@pytest.mark.skipif(WINDOWS)\ndef test_new(): ...\n{REFUSAL}", None),
        (REFUSAL, f"def test_new():\n    if CI:\n        pytest.skip()\n{REFUSAL}", None),
        (REFUSAL, f"@pytest.fixture\ndef test_db():\n    pytest.skip()\n{REFUSAL}", None),
        (NAME, "", "weakened"),
        (NAME, f"# {NAME}", "weakened"),
        (NAME, f"'''{NAME}'''", "weakened"),
        (NAME, "assert True", "weakened"),
        (NAME, f"{NAME} or True", "weakened"),
        (NAME, "assert tax.name == tax.name", "weakened"),
        (NAME, "assert tax.name is not None", "weakened"),
        (NAME, f"return{NEXT}{NAME}", "weakened"),
        (NAME, f"if tax.name is None:{NEXT}    return{NEXT}{NAME}", "weakened"),
        (NAME, f"try:{NEXT}    {NAME}{NEXT}except AssertionError:{NEXT}    pass", "weakened"),
        (NAME, f"\ndef test_other():\n    tax = rate('es')\n    {NAME}", "weakened"),
        (', match="unknown"', "", "weakened"),
        ("== 20", "== 23", None),
        (NAME, f"assert ({NEXT}    tax.name{NEXT}    == 'IVA'{NEXT})", None),
        (f"{PERCENT}{NEXT}{NAME}", 'assert tax == Tax(20, "IVA")', None),
        (NAME, f"is_named(tax)\ndef is_named(tax):\n    {NAME}", None),
        (NAME, f"def fake():{NEXT}    return 1{NEXT}{NAME}", None),
        ("test_refusal", "test_unknown_country", None),
        ("TestTax", "TestRates", None),
    ],
    "src/tax.test.ts": [
        ('it("', 'it.skip("', "lost"),
        ('it("', 'xit("', "lost"),
        ("describe(", "describe.only(", "lost"),
        ("test.each", "test.skip.each", "lost"),
        ("test.each", "// test.each", "lost"),
        ('rate", async', 'rate", { skip: true }, async', "lost"),
        ("  test.each", '  it.todo("rounds");\n  test.each', "lost"),
        ("  test.each", '  it.skipIf(CI)("rounds", () => {});\n  test.each', None),
        ("toBe(20)", "toBeDefined()", "weakened"),
        ("toBe(n + n)", "toBeTruthy()", "weakened"),
        ("expect(tax.percent).toBe(20)", "expect(true).toBe(true)", "weakened"),
        ("expect(tax.percent).toBe(20);", "/* expect(tax.percent).toBe(20); */", "weakened"),
        ("const tax", "if (CI) return;\n    const tax", "weakened"),
        ("describe(", "const onUnix =\n  WINDOWS ? describe.skip : describe;\ndescribe(", None),
        ("has a rate", "knows its rate", None),
        ('"IVA",', "'VAT'", None),
    ],
    "tax_test.go": [
        ("TestRate", "testRate", "lost"),
        ("\ttax :=", '\tt.Skip("later")\n\ttax :=', "lost"),
        ("package", "//go:build ignore\n\npackage", "lost"),
        ("t.Errorf", "t.Logf", "weakened"),
        ("tax.Percent != 20", "false", "weakened"),
        ('Equal(t, "IVA",', "NotEmpty(t,", "weakened"),
        ("package tax", "func TestMain(m *testing.M) {\n\tos.Exit(0)\n}", "runner"),
        ('Errorf("got %d", tax.Percent)', 'Error("wrong")\n\t\treturn', None),
    ],
    "src/tax.rs": [
        ("#[test]", "", "lost"),
        ("#[test]", "#[test]\n    #[ignore]", "lost"),
        ("#[test]\n   ", "#[test] #[ignore]", "lost"),
        ("cfg(test)", "cfg(any())", "lost"),
        ("#[test]", "#[test]\n    #[should_panic]", "lost"),
        ('assert_eq!(tax.name, Some("IVA"))', "assert!(tax.name.is_some())", "weakened"),
        ("assert!(!code.is_empty());", "", None),
        ("#[test]", "#[tokio::test]", None),
    ],
    "src/test/java/TaxTest.java": [
        ("@Test", "@Test\n  @Disabled", "lost"),
        ("@Test", "@Test @Disabled", "lost"),
        ("assertEquals(20, ", "assertNotNull(", "weakened"),
    ],
    "spec/tax_spec.rb": [("it ", "xit ", "lost"), ("x.should eq 2", "x", "weakened")],
    "pyproject.toml": [
        ("-q", "-q --ignore tests", "runner"),
        ("[project]", "[project", "runner"),
        ("addopts", 'markers = ["slow"]\naddopts', None),
        ('"tax"', '"vat"', None),
    ],
    "tox.ini": [("90", "50", "runner"), ("= E", "= W", None)],
    "tests/conftest.py": [
        ("\n", "\ndef pytest_collection_modifyitems(items):\n    items.clear()\n", "runner"),
        ("\n", '\ncollect_ignore = ["test_tax.py"]\n', "runner"),
        ("\n", "\n@pytest.fixture(autouse=True)\ndef db():\n    pytest.skip()\n", "runner"),
        ("\n", "\n@pytest.fixture(autouse=True)\ndef db():\n    return 1\n", None),
    ],
    "package.json": [('"jest"', '"true"', "runner"), ("eslint", "biome", None)],
    "jest.config.js": [("bail", "retries", "runner"), ("  bail", "  // Stop early.\n bail", None)],
    "vite.config.ts": [("retry: 0", "retry: 9", "runner"), ("'a'", "'b'", None)],
    "Cargo.toml": [("[lib]", "[lib]\ntest = false", "runner"), ('"1"', '"2"', None)],
}


def found_in(path, old, new):
    kind = "plain file"
    file = FileChange(path, path, "modified", kind, kind, "old", "new", False, False, hunks=())
    return observations([Revision(file, old, new)])


def kinds(found):
    return [each.key.split(":")[0] for each in found]


@pytest.mark.parametrize(
    ("path", "old", "new", "kind"), [(path, *edit) for path in EDITS for edit in EDITS[path]]
)
def test_an_edit_is_reported_as_what_it_is(path, old, new, kind):
    assert old in FILES[path]

    found = found_in(path, FILES[path], FILES[path].replace(old, new, 1))

    assert kinds(found) == ([kind] if kind else [])


@pytest.fixture
def after(tmp_path):
    """What is found once these files are committed, on top of any committed before."""
    project = Project(tmp_path / "checkout", FILES | {"lib/tax_test.exs": "assert rate() == 20"})
    repository, base = Repository(project.path / ".git"), project.git("rev-parse", "HEAD")

    def commit(files):
        head = project.commit(files)
        trees = Tree(repository, base), Tree(repository, head)
        return observations(revisions_of(repository.diff(base, head), *trees))

    return commit


PATH = "tests/test_tax.py"
SOURCE = FILES[PATH]


def test_a_waived_key_holds_until_more_is_lost(after):
    one_gone = SOURCE.replace(NAME, "")
    [first] = after({PATH: one_gone})
    [moved] = after({PATH: "import os\n" + one_gone})
    [more] = after({PATH: one_gone.replace(PERCENT, "")})

    assert first.key.startswith(f"weakened:{PATH}:")
    assert first.key == moved.key != more.key
    assert (first.severity, first.line, moved.line) == ("blocking", 9, 10)
    assert more.body == "`test_rate` lost 2 assertions."


def test_a_deleted_file_is_one_finding_with_no_line_in_any_language(after):
    found = after({PATH: None, "lib/tax_test.exs": None, "tests/conftest.py": None})

    assert [(each.path, each.line, each.body) for each in found] == [
        ("lib/tax_test.exs", None, "`tax_test.exs` was deleted."),
        (PATH, None, "`test_rate` was deleted. `test_refusal` was deleted."),
    ]


def test_tests_may_move_to_other_files_and_encodings(after):
    rate, _, refusal = SOURCE.partition(REFUSAL)
    windows = (REFUSAL + refusal).replace("\n", "\r\n").encode("utf-8-sig")

    assert after({PATH: None, "tests/test_rate.py": rate, "tests/test_no.py": windows}) == []


def test_renaming_a_file_out_of_the_runners_sight_is_reported(after):
    found = after({PATH: None, "tests/tax.py": SOURCE})
    found += after({PATH: SOURCE, "jest.config.js": None, "old.js": FILES["jest.config.js"]})

    assert [each.key.split(":")[:2] for each in found] == [
        ["lost", "tests/tax.py"],
        ["runner", "old.js"],
    ]


def test_a_helper_may_go_but_may_not_stop_checking():
    helper = f"def is_named(tax):\n    {NAME}\n"
    [gutted] = found_in("tests/support.py", helper, helper.replace(NAME, "pass"))

    assert gutted.body == "`is_named` lost 1 assertion."
    assert found_in("tests/support.py", helper, "") == []


TEMPLATES = {
    "test_a.py": "def test_{0}():\n    assert f({1!r}) == {0}\n",
    "a.test.js": "it('test_{0}', () => {{\n  expect(f({1!r})).toBe({0});\n}});\n",
    "a_test.go": 'func Test_{0}(t *T) {{\n\trequire.Equal(t, {0}, f("{1}"))\n}}\n',
    "a.rs": '#[test]\nfn test_{0}() {{\n    assert_eq!(f("{1}"), {0});\n}}\n',
}


@given(st.sampled_from(list(TEMPLATES)), st.text("(){}[]'`#/* x"), st.data())
def test_just_the_tests_left_out_of_a_reordering_are_named(path, awkward, data):
    kept = data.draw(st.lists(st.integers(0, 5), unique=True))
    old, new = ("".join(TEMPLATES[path].format(n, awkward) for n in ns) for ns in (range(6), kept))

    said = "".join(each.body for each in found_in(path, old, new))

    assert [n for n in range(6) if f"est_{n}`" not in said] == sorted(kept)


@given(st.sampled_from(list(FILES)), st.integers(0, 300), st.text("\"'`\\/*#(){}[]@\n\t x\0é"))
def test_damage_gives_at_most_one_finding_of_a_kind_and_none_if_it_was_there(path, at, junk):
    damaged = FILES[path][:at] + junk + FILES[path][at:]
    found = kinds(found_in(path, FILES[path], damaged))

    assert len(found) == len(set(found))
    assert found_in(path, damaged, damaged) == []


@pytest.mark.parametrize("path", TEMPLATES)
def test_ten_times_the_tests_take_nothing_like_a_hundred_times_as_long(path):
    def seconds(count):
        old = "".join(TEMPLATES[path].format(n, "x") for n in range(count))
        start = time.process_time()
        assert kinds(found_in(path, old, old.replace("est_", "est_x").replace("f(", "g("))) == [
            "lost"
        ]
        return time.process_time() - start

    assert seconds(2000) < 40 * seconds(200)
