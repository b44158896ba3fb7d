"""Working out a project's set-up and test commands from its manifests."""

import shlex
from fnmatch import fnmatch

from bot.core.config import Commands
from bot.core.values import Json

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
# There is no .git here for setuptools-scm to read a version from.
_NEW_ENVIRONMENT = "export SETUPTOOLS_SCM_PRETEND_VERSION=0.0.0 && python3 -m venv /env"
# A requirements file can name one of the project's own folders, which pip would copy.
_MAKE_OWN_CODE_EDITABLE = (
    r"pip freeze | sed -n 's|^.* @ file://\(/work[^#]*\)$|\1|p' | "
    "xargs -r -I % pip install -q --no-deps -e %"
)


def infer_commands(paths: set[str], pyproject: Json, package: Json) -> Commands:
    """A project with both kinds of tests has both run."""
    node = _node(paths, package)
    has_python_tests = any(fnmatch(path, "*test*.py") for path in paths)
    has_python_manifest = bool(paths & {"pyproject.toml", "setup.py", "requirements.txt"})
    signs = (has_python_tests, has_python_manifest)
    python = _python(paths, pyproject) if (all(signs) if node else any(signs)) else None
    if node and python:
        return Commands(
            setup=f"{node.setup} && {python.setup}", test=f"{node.test} && {python.test}"
        )
    return node or python or Commands()


def _node(paths: set[str], package: Json) -> Commands | None:
    script = package.get("scripts", {}).get("test")
    if not script or "no test specified" in script:  # what `npm init` writes
        return None
    install = "ci" if "package-lock.json" in paths else "install --no-package-lock"
    return Commands(setup=f"npm {install} --no-audit --no-fund", test="npm test")


def _python(paths: set[str], pyproject: Json) -> Commands:
    project, groups = pyproject.get("project", {}), _groups(pyproject)
    extras = project.get("optional-dependencies", {})
    wanted = _TEST_GROUPS if {*extras, *groups} & {*_TEST_GROUPS} else (*_TEST_GROUPS, "dev")
    packages = ["pytest", *(name for group in wanted for name in _members(groups, group))]
    packages += [word for path in _REQUIREMENTS if path in paths for word in ("-r", path)]
    if _is_package(paths, pyproject):
        packages += ["-e", f".[{','.join(wanted)}]"]
    else:
        packages += project.get("dependencies", [])
        packages += [name for extra in wanted for name in extras.get(extra, [])]
    install = f"pip install -q {shlex.join(packages)}"
    return Commands(
        setup=" && ".join([_NEW_ENVIRONMENT, install, _MAKE_OWN_CODE_EDITABLE]),
        test='python -m pytest -q --junitxml="$GATECREW_JUNIT"',
    )


def _is_package(paths: set[str], pyproject: Json) -> bool:
    """As opposed to an application, which runs from its folder and may not be installable."""
    in_src = "project" in pyproject and any(path.startswith("src/") for path in paths)
    return in_src or "setup.py" in paths or "build-system" in pyproject


def _groups(pyproject: Json) -> Json:
    """Poetry's groups give names only, as pip cannot read their version constraints."""
    poetry = pyproject.get("tool", {}).get("poetry", {})
    groups = {
        name: [*group.get("dependencies", {})] for name, group in poetry.get("group", {}).items()
    }
    if "dev-dependencies" in poetry:
        groups["dev"] = [*poetry["dev-dependencies"]]
    return {**groups, **pyproject.get("dependency-groups", {})}


def _members(groups: Json, name: str) -> list[str]:
    others = {key: value for key, value in groups.items() if key != name}
    return [
        member
        for item in groups.get(name, [])
        for member in ([item] if isinstance(item, str) else _members(others, item["include-group"]))
    ]
