"""Which suites a project has: those in its config, and the usual ones for its manifests."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from posixpath import basename

from bot.analysis.qa.files import Files, holds
from bot.analysis.qa.suite import Suite, in_turn
from bot.analysis.qa.toolchains import go, node, python, rust
from bot.analysis.tampering import is_never_run
from bot.core.commands import Commands, Folders
from bot.core.paths import is_test

_LANGUAGES = (python, node, go, rust)
_WITH_NO_TOOLCHAIN = (".cs", ".dart", ".exs", ".java", ".kt", ".php", ".rb", ".scala", ".swift")
_ASIDE = re.compile(r"(^|/)(\.[^/]+|docs?|examples?)/")
_MANIFESTS = (*python.MANIFESTS, "package.json", "go.mod", "Cargo.toml")


@dataclass(frozen=True)
class Plan:
    setup: str
    suites: tuple[Suite, ...]
    shared: tuple[Suite, ...] = ()  # with only a build: the root's, and folders with no tests
    untested: tuple[str, ...] = ()  # folders whose test command is configured as none

    @property
    def build(self) -> str:
        """What every suite may need."""
        return in_turn(*(each.within(each.build) for each in self.shared))

    @property
    def test(self) -> str:
        if not self.suites:
            return ""
        return in_turn(self.build, *(each.within(each.build, each.test) for each in self.suites))

    def among(self, paths: Sequence[str]) -> "Plan":
        """Without the suites of folders that have none of these files."""

        def present(suites: Iterable[Suite]) -> tuple[Suite, ...]:
            return tuple(each for each in suites if any(holds(each.folder, p) for p in paths))

        return replace(self, suites=present(self.suites), shared=present(self.shared))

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
    if _is_aside(path):
        return False
    if path.endswith(_WITH_NO_TOOLCHAIN):
        return is_test(basename(path))
    return any(language.TOOLCHAIN.test_files.search(path) for language in _LANGUAGES)


def _is_aside(path: str) -> bool:
    return is_never_run(path) or bool(_ASIDE.search(path))


def plan(files: Files, root: Commands, folders: Folders) -> Plan:
    configured = {"": root, **folders}
    suites = [] if _is_complete(configured) else _inferred(files)
    for folder, commands in sorted(configured.items()):
        suites = _configure(suites, folder, commands)
    if root.build is not None:
        suites = [suite if suite.folder else replace(suite, build="") for suite in suites]
    return Plan(
        setup=in_turn(*dict.fromkeys(suite.within(suite.setup) for suite in suites)),
        suites=tuple(suite for suite in suites if suite.test),
        shared=(Suite("", build=root.build or ""), *(each for each in suites if not each.test)),
        untested=tuple(folder for folder in configured if configured[folder].test == ""),
    )


def _is_complete(configured: Folders) -> bool:
    return all(each.setup is not None and each.test is not None for each in configured.values())


def _inferred(files: Files) -> list[Suite]:
    paths = [
        path
        for path in files
        if not _is_aside(path)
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
