"""Which suites a project has: those in its config, and the usual ones for its manifests."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from posixpath import basename

from bot.analysis.qa.files import Files, holds
from bot.analysis.qa.suite import Suite, in_turn
from bot.analysis.qa.toolchains import go, node, python, rust
from bot.core.commands import Commands, Folders
from bot.core.paths import is_test

_LANGUAGES = (python, node, go, rust)
_TEST_FILES = [
    *(language.TOOLCHAIN.test_files for language in _LANGUAGES),
    re.compile(r"_(spec|test)\.(rb|exs|dart)$|[a-z0-9]Tests?\.(java|kt|scala|cs|php|swift)$"),
]
_NOT_OURS = re.compile(
    r"(^|/)(\.[^/]+|docs?|examples?|(__)?fixtures(__)?|node_modules|testdata|third_party|vendor)/"
)
_MANIFESTS = (*python.MANIFESTS, "package.json", "go.mod", "Cargo.toml")


@dataclass(frozen=True)
class Plan:
    setup: str
    suites: tuple[Suite, ...]
    build: str = ""  # what every suite may need: the root's, and those of folders with no tests
    untested: tuple[str, ...] = ()  # folders whose test command is configured as none

    @property
    def test(self) -> str:
        if not self.suites:
            return ""
        return in_turn(self.build, *(each.within(each.build, each.test) for each in self.suites))

    def among(self, paths: Sequence[str]) -> "Plan":
        """Without the suites of folders that have none of these files."""
        present = (suite for suite in self.suites if any(holds(suite.folder, p) for p in paths))
        return replace(self, suites=tuple(present))

    def misses(self, paths: Iterable[str]) -> list[str]:
        """The test files that no suite would run."""
        return [
            path
            for path in filter(holds_tests, paths)
            if not any(suite.reaches(path) for suite in self.suites)
            if not any(holds(folder, path) for folder in self.untested)
        ]


def holds_tests(path: str) -> bool:
    """Whether a runner would take this for a file of tests, as opposed to a helper or a sample."""
    return not _NOT_OURS.search(path) and any(name.search(path) for name in _TEST_FILES)


def plan(files: Files, root: Commands, folders: Folders) -> Plan:
    configured = {"": root, **folders}
    suites = [] if _is_complete(configured) else _inferred(files)
    for folder, commands in sorted(configured.items()):
        suites = _configure(suites, folder, commands)
    if root.build is not None:
        suites = [suite if suite.folder else replace(suite, build="") for suite in suites]
    shared = [suite.within(suite.build) for suite in suites if not suite.test]
    return Plan(
        setup=in_turn(*dict.fromkeys(suite.within(suite.setup) for suite in suites)),
        suites=tuple(suite for suite in suites if suite.test),
        build=in_turn(root.build or "", *shared),
        untested=tuple(folder for folder in configured if configured[folder].test == ""),
    )


def _is_complete(configured: Folders) -> bool:
    return all(each.setup is not None and each.test is not None for each in configured.values())


def _inferred(files: Files) -> list[Suite]:
    paths = [
        path
        for path in files
        if not _NOT_OURS.search(path)
        if not (basename(path) in _MANIFESTS and is_test(path))  # a sample for the tests
    ]
    return [suite for language in _LANGUAGES for suite in language.infer(files, paths)]


def _configure(suites: list[Suite], folder: str, commands: Commands) -> list[Suite]:
    """A configured test command stands for all that is inferred in its folder, and below."""
    own = [suite for suite in suites if suite.folder == folder]
    others = [suite for suite in suites if suite.folder != folder]
    if commands.test is not None:
        below = [suite for suite in others if holds(folder, suite.folder)]
        others = [suite for suite in others if suite not in below]
        if commands.setup is None:
            others += [Suite(suite.folder, suite.setup) for suite in below]
        setup = in_turn(*(suite.setup for suite in own))
        own = [Suite(folder, setup, test=commands.test)]
    given = commands.model_dump(exclude={"test"}, exclude_none=True)
    own = [replace(suite, **given) for suite in own or [Suite(folder)]]
    return sorted([*others, *own], key=lambda suite: suite.folder)
