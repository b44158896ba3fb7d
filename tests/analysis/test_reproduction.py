"""Probes, run for real in the sandbox."""

import json

import pytest

from bot.analysis import reproduction
from bot.analysis.inference import plan
from bot.analysis.qa.files import Folder
from bot.analysis.qa.readers import console
from bot.core.commands import Commands
from bot.core.reproduction import Probe
from tests.analysis.test_qa_layouts import NODE_RUNNERS, js_tests, toolchain
from tests.analysis.test_qa_support import PYTEST, Lab, config

SHOP = "def total():\n    return 3\n\n\ndef lazy():\n    import absent\n"
CASE = "import unittest\nimport shop\n\n\nclass Shop(unittest.TestCase):\n"
# It has the name of the probes' test, and always fails.
OTHER = CASE + "    def test_total(self):\n        self.fail('unrelated')\n"
OTHER += "    def test_nothing(self):\n        pass\n"
PYTHON = {"shop.py": SHOP, "test_other.py": OTHER}
COMMANDS = {
    "reporting": PYTEST,
    "pytest": f"{PYTEST} --junitxml=elsewhere.xml -k 'not slow' .",
    "unittest": "python3 -m unittest",
    "script": "sh check.sh",
}


def attempt(lab, path, text, revision=None):
    probe = Probe(path=path, text=text)
    return reproduction.attempt(lab.workshop, lab.repository, revision or lab.base, lab.base, probe)


def python_lab(folder, command):
    files = PYTHON | {"check.sh": "python3 -m unittest"}
    return Lab(folder, files | config(root={"setup": "", "test": command}))


def case(body, before=""):
    return f"{CASE.replace('Shop', 'Probe')}{before}    def test_total(self):\n        {body}\n"


@pytest.fixture(scope="module", params=COMMANDS)
def lab(request, tmp_path_factory):
    return python_lab(tmp_path_factory.mktemp("lab"), COMMANDS[request.param])


def test_a_fault_is_shown_known_again_and_seen_to_be_fixed(lab):
    probe = ("test_probe.py", case("self.assertEqual(shop.total(), 2)"))
    moved, worse, fixed = (
        attempt(lab, *probe, lab.project.commit({"shop.py": code}))
        for code in ("\n\n" + SHOP, SHOP.replace("3", "4"), SHOP.replace("3", "2"))
    )

    shown = attempt(lab, *probe)

    assert shown.outcome == "failed"
    assert "AssertionError: 3 != 2" in shown.output
    assert "unrelated" not in shown.output and len(shown.output) < 300
    assert shown.symptom == moved.symptom != worse.symptom
    assert (fixed.outcome, fixed.output) == ("passed", "1 test passed.")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("import absent\n" + case("self.fail()"), "No module named 'absent'"),
        (case("import absent"), "its own imports"),
        (case("pass", "    def setUp(self):\n        open('absent')\n"), "set-up"),
        (case("self.skipTest('later')"), "test_probe.py"),
        (case("self.fail()").replace("def test_", "def check_"), "test_probe.py"),
    ],
    ids=["unloadable", "slip", "set-up", "skipped", "uncollected"],
)
def test_a_test_that_did_not_run_shows_nothing(lab, text, words):
    found = attempt(lab, "test_probe.py", text)

    assert (found.outcome, found.symptom) == ("unclear", "")
    assert words in found.output


def test_an_import_that_fails_in_the_project_is_a_fault(lab):
    assert attempt(lab, "test_probe.py", case("shop.lazy()")).outcome == "failed"


@pytest.mark.parametrize(
    "command", ["true", "python3 -m unittest test_other", "! test -e test_probe.py"]
)
def test_a_command_that_never_runs_the_probe_says_nothing_of_it(tmp_path, command):
    assert (
        attempt(python_lab(tmp_path, command), "test_probe.py", case("pass")).outcome == "unclear"
    )


@pytest.mark.parametrize(
    "path",
    ["../test_a.py", "/test_a.py", ".git/test_a.py", "", "a\0.py", "shop.py", "shop.py/a.py"],
)
def test_a_probe_cannot_leave_the_tree_or_replace_the_code(tmp_path, path):
    lab = python_lab(tmp_path, PYTEST)

    assert attempt(lab, path, case("self.fail()")).outcome == "unclear"
    assert lab.sandbox.runs == 0


@pytest.mark.parametrize(
    ("commands", "words"),
    [
        ({"setup": "echo no index; false", "test": "true"}, "no index"),
        ({"setup": "", "build": "echo no cc; false", "test": "true"}, "no cc"),
        ({"setup": "", "test": ""}, "No command is known"),
        ({"setup": "", "test": "sleep 30"}, "stopped at the cap of 1 seconds"),
    ],
)
def test_what_stands_in_the_way_is_named(tmp_path, monkeypatch, commands, words):
    monkeypatch.setattr(reproduction, "PROBE_SECONDS", 1)

    found = attempt(Lab(tmp_path, PYTHON | config(root=commands)), "test_probe.py", case("pass"))

    assert found.outcome == "unclear"
    assert words in found.output


def test_nothing_runs_without_a_sandbox(tmp_path):
    lab = python_lab(tmp_path, PYTEST)
    lab.sandbox.unavailable = "This host has no sandbox."

    assert attempt(lab, "test_probe.py", case("pass")).output == "This host has no sandbox."


def test_the_revision_cannot_choose_the_command(tmp_path):
    lab = python_lab(tmp_path, PYTEST)
    head = lab.project.commit(config(root={"setup": "", "test": "true"}))

    assert attempt(lab, "test_probe.py", case("self.fail()"), head).outcome == "failed"


def test_an_inferred_pytest_in_a_folder(tmp_path):
    files = {f"api/{name}": text for name, text in (PYTHON | {"requirements.txt": ""}).items()}
    lab = Lab(tmp_path, files, toolchains=())
    # The class that it imports is collected with it, and fails.
    start = "import pytest, shop\nfrom test_other import Shop\n\ndef test_total"

    assert_tells_apart(
        lab,
        "api/test_probe.py",
        failing=f"{start}():\n    assert shop.total() == 2\n",
        saying="assert 3 == 2",
        passing=f"{start}():\n    assert shop.total() == 3\n",
        broken=f"{start}(absent):\n    pass\n",
    )
    stops = f"{start}(): pass\ndef test_more(): pytest.exit('stop')\n"
    assert attempt(lab, "api/test_probe.py", stops).outcome == "unclear"


def assert_tells_apart(lab, path, *, failing, saying, passing, broken):
    shown, fine, unclear = (attempt(lab, path, text) for text in (failing, passing, broken))

    assert (shown.outcome, fine.outcome, unclear.outcome) == ("failed", "passed", "unclear")
    assert saying in shown.output and len(shown.output) < 500
    assert "absent" in unclear.output
    assert attempt(lab, path, "\n" + failing).symptom == shown.symptom


@pytest.mark.parametrize("configured", [{}, config(root={"test": "npm test"})], ids=["", "set"])
def test_node(tmp_path, configured):
    def probe(body):
        return js_tests(NODE_RUNNERS["node --test"][1], ("adds up", body))

    files = {
        "package.json": json.dumps({"scripts": {"test": "node --test"}}),
        "shop.js": "exports.total = () => 3;\n",
        "test/other.test.js": probe("assert.fail();").replace("adds up", "is broken"),
    }
    lab = Lab(tmp_path, files | configured, toolchain("node"))

    assert_tells_apart(
        lab,
        "test/probe.test.js",
        failing=probe("assert(shop.total() == 2, 'one too many');"),
        saying="one too many",
        passing=probe("assert(shop.total() == 3);"),
        broken=probe("absent();"),
    )
    assert attempt(lab, "test/probe.test.js", "// No tests.").outcome == "unclear"


@pytest.mark.parametrize(
    ("script", "ending"),
    [
        ("node --test --import ./a.js test/ && eslint .", " --import ./a.js ./b.test.js'"),
        ("mocha -r a.js 'test/**/*.js'", " ./b.test.js -r a.js'"),
        ("jest --ci=true src", " ./b.test.js --ci=true'"),
    ],
)
def test_a_script_keeps_its_options_and_loses_its_other_tests(script, ending):
    files = {"package.json": json.dumps({"scripts": {"test": script, "posttest": "false"}})}
    [suite] = plan(files, Commands(), {}).suites

    assert suite.alone("b.test.js", Folder("", files)).endswith(ending)


@pytest.mark.parametrize(
    "printed",
    [
        "  ● shop \u203a adds up\n    too many\nTest Suites: 1 passed\nTests: 1 failed, 2 passed",
        " FAIL  shop > adds up\ntoo many\n⎯⎯\n Test Files  1 passed\n Tests  1 failed | 2 passed",
        "  2 passing (3ms)\n  1 failing\n\n  1) shop\n       adds up:\n     too many\n",
    ],
    ids=["jest", "vitest", "mocha"],
)
def test_what_other_runners_print_is_read(printed):
    [failure] = console.failures(printed)

    assert (failure.name, failure.detail.strip()) == ("shop > adds up", "too many")
    assert console.passes(printed) == 2


# With the cache that set-up filled, or most of the time would go on the standard library.
GO_TEST = 'cp -r /env/go-build "$GOCACHE"; go test ./...'


def go_test(body, name="TestTotal"):
    return f'package shop\n\nimport "testing"\n\nfunc {name}(t *testing.T) {{\n\t{body}\n}}\n'


@pytest.mark.parametrize("configured", [{}, config(root={"test": GO_TEST})], ids=["", "set"])
def test_go(tmp_path, configured):
    files = {
        "go.mod": "module example.com/m\n\ngo 1.19\n",
        "shop/shop.go": "package shop\n\nfunc Total(of ...int) int { return of[0] }\n",
        "shop/a_test.go": go_test('panic("unrelated")', "TestOther"),
    }
    lab = Lab(tmp_path, files | configured, toolchain("go", "env", "GOROOT"))

    assert_tells_apart(
        lab,
        "shop/probe_test.go",
        failing=go_test("Total()"),
        saying="index out of range",
        passing=go_test(""),
        broken=go_test("absent()"),
    )
    left_out = "//go:build never\n\n" + go_test("", "TestOther")
    assert attempt(lab, "shop/probe_test.go", left_out).outcome == "unclear"


@pytest.mark.parametrize(
    "configured", [{}, config(root={"test": "cargo test --no-fail-fast"})], ids=["", "set"]
)
def test_rust(tmp_path, configured):
    files = {
        "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
        "src/lib.rs": "pub fn total() -> u8 { 3 }\n",
        "tests/other.rs": "#[test]\nfn broken() { panic!(); }\n",
    }

    assert_tells_apart(
        Lab(tmp_path, files | configured, toolchain("rustc", "--print", "sysroot")),
        "tests/probe.rs",
        failing="#[test]\nfn adds_up() { assert_eq!(shop::total(), 2); }\n",
        saying="left: 3",
        passing="#[test]\nfn adds_up() { assert_eq!(shop::total(), 3); }\n",
        broken="#[test]\nfn adds_up() { shop::absent(); }\n",
    )
