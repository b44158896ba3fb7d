"""Each inferred layout, installed and run for real."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from bot.analysis.project import read_commands
from tests.analysis.test_qa_support import Lab, keys, lines, proofs


def toolchain(program, *asking_for_its_root):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    if not asking_for_its_root:
        return [Path(shutil.which(program)).resolve().parents[1]]
    return [Path(subprocess.check_output([program, *asking_for_its_root], text=True).strip())]


def as_the_developer(lab):
    commands = read_commands(lab.repository, lab.base)
    installation = lab.workshop.set_up(lab.repository, lab.base, commands.setup)
    with lab.workshop.worktree(lab.repository) as worktree:
        worktree.show(lab.base)
        return lab.workshop.run(commands.test, worktree, installation, 300)


SHOP_PY = "def one():\n    return 1\n"
TWO_PY = "\n\ndef two(odd=False):\n    if odd:\n        return 3\n    return 2\n"
TEST_PY = "import shop\n\n\ndef test_one():\n    assert shop.one() == 1\n"
TEST_TWO_PY = "\n\ndef test_two():\n    assert shop.two() == 2\n"


@pytest.mark.parametrize(
    "settings",
    [
        "[tool.coverage.report]\nfail_under = 100\n[tool.coverage.run]\nplugins = ['absent']",
        "[tool.pytest.ini_options]\naddopts = '-x --cov=shop --cov-branch'",
    ],
)
def test_python(tmp_path, settings):
    files = {"pyproject.toml": settings, "shop.py": SHOP_PY, "tests/test_shop.py": TEST_PY}
    lab = Lab(tmp_path, files, toolchains=())

    evidence = lab.change(
        {
            "shop.py": SHOP_PY + TWO_PY,
            "unused.py": "# Nothing loads this.\nSIZE = 1\n",
            "tests/test_shop.py": TEST_PY + TEST_TWO_PY,
        }
    )

    assert (evidence.outcome, evidence.summary) == ("passed", "2 tests passed.")
    assert proofs(evidence) == {
        "tests/test_shop.py::test_two": (True, True),
        "tests/test_shop.py::test_one": (False, False),
    }
    assert lines(evidence) == {"shop.py": (3, (7,)), "unused.py": (0, (2,))}
    assert lab.sandbox.runs == 3


SHOP_JS = "exports.one = () => 1;\n"
TWO_JS = "exports.two = (odd) => {\n  if (odd) {\n    return 3;\n  }\n  return 2;\n};\n"
NODE_RUNNERS = {
    "node --test": (None, "const { describe, it } = require('node:test');"),
    "mocha --reporter dot --bail test": ("mocha@11", ""),
    "jest": ("jest@29", ""),
    "vitest run --globals": ("vitest@3", ""),
}


def js_tests(prelude, *bodies):
    head = f"{prelude}\nconst assert = require('assert');\nconst shop = require('../shop.js');\n"
    tests = "".join(f"  it('{title}', () => {{ {body} }});\n" for title, body in bodies)
    return f"{head}describe('shop', () => {{\n{tests}}});\n"


@pytest.mark.parametrize("script", NODE_RUNNERS)
def test_node(tmp_path, script):
    runner, prelude = NODE_RUNNERS[script]
    needs = dict([runner.split("@")]) if runner else {}
    package = {"scripts": {"test": "npm run unit", "unit": script}, "devDependencies": needs}
    old = [("is broken", "assert.fail();"), ("has one", "assert.equal(shop.one(), 1);")]
    files = {
        "package.json": json.dumps(package),
        "package-lock.json": json.dumps({"lockfileVersion": 3, "packages": {}}),  # out of date
        "shop.js": SHOP_JS,
        "test/shop.test.js": js_tests(prelude, *old),
    }
    lab = Lab(tmp_path, files, toolchain("node"))

    evidence = lab.change(
        {
            "shop.js": SHOP_JS + TWO_JS,
            "[unused].js": "// Nothing loads this.\nexports.size = 1;\n",
            "test/shop.test.js": js_tests(prelude, *old, ("has two", "assert(shop.two() == 2);")),
        }
    )
    unloadable = lab.change({"test/more.test.js": "require('./absent');\n"})

    assert evidence.outcome == "passed", evidence.output
    assert evidence.already_failing == ("test/shop.test.js::shop > is broken",)
    assert proofs(evidence) == {
        "test/shop.test.js::shop > has two": (True, True),
        "test/shop.test.js::shop > has one": (False, False),
    }
    assert lines(evidence) == {"shop.js": (3, (4,)), "[unused].js": (0, (2,))}
    assert unloadable.outcome == "failed"
    assert "./absent" in unloadable.output


def test_an_api_and_a_web_folder(tmp_path):
    prelude = NODE_RUNNERS["node --test"][1]
    scripts = {"build": "cp shop.src shop.js", "test": "node --test"}
    files = {
        "api/requirements.txt": "",
        "api/shop.py": SHOP_PY,
        "api/test_shop.py": TEST_PY,
        "web/package.json": json.dumps({"scripts": scripts}),
        "web/shop.src": SHOP_JS,
        "web/test/shop.test.js": js_tests(prelude, ("has one", "assert(shop.one());")),
    }
    lab = Lab(tmp_path, files, toolchain("node"))

    evidence = lab.change(
        {"api/shop.py": SHOP_PY + TWO_PY, "api/test_shop.py": TEST_PY + TEST_TWO_PY}
    )

    assert proofs(evidence) == {
        "api/test_shop.py::test_two": (True, True),
        "api/test_shop.py::test_one": (False, False),
        "web/test/shop.test.js::shop > has one": (False, False),
    }
    assert lines(evidence) == {"api/shop.py": (3, (7,))}
    assert lab.change({"web/shop.src": None}).summary == "In web: The build failed."
    assert as_the_developer(lab).status == 0


SHOP_GO = "package shop\n\nfunc One() int { return 1 }\n"
TWO_GO = "\nfunc Two(odd bool) int {\n\tif odd {\n\t\treturn 3\n\t}\n\treturn 2\n}\n"
TEST_GO = """package shop

import "testing"

func TestBroken(t *testing.T) { t.Fail() }

func TestOne(t *testing.T) {
	t.Run("is one", func(t *testing.T) { One() })
}
"""


def test_go(tmp_path):
    files = {"go.mod": "module example.com/m\n\ngo 1.19\n", "shop/shop.go": SHOP_GO}
    lab = Lab(tmp_path, files | {"shop/shop_test.go": TEST_GO}, toolchain("go", "env", "GOROOT"))

    evidence = lab.change(
        {
            "shop/shop.go": SHOP_GO + TWO_GO,
            "shop/shop_test.go": TEST_GO + "\nfunc TestTwo(t *testing.T) { Two(false) }\n",
            "unused/unused.go": "package unused\n\nfunc Size() int { return 1 }\n",
        }
    )
    panics = lab.change({"shop/shop_test.go": TEST_GO.replace("t.Fail()", 'panic("no")')})

    assert evidence.outcome == "passed", evidence.output
    assert evidence.already_failing == ("shop/shop_test.go::TestBroken",)
    assert proofs(evidence) == {
        "shop/shop_test.go::TestTwo": (True, True),
        "shop/shop_test.go::TestOne": (False, False),
        "shop/shop_test.go::TestOne/is_one": (False, False),
    }
    assert lines(evidence)["shop/shop.go"][1] == (7,)
    assert lines(evidence)["unused/unused.go"] == (0, (3,))
    assert panics.summary == "Tests did not build, load or finish: shop."


SHOP_RS = "/// ```\n/// shop::one();\n/// ```\npub fn one() -> u8 { 1 }\n"
TWO_RS = "pub fn two() -> u8 { 2 }\n#[test]\nfn inside() { two(); }\n"


def test_rust(tmp_path):
    files = {
        "Cargo.toml": '[workspace]\nmembers = ["shop"]\nresolver = "2"\n',
        "shop/Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
        "shop/src/lib.rs": SHOP_RS,
        "shop/tests/old.rs": "#[test]\nfn broken() { panic!(); }\n",
    }
    lab = Lab(tmp_path, files, toolchain("rustc", "--print", "sysroot"))

    evidence = lab.change(
        {
            "shop/src/lib.rs": TWO_RS + SHOP_RS,
            "shop/tests/two.rs": "#[test]\nfn is_two() { shop::two(); }\n",
            "shop/tests/one.rs": "#[test]\nfn is_one() { shop::one(); }\n",
        }
    )
    aborts = lab.change({"shop/tests/old.rs": "#[test]\nfn broken() { std::process::abort(); }\n"})

    assert evidence.outcome == "passed", evidence.output
    assert evidence.already_failing == ("shop/tests/old.rs::broken",)
    assert proofs(evidence) == {
        "shop/tests/two.rs::is_two": (True, True),
        "shop/tests/one.rs::is_one": (True, False),
        "shop/src/lib.rs::inside": (True, None),
        "shop/src/lib.rs::one (doc)": (False, False),
    }
    assert keys(evidence) == ["passes-on-old-code:shop/tests/one.rs"]
    assert evidence.coverage is None
    assert aborts.outcome == "failed"
