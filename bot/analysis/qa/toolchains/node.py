"""Node: npm, and the project's own test script with a reporter added to its runner."""

import json
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from posixpath import basename, dirname
from typing import ClassVar

from pathspec import GitIgnoreSpec

from bot.analysis.qa.files import Files, Folder, holds, name_in
from bot.analysis.qa.readers import node
from bot.analysis.qa.results import Case
from bot.analysis.qa.suite import (
    Suite,
    Toolchain,
    and_then,
    as_glob,
    goes_on,
    has_pipe,
    in_turn,
    unquoted,
)
from bot.core.values import Json

TOOLCHAIN = Toolchain(
    name="npm",
    probe="command -v npm",
    advice="Install Node.js and npm, or add their folder to GATECREW_TOOLCHAINS.",
    endings=(".js", ".jsx", ".cjs", ".mjs", ".ts", ".tsx", ".cts", ".mts", ".vue", ".svelte"),
    test_files=re.compile(r"\.(test|spec)\.[cm]?[jt]sx?$"),
)

_QUIET = "--no-audit --no-fund"
_OTHER_SCRIPT = re.compile(
    r"\b(?:npm run(?:-script)?|yarn(?: run)?|pnpm(?: run)?) ([\w:.-]+)( --(?= ))?"
)
_ALL_WORKSPACES = re.compile(
    r"npm (run )?test( --if-present| -ws| --workspaces)+|yarn workspaces (foreach .*)?run test"
    r"|pnpm (-r|--recursive) (run )?test|pnpm (run )?test (-r|--recursive)"
)
_IDLE_STEP = re.compile(r"\s*(echo\b.*|exit \d+|true|:)?\s*")
_PNPM_MEMBER = re.compile(r"""^\s*- ["']?([^\s"']+)""", re.MULTILINE)
_OTHER_LOCKS = {
    "pnpm-lock.yaml": "pnpm@10",
    "pnpm-workspace.yaml": "pnpm@10",
    "yarn.lock": "yarn@1",
}
_OWN_COVERAGE = re.compile(r"(?<![\w./:-])(c8|nyc)(?= )")
# Options that would overrule ours.
_OVERRULED = re.compile(
    r" (-R|--reporters?|--test-reporter(-destination)?)[= ]\S+| (-b|--bail([= ]\d+)?)(?!\S)"
)
_LATER_STEP = re.compile(r"(?=&&|;|\|)")
_WORD = re.compile(r"""(?:'[^']*'|"[^"]*"|\S)+""")
_KEEP_COVERAGE = 'mv /cache/coverage/lcov.info "$GATECREW_COVERAGE"'


@dataclass(frozen=True)
class Npm(Suite):
    """A script whose runner is not known. Its exit status decides."""

    toolchain = TOOLCHAIN

    @property
    def promises_report(self) -> bool:
        return False

    @property
    def stops_at_a_failure(self) -> bool:
        return True


@dataclass(frozen=True)
class _Runner(Suite):
    """A script that calls one known runner, once. Options go in right after the runner's name."""

    before: str = ""  # the script up to there
    after: str = ""
    hooks: tuple[str, str] = ("", "")  # the commands for pretest and posttest

    toolchain = TOOLCHAIN
    report_name = "results"
    call: ClassVar[str]  # a pattern
    options: ClassVar[str]
    measuring_tool: ClassVar[str] = f"npm install --global --prefix /env {_QUIET} c8@10"

    def reporting(self, only: Sequence[str] = ()) -> str:
        return self._npm(f"{self.before} {self.options}{self.after}")

    def alone(self, name: str, folder: Folder) -> str:
        words = _WORD.findall(_LATER_STEP.split(self.after, maxsplit=1)[0])
        # A word after an option may be its value. Any other names tests.
        options = [
            word
            for previous, word in pairwise(["", *words])
            if word.startswith("-") or (previous.startswith("-") and "=" not in previous)
        ]
        script = " ".join([self.before, self.options, *self._arguments(f"./{name}", options)])
        return replace(self, hooks=(self.hooks[0], ""))._npm(script)

    def _arguments(self, file: str, options: list[str]) -> list[str]:
        return [shlex.quote(file), *options]  # an option that takes a list would swallow it

    def measuring(self, sources: Sequence[str]) -> str:
        script = f"{self.before} {self.options}{self.after}"
        if _OWN_COVERAGE.search(self.before):
            lcov = r"\1 --reporter=lcovonly --report-dir=/cache/coverage"
            return and_then(self._npm(_OWN_COVERAGE.sub(lcov, script, 1)), _KEEP_COVERAGE)
        # Only the runner's step is measured: a type checker beside it would be slow to.
        start = self.before.rfind("&&") + 2 if "&&" in self.before else 0
        script = f"{script[:start]} NODE_V8_COVERAGE=/cache/v8 {script[start:]}".strip()
        report = "/env/bin/c8 report --config=/reports/c8.json --temp-directory=/cache/v8"
        return and_then(self._npm(script), f"{report} && {_KEEP_COVERAGE}")

    def read(self, report: bytes, folder: Folder) -> list[Case]:
        return node.read_ours(report, folder)

    @property
    def stops_at_a_failure(self) -> bool:
        return bool(self.hooks[1]) or ";" in self.before or goes_on(self.after)

    def _npm(self, script: str) -> str:
        return in_turn(self.hooks[0], f"npm exec --call {shlex.quote(script)}", self.hooks[1])


class NodeTest(_Runner):
    call = r"(node|tsx) ([^&|;]* )?--test"
    options = (
        "--test-reporter=spec --test-reporter-destination=stdout "
        "--test-reporter=/reports/node-test.mjs --test-reporter-destination=/reports/results"
    )

    def _arguments(self, file: str, options: list[str]) -> list[str]:
        return [*options, shlex.quote(file)]  # Node reads no option after a file


class Mocha(_Runner):
    call = r"(_|ts-)?mocha"
    options = "--no-bail --reporter=/reports/mocha.cjs"

    def failing_statuses(self, failures: int) -> set[int]:
        return {1, failures}


class Jest(_Runner):
    call = r"jest|\S+/jest(\.js)?|react-scripts test"
    options = "--bail=0 --json --outputFile=/reports/results"
    measuring_tool = ""

    def measuring(self, sources: Sequence[str]) -> str:
        options = "--coverageReporters=lcovonly --coverageDirectory=/cache/coverage --coverage=true"
        if "--coverage" not in self.after:
            options += " --coverageThreshold={}"
            options += "".join(f" --collectCoverageFrom='{glob}'" for glob in _anywhere(sources))
        return self._with(options)

    def read(self, report: bytes, folder: Folder) -> list[Case]:
        return node.read_jest(report, folder)

    def _with(self, options: str) -> str:
        script = f"{self.before} {options} {self.options}{self.after}"
        return and_then(self._npm(script), _KEEP_COVERAGE)


class Vitest(Jest):
    call = r"vitest( run)?"
    options = "--bail=0 --reporter=default --reporter=json --outputFile.json=/reports/results"
    measuring_tool = (
        "[ ! -f node_modules/.package-lock.json ] || "  # npm would spoil what pnpm or Yarn laid out
        f"npm ls @vitest/coverage-v8 @vitest/coverage-istanbul || npm install --no-save {_QUIET} "
        """@vitest/coverage-v8@"$(node -p 'require("vitest/package.json").version')\""""
    )

    def measuring(self, sources: Sequence[str]) -> str:
        settings = ["enabled", "reportOnFailure", "reporter=lcovonly"]
        settings.append("reportsDirectory=/cache/coverage")
        if "--coverage" not in self.after:
            kinds = ("lines", "statements", "functions", "branches")
            settings += [f"thresholds.{kind}=0" for kind in kinds]
            settings += [f"include='{glob}'" for glob in _anywhere(sources)]
        return self._with(" ".join(f"--coverage.{setting}" for setting in settings))


def _anywhere(sources: Sequence[str]) -> list[str]:
    """Patterns that hold wherever the project has put its runner's root."""
    return sorted({f"**/{as_glob(basename(name))}" for name in sources})


def infer(files: Files, paths: Sequence[str]) -> list[Suite]:
    places = sorted(dirname(path) for path in paths if basename(path) == "package.json")
    packages = {place: json.loads(Folder(place, files).read("package.json")) for place in places}
    suites = {
        place: suite
        for place, package in packages.items()
        if (suite := _suite(place, package.get("scripts", {})))
    }
    for place, suite in list(suites.items()):
        root = _workspace_root(place, packages, files)
        installer = suites.get(root, Npm(root))
        if root != place and installer.build and not suite.test:
            del suites[place]  # the root knows in what order to build its members
        setup = installer.setup or _install(Folder(root, files), packages[root])
        if isinstance(suite, _Runner) and (tool := suite.measuring_tool) and tool not in setup:
            setup += f" && {{ {tool} || true; }}"  # without it, coverage is only not measured
        suites[root] = replace(installer, setup=setup)
    return [suites[place] for place in sorted(suites)]


def _suite(place: str, scripts: Json) -> Suite | None:
    build, script = "npm run build" if "build" in scripts else "", scripts.get("test", "")
    # Each workspace is a suite of its own.
    script = "" if _ALL_WORKSPACES.fullmatch(script) else _inlined(script, scripts)
    if all(map(_IDLE_STEP.fullmatch, re.split("[&|;]", unquoted(script)))):
        return Npm(place, build=build) if build else None
    calls = [
        (runner, call.end())
        for runner in (NodeTest, Mocha, Jest, Vitest)
        for call in re.finditer(rf"(?<!\S)({runner.call})(?!\S)", script)
    ]
    if len(calls) != 1:
        strict = "env SHELLOPTS=pipefail npm test --script-shell=bash"
        return Npm(place, build=build, test=strict if has_pipe(script) else "npm test")
    [(runner, end)] = calls
    pre, post = (f"npm run {name}" if name in scripts else "" for name in ("pretest", "posttest"))
    arguments, *later = _LATER_STEP.split(script[end:], maxsplit=1)
    after = "".join([_OVERRULED.sub("", arguments), *later])
    return runner(
        place, build=build, test="npm test", before=script[:end], after=after, hooks=(pre, post)
    )


def _inlined(script: str, scripts: Json) -> str:
    """With the text of the scripts that it calls, unless they have hooks that only npm runs."""

    def text(call: re.Match[str]) -> str:
        name = call[1]
        is_plain = name in scripts and not re.search(r"[;|]|\bcd ", scripts[name])
        if not is_plain or {f"pre{name}", f"post{name}"} & scripts.keys():
            return call[0]
        return _inlined(scripts[name], {key: scripts[key] for key in scripts if key != name})

    return _OTHER_SCRIPT.sub(text, script)


def _workspace_root(place: str, packages: dict[str, Json], files: Files) -> str:
    for root, package in packages.items():
        listed = _PNPM_MEMBER.findall(Folder(root, files).read("pnpm-workspace.yaml"))
        members = listed or package.get("workspaces", [])
        patterns = members.get("packages", []) if isinstance(members, dict) else members
        spec = GitIgnoreSpec.from_lines(pattern.removeprefix("./") for pattern in patterns)
        if holds(root, place) and spec.match_file(name_in(root, place)):
            return root
    return place


def _install(folder: Folder, package: Json) -> str:
    """By the lock file, though not strictly: an approved dependency can be newer than it."""
    is_locked = folder.has("package-lock.json") or folder.has("npm-shrinkwrap.json")
    usual = next((_OTHER_LOCKS[name] for name in _OTHER_LOCKS if folder.has(name)), "")
    if "\n__metadata:" in folder.read("yarn.lock"):
        usual = "yarn@4"
    wanted = package.get("packageManager", "" if is_locked else usual).partition("+")[0]
    get = f"{TOOLCHAIN.required} && npm install --global --prefix /env {_QUIET}"
    if wanted.startswith("pnpm@"):
        return f"{get} {shlex.quote(wanted)} && pnpm install --no-frozen-lockfile"
    if wanted.startswith("yarn@"):
        release = shlex.quote(re.sub(r"^yarn(?=@[2-9])", "@yarnpkg/cli-dist", wanted))
        settings = "YARN_NODE_LINKER=node-modules YARN_ENABLE_IMMUTABLE_INSTALLS=false"
        return f"{get} {release} && {settings} yarn install"
    if is_locked:
        return f"{TOOLCHAIN.required} && {{ npm ci {_QUIET} || npm install {_QUIET}; }}"
    return f"{TOOLCHAIN.required} && npm install --no-package-lock {_QUIET}"
