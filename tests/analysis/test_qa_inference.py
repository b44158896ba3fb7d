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
        (
            empty("test_a.py requirements/base.txt requirements/dev.txt requirements/prod.txt"),
            "-r requirements/base.txt -r requirements/dev.txt",
        ),
        (empty("requirements/test.txt requirements/dev.txt"), "-r requirements/test.txt"),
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
        (npm(test='echo "No tests; yet" && exit 0'), ""),
        (npm(test="echo Testing && tape"), ":Npm"),
        (npm(test="pnpm -r test") | npm("p/a/", test="vitest"), "p/a:Vitest"),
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


def test_a_package_with_no_tests_is_built_unless_its_workspace_sees_to_that():
    files = empty("setup.py") | npm("web/", build="tsc")
    found = planned(files)

    assert found.test == "(cd web && npm run build) && python -m pytest -q"
    assert "(cd web && " in found.setup
    assert found.among(["setup.py"]).build == ""
    assert planned(files | npm("", ["web"], build="turbo build")).build == "npm run build"


@pytest.mark.parametrize(
    ("files", "tool"),
    [
        ({"pnpm-workspace.yaml": "packages:\n  - 'p/*'\n"} | npm("p/a/", test="jest"), "pnpm@10"),
        ({"package.json": '{"packageManager": "pnpm@9.1.0+sha1.f", "scripts": {"test": "jest"}}'},
         "pnpm@9.1.0"),
        (empty("yarn.lock"), "yarn@1"),
        ({"yarn.lock": "\n__metadata:\n"}, "@yarnpkg/cli-dist@4"),
    ],
)  # fmt: skip
def test_the_lock_file_chooses_the_installer(files, tool):
    setup = planned(npm(test="jest") | files).setup

    assert f" {tool} && " in setup
    assert "--no-package-lock" not in setup


def test_django_is_given_its_settings_unless_pytest_has_them():
    files = {"manage.py": "setdefault('DJANGO_SETTINGS_MODULE', 'site.dev')", "test_a.py": ""}
    told = planned(files | {"pytest.ini": "[pytest]\nDJANGO_SETTINGS_MODULE = site.test"})

    assert planned(files).test == "python -m pytest -q --ds=site.dev"
    assert (told.test, "pytest-django" in told.setup) == ("python -m pytest -q", True)


def test_an_application_of_poetrys_is_installed_by_poetry():
    setup = planned({"pyproject.toml": "[build-system]\n[tool.poetry]\npackage-mode = false"}).setup

    assert "poetry install" in setup
    assert "-e .[" not in setup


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
