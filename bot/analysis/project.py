"""A project's config and commands, always read from a trusted commit."""

import json
import shlex
import tomllib
from fnmatch import fnmatch
from typing import Any

from bot.core.config import CONFIG_PATH, Commands, RepositoryConfig, parse_config
from bot.core.errors import GatecrewError
from bot.workspace.repository import Repository

_TEST_GROUPS = ("test", "tests", "testing")
_REQUIREMENTS = (
    "requirements.txt",
    *(
        pattern.format(group)
        for group in (*_TEST_GROUPS, "dev")
        for pattern in ("requirements-{}.txt", "requirements_{}.txt", "{}-requirements.txt")
    ),
    *(f"requirements/{group}.txt" for group in _TEST_GROUPS),
)
_PYTEST = 'python -m pytest -q --junitxml="$GATECREW_JUNIT"'


def read_config(repository: Repository, trusted: str) -> RepositoryConfig:
    return parse_config(repository.read(trusted, CONFIG_PATH) or b"")


def read_commands(repository: Repository, trusted: str) -> Commands:
    """The configured commands, with any that are missing worked out from the project's files."""
    configured = read_config(repository, trusted).commands
    if configured.setup is not None and configured.test is not None:
        return configured
    paths = {entry.path for entry in repository.entries(trusted, recursive=True)}
    try:
        pyproject = tomllib.loads(
            (repository.read(trusted, "pyproject.toml") or b"").decode("utf-8-sig")
        )
        package = json.loads(repository.read(trusted, "package.json") or b"{}")
    except ValueError as error:
        raise GatecrewError(
            f"pyproject.toml or package.json does not parse ({error}). "
            f"Correct it, or set both commands in {CONFIG_PATH}."
        ) from None
    return infer_commands(paths, pyproject, package).but(**configured.model_dump(exclude_none=True))


def infer_commands(paths: set[str], pyproject: dict[str, Any], package: dict[str, Any]) -> Commands:
    has_python_tests = any(fnmatch(path, "*test*.py") for path in paths)
    has_python_manifest = not paths.isdisjoint({"pyproject.toml", "setup.py", "requirements.txt"})
    if "test" in package.get("scripts", {}) and not (has_python_manifest and has_python_tests):
        install = "ci" if "package-lock.json" in paths else "install --no-package-lock"
        return Commands(setup=f"npm {install} --no-audit --no-fund", test="npm test")
    if has_python_manifest or has_python_tests:
        return Commands(setup=_python_setup(paths, pyproject), test=_PYTEST)
    return Commands()


def _python_setup(paths: set[str], pyproject: dict[str, Any]) -> str:
    extras = pyproject.get("project", {}).get("optional-dependencies", {})
    groups = pyproject.get("dependency-groups", {})
    wanted = _TEST_GROUPS if {*extras, *groups} & {*_TEST_GROUPS} else (*_TEST_GROUPS, "dev")
    packages = ["pytest", *(name for group in wanted for name in _members(groups, group))]
    packages += [word for path in _REQUIREMENTS if path in paths for word in ("-r", path)]
    if "setup.py" in paths or {"project", "build-system"} & pyproject.keys():
        # Editable, so that each later run imports the code under test from /work.
        packages += ["-e", f".[{','.join(wanted)}]"]
    # There is no .git here for setuptools-scm to read a version from.
    install = f"SETUPTOOLS_SCM_PRETEND_VERSION=0.0.0 /env/bin/pip install -q {shlex.join(packages)}"
    return f"python3 -m venv /env && {install}"


def _members(groups: dict[str, Any], name: str) -> list[str]:
    others = {key: value for key, value in groups.items() if key != name}
    return [
        member
        for item in groups.get(name, [])
        for member in ([item] if isinstance(item, str) else _members(others, item["include-group"]))
    ]
