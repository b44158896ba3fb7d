"""Go: one suite for each module."""

import re
import shlex
from collections.abc import Sequence
from posixpath import basename, dirname

from bot.analysis.qa.files import Files, Folder
from bot.analysis.qa.readers import go
from bot.analysis.qa.results import Case
from bot.analysis.qa.suite import Suite, Toolchain

TOOLCHAIN = Toolchain(
    name="Go",
    probe="go version",
    advice="Install it under /usr, or add the folder that holds bin/go to GATECREW_TOOLCHAINS.",
    endings=(".go",),
    test_files=re.compile(r"_test\.go$"),
)


class GoTest(Suite):
    toolchain = TOOLCHAIN
    report_name = "results"

    def reporting(self, only: Sequence[str] = ()) -> str:
        packages = sorted({f"./{dirname(name)}" for name in only}) or ["./..."]
        return _go_test(shlex.join(packages))

    def measuring(self, sources: Sequence[str]) -> str:
        # Without -coverpkg, a line would count only if its own package's tests reached it.
        return _go_test('-coverpkg=./... -coverprofile="$GATECREW_COVERAGE" ./...')

    def read(self, report: bytes, folder: Folder) -> list[Case]:
        return go.read(report, folder)


def _go_test(arguments: str) -> str:
    return f"go test -json -count=1 {arguments} > /reports/results"


def infer(files: Files, paths: Sequence[str]) -> list[Suite]:
    modules = [Folder(dirname(path), files) for path in paths if basename(path) == "go.mod"]
    return [GoTest(folder.path, _setup(folder), test="go test ./...") for folder in modules]


def _setup(folder: Folder) -> str:
    if folder.has("vendor/modules.txt"):
        return TOOLCHAIN.required
    # `all` also fetches what go.sum does not list yet.
    return f"{TOOLCHAIN.required} && GOFLAGS=-modcacherw go mod download all"
