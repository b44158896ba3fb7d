"""Which commands a project gets."""

import json
import re
import shlex
import subprocess
from pathlib import Path

import pytest

from bot.analysis.inference import plan
from bot.analysis.qa.suite import in_turn
from bot.core.config import parse_config
from bot.core.errors import GatecrewError


def planned(files, settings=""):
    config = parse_config(settings.encode())
    return plan(files, config.commands, config.folders)


def empty(names):
    return dict.fromkeys(names.split(), "")


def npm(folder="", workspaces=(), **scripts):
    return {f"{folder}package.json": json.dumps({"scripts": scripts, "workspaces": workspaces})}


def suites(found):
    return [f"{suite.folder}:{type(suite).__name__}" for suite in found.suites]


@pytest.mark.parametrize(
    ("files", "packages"),
    [
        (empty("test_a.py"), ""),
        (empty("setup.py requirements.txt"), "-r requirements.txt -e .[test,tests,testing,dev]"),
        (
            {
                "src/a.py": "",
                "pyproject.toml": "[project]\n[dependency-groups]\nbase = ['b']\ndev = ['tox']\n"
                "tests = ['a>=1', {include-group = 'base'}]",
            },
            "a>=1 b -e .[test,tests,testing]",
        ),
        (
            {"pyproject.toml": "[project]\ndependencies=['a']\noptional-dependencies.dev=['b']"},
            "a b",
        ),
        (
            {"pyproject.toml": "[build-system]\n[tool.poetry.group.dev.dependencies]\na = '^1'"},
            "a -e .[test,tests,testing,dev]",
        ),
        (
            {
                "pyproject.toml": "[project]\ndependencies = ['shop_core>=1']",
                "core/pyproject.toml": "[build-system]\n[project]\nname = 'shop-core'",
            },
            "shop_core>=1 -e ./core",
        ),
    ],
)
def test_what_a_python_project_has_installed(files, packages):
    installs = re.findall(r"pip install -q (.*?) &&", planned(files).suites[0].setup)
    words = [word for word in shlex.split(" ".join(installs)) if word not in ("pytest", "coverage")]

    assert words == packages.split()


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (npm(test="jest") | empty("a.test.ts examples/test_a.py"), ":Jest"),
        (npm(test="jest") | empty("api/pyproject.toml api/test_a.py"), ":Jest api:Pytest"),
        (npm(test="eslint . && npm run unit", unit="nyc mocha"), ":Mocha"),
        (npm(test="jest && mocha"), ":Npm"),
        (npm(test='echo "Error: no test specified" && exit 1'), ""),
        (npm("", ["p/*"], test="npm test --workspaces") | npm("p/a/", test="vitest"), "p/a:Vitest"),
        (empty("go.mod a_test.go tools/go.mod x/testdata/go.mod"), ":GoTest tools:GoTest"),
        (empty("setup.py test_a.py tests/requirements.txt deploy/requirements.txt"), ":Pytest"),
        ({"Cargo.toml": "[workspace]\nexclude = ['b']"} | empty("a/Cargo.toml b/Cargo.toml"),
         ":CargoTest b:CargoTest"),
    ],
)  # fmt: skip
def test_which_suites_are_run(files, expected):
    found = planned(files)

    assert suites(found) == expected.split()
    assert not found.misses(files)


def test_tests_that_nothing_runs_are_missed_until_the_config_speaks_of_them():
    files = empty("setup.py test_a.py web/a.spec.js") | npm("web/")

    assert planned(files).misses(files) == ["web/a.spec.js"]
    for settings in ("folders.web.test = 'karma'", "folders.'web/'.test = ''", "commands.test='x'"):
        assert planned(files, settings).misses(files) == []


def test_the_config_replaces_only_what_it_names():
    files = empty("api/setup.py") | npm("web/", test="jest", build="tsc")

    found = planned(files, "commands.build = 'make'\n[folders.web]\nsetup = 'yarn'\nbuild = ''")

    assert found.test == "make && (cd api && python -m pytest -q) && (cd web && npm test)"
    assert found.setup.endswith(" && (cd web && yarn)")
    assert planned(files, "commands.test = 'make check'").test == "make check"


@pytest.mark.parametrize("folder", ["../other", "/etc", ".", "web/../.."])
def test_a_folder_must_be_inside_the_repository(folder):
    with pytest.raises(GatecrewError, match="name a folder below"):
        parse_config(f"[folders.'{folder}']".encode())


@pytest.mark.parametrize("step", ["true; true", "true # note", "exit 0", "false || true", "a=1\n"])
def test_no_step_can_mask_the_failure_of_another(step):
    for command in (in_turn("false", step), in_turn(step, "false")):
        assert subprocess.run(["sh", "-c", command]).returncode == 1


def test_the_example_in_the_manual_loads():
    page = (Path(__file__).parents[2] / "docs/testing.md").read_text(encoding="utf-8")
    example = re.search(r"```toml\n(.*?)```", page, re.DOTALL)[1]

    assert suites(planned({}, example)) == [":Suite", "web:Suite"]
