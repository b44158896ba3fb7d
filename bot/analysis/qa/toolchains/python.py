"""Python: a virtual environment, pytest and coverage.py."""

import re
import shlex
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from posixpath import basename, dirname, relpath

from bot.analysis.dependencies.manifests import canonical, packages_in, poetry_groups
from bot.analysis.qa.files import Files, Folder, holds, name_in
from bot.analysis.qa.suite import Suite, Toolchain, and_then, as_glob
from bot.analysis.tampering.runner import PYTEST_FILES
from bot.core.values import Json

TOOLCHAIN = Toolchain(
    name="Python",
    probe="python3 -c 'import ensurepip'",
    advice="Install python3-venv, or add a Python to GATECREW_TOOLCHAINS.",
    endings=(".py",),
    test_files=re.compile(r"(^|/)test_[^/]*\.py$|_test\.py$|(^|/)tests\.py$"),
)
MANIFESTS = ("pyproject.toml", "setup.py", "requirements.txt")

_DJANGO_SETTINGS = re.compile(r"""DJANGO_SETTINGS_MODULE["'],\s*["']([\w.]+)""")
_TEST_GROUPS = ("test", "tests", "testing")
_REQUIREMENTS = (
    "requirements.txt",
    *(
        pattern.format(group)
        for group in (*_TEST_GROUPS, "dev")
        for pattern in ("requirements-{}.txt", "requirements_{}.txt", "{}-requirements.txt")
    ),
    *(f"requirements/{group}.txt" for group in ("base", "common", *_TEST_GROUPS)),
    *(f"{group}/requirements.txt" for group in _TEST_GROUPS),
)
_DEV_REQUIREMENTS = tuple(f"requirements/{group}.txt" for group in ("dev", "development", "local"))
# An application of Poetry's is no package, and so pip cannot install what it needs.
_POETRY = (
    "python3 -m venv /tmp/poetry && /tmp/poetry/bin/pip install -q poetry && "
    "/tmp/poetry/bin/poetry lock -q && VIRTUAL_ENV={venv} /tmp/poetry/bin/poetry install"
)
# There is no .git here for setuptools-scm to read a version from.
_NO_VERSION = "export SETUPTOOLS_SCM_PRETEND_VERSION=0.0.0"
# A requirements file can name one of the project's own folders, which pip would copy.
_MAKE_OWN_CODE_EDITABLE = (
    r"{python} -m pip freeze | sed -n 's|^.* @ file://\(/work[^#]*\)$|\1|p' | "
    "xargs -r -I % {python} -m pip install -q --no-deps -e %"
)
# An older one cannot follow subprocesses from a read-only environment.
_CAN_MEASURE = "python -c 'import coverage; assert coverage.version_info >= (7, 13)' 2>/dev/null"
_RC = "--rcfile=/reports/coverage.ini"


@dataclass(frozen=True)
class Pytest(Suite):
    environment: str = ""  # a prefix that puts the folder's own first on PATH
    options: str = ""
    measures_itself: bool = False

    toolchain = TOOLCHAIN

    def reporting(self, only: Sequence[str] = ()) -> str:
        files = f" --continue-on-collection-errors {shlex.join(only)}" if only else ""
        return f"{self.test} {self._report}{files}"

    def measuring(self, sources: Sequence[str]) -> str:
        if self.measures_itself:  # two tracers at once would blind each other
            return f'{self.reporting()} --cov-report=xml:"$GATECREW_COVERAGE"'
        # Tracing only the changed files is quick. Naming them lists those that nothing loads.
        coverage = f"{self.environment}python -m coverage"
        include = shlex.quote(",".join(map(as_glob, sources)))
        run = f"{coverage} run {_RC} --include={include} -m pytest {self.options} {self._report}"
        report = f'{coverage} lcov {_RC} -o "$GATECREW_COVERAGE" {shlex.join(sources)}'
        measured = and_then(run, f"{coverage} combine {_RC}; {report}")
        return f"if {self.environment}{_CAN_MEASURE}; then {measured}; else {self.reporting()}; fi"

    @property
    def _report(self) -> str:
        return '--maxfail=0 --rootdir=. --junitxml="$GATECREW_JUNIT"'


def infer(files: Files, paths: Sequence[str]) -> list[Suite]:
    projects = _projects(paths)
    return [_suite(Folder(path, files), projects) for path in projects]


def _projects(paths: Sequence[str]) -> list[str]:
    """The folders that have a manifest, and the root if there are tests in none of them."""
    tests = [path for path in paths if TOOLCHAIN.test_files.search(path)]
    found = {dirname(path) for path in paths if basename(path) in MANIFESTS}
    found |= {dirname(dirname(p)) for p in paths if re.search(r"(^|/)requirements/\w+\.txt$", p)}
    packages = {dirname(path) for path in paths if basename(path) in MANIFESTS[:2]}
    if not all(any(holds(folder, test) for folder in found) for test in tests):
        found.add("")
    # Requirements alone, inside another project, are those of its scripts or its deployment.
    return sorted(
        folder
        for folder in found
        if folder in packages
        or any(holds(folder, test) for test in tests)
        or not any(holds(other, folder) for other in found - {folder})
    )


def _suite(folder: Folder, projects: Sequence[str]) -> Suite:
    """`projects` are the folders of all Python projects. If several, each has an environment."""
    alone = len(projects) == 1 or not folder.path
    venv = "/env" if alone else shlex.quote(f"/env/folders/{folder.path}")
    python = f"{venv}/bin/python"
    inner = [path for path in projects if path != folder.path and holds(folder.path, path)]
    settings = _pytest_settings(folder)
    measures_itself = any(re.match(r"--cov(?![\w-])", word) for word in settings.get("addopts", []))
    django = _django_options(folder, settings, inner)
    tools = ["pytest", "pytest-cov" if measures_itself else "coverage"]
    if django is not None:
        tools.append("pytest-django")
    setup = [TOOLCHAIN.required, _NO_VERSION, f"python3 -m venv {venv}"]
    if _pyproject(folder).get("tool", {}).get("poetry", {}).get("package-mode") is False:
        setup.append(_POETRY.format(venv=venv))
        installs = [tools]
    else:
        siblings = _siblings(folder, projects)
        # Requirements files go on their own, as pip wants hashes for all or for none.
        requirements = [word for name in _requirements(folder) for word in ("-r", name)]
        installs = [[*requirements, *siblings]] if requirements else []
        installs.append([*tools, *_packages(folder), *siblings])
    setup += [f"{python} -m pip install -q {shlex.join(words)}" for words in installs]
    setup.append(_MAKE_OWN_CODE_EDITABLE.format(python=python))
    options = ["-q", *(django or []), *(f"--ignore={name_in(folder.path, path)}" for path in inner)]
    if "python_files" not in settings and "tests.py" in map(basename, folder.names):
        options += ["-o", "python_files=test_*.py *_test.py tests.py"]
    environment = "" if alone else f'PATH={venv}/bin:"$PATH" '
    return Pytest(
        folder=folder.path,
        setup=" && ".join(setup),
        test=f"{environment}python -m pytest {shlex.join(options)}",
        environment=environment,
        options=shlex.join(options),
        measures_itself=measures_itself,
    )


def _pytest_settings(folder: Folder) -> Json:
    """By their own names, whichever file and table has them."""
    return {
        key.rpartition(".")[2].lower(): value
        for name, read in PYTEST_FILES.items()
        for key, value in read(folder.read(name)).items()
        if "pytest" in key
    }


def _django_options(folder: Folder, settings: Json, inner: Sequence[str]) -> list[str] | None:
    """What manage.py knows and pytest has not been told. None if this is no Django project."""
    if "django_settings_module" in settings or "--ds" in str(settings.get("addopts")):
        return []
    for name in sorted((name for name in folder.names if basename(name) == "manage.py"), key=len):
        is_own = name.count("/") < 2 and dirname(folder.path_of(name)) not in inner
        if is_own and (found := _DJANGO_SETTINGS.search(folder.read(name))):
            path = ["-o", f"pythonpath={dirname(name)}"] if dirname(name) else []
            return [f"--ds={found[1]}", *path]
    return None


def _requirements(folder: Folder) -> list[str]:
    names = [*filter(folder.has, _REQUIREMENTS)]
    has_own = any(name.startswith("requirements/test") for name in names)
    return names if has_own else [*names, *filter(folder.has, _DEV_REQUIREMENTS)]


def _pyproject(folder: Folder) -> Json:
    return tomllib.loads(folder.read("pyproject.toml"))


def _packages(folder: Folder) -> list[str]:
    pyproject = _pyproject(folder)
    project, groups = pyproject.get("project", {}), _groups(pyproject)
    extras = project.get("optional-dependencies", {})
    wanted = _TEST_GROUPS if {*extras, *groups} & {*_TEST_GROUPS} else (*_TEST_GROUPS, "dev")
    packages = [name for group in wanted for name in _members(groups, group)]
    if _is_package(folder, pyproject):
        return [*packages, "-e", f".[{','.join(wanted)}]"]
    packages += project.get("dependencies", [])
    return packages + [name for extra in wanted for name in extras.get(extra, [])]


def _siblings(folder: Folder, projects: Sequence[str]) -> list[str]:
    """The repository's other packages that this one names. pip would fetch published copies."""
    words = []
    for other in (Folder(path, folder.files) for path in projects if path != folder.path):
        pyproject = _pyproject(other)
        name = canonical(pyproject.get("project", {}).get("name", ""))
        manifests = (*MANIFESTS, *_requirements(folder))
        named = (packages_in(each, folder.read(each)) for each in manifests)
        if name and _is_package(other, pyproject) and any(name in each for each in named):
            words += ["-e", "./" + relpath(f"/{other.path}", f"/{folder.path}")]
    return words


def _is_package(folder: Folder, pyproject: Json) -> bool:
    """As opposed to an application, which runs from its folder and may not be installable."""
    in_src = "project" in pyproject and any(name.startswith("src/") for name in folder.names)
    return in_src or folder.has("setup.py") or "build-system" in pyproject


def _groups(pyproject: Json) -> Json:
    """Poetry's groups give names only, as pip cannot read their version constraints."""
    groups = {name: [*table] for name, table in poetry_groups(pyproject).items()}
    return {**groups, **pyproject.get("dependency-groups", {})}


def _members(groups: Json, name: str) -> list[str]:
    others = {key: value for key, value in groups.items() if key != name}
    return [
        member
        for item in groups.get(name, [])
        for member in ([item] if isinstance(item, str) else _members(others, item["include-group"]))
    ]
