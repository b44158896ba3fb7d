"""Working out a project's set-up and test commands from its manifests."""

import re
import shlex

from bot.core.commands import Commands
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
_TEST_FILES = {
    "python": r"(^|/)test_[^/]*\.py$|_test\.py$|(^|/)tests?\.py$",
    "node": r"\.(test|spec)\.[cm]?[jt]sx?$",
    "other": r"_test\.go$|_(spec|test)\.rb$|Tests?\.(java|kt|cs|php)$|(^|/)Cargo\.toml$",
}
_NOT_OURS = re.compile(r"(^|/)(docs?|examples?|fixtures|node_modules|third_party|vendor)/")


def infer_commands(paths: set[str], pyproject: Json, package: Json) -> Commands:
    """No test command at all, rather than one that would pass without running some suite."""
    ours = [path for path in paths if not _NOT_OURS.search(path)]
    suites = {kind for kind, name in _TEST_FILES.items() if any(map(re.compile(name).search, ours))}
    known = {"node": node} if (node := _node(paths, package)) else {}
    has_manifest = bool(paths & {"pyproject.toml", "setup.py", "requirements.txt"})
    signs = (has_manifest, "python" in suites)
    if all(signs) or (any(signs) and not node):
        known["python"] = _python(paths, pyproject)
    setup = " && ".join(str(commands.setup) for commands in known.values())
    test = " && ".join(str(commands.test) for commands in known.values())
    return Commands(setup=setup, test=test if suites <= known.keys() else None)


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
