"""Go: one suite for each module."""

import re
import shlex
from collections.abc import Sequence
from posixpath import basename, dirname

from bot.analysis.qa.files import Files, Folder
from bot.analysis.qa.narrowing import go_filter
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
# Compiling the standard library takes longer than most suites. Go's cache is keyed by content, so
# what set-up leaves there can never stand in for the change.
_FILL_CACHE = "GOCACHE=/env/go-build go test -cover -exec=true ./... >/dev/null 2>&1"
_WARM_CACHE = 'cp -ru /env/go-build/. "$GOCACHE" 2>/dev/null'


class GoTest(Suite):
    toolchain = TOOLCHAIN
    report_name = "results"

    def reporting(self, only: Sequence[str] = ()) -> str:
        packages = sorted({f"./{dirname(name)}" for name in only}) or ["./..."]
        return _go_test(shlex.join(packages))

    def alone(self, name: str, folder: Folder) -> str:
        return _go_test(shlex.join(["-run", go_filter(name, folder), f"./{dirname(name)}"]))

    def measuring(self, sources: Sequence[str]) -> str:
        # Without -coverpkg, a line would count only if its own package's tests reached it.
        return _go_test('-coverpkg=./... -coverprofile="$GATECREW_COVERAGE" ./...')

    def read(self, report: bytes, folder: Folder) -> list[Case]:
        return go.read(report, folder)


def _go_test(arguments: str) -> str:
    return f"{_WARM_CACHE}; go test -json -count=1 {arguments} > /reports/results"


def infer(files: Files, paths: Sequence[str]) -> list[Suite]:
    modules = [Folder(dirname(path), files) for path in paths if basename(path) == "go.mod"]
    test = f"{_WARM_CACHE}; go test ./..."
    return [GoTest(folder.path, _setup(folder), test=test) for folder in modules]


def _setup(folder: Folder) -> str:
    # `all` also fetches what go.sum does not list yet.
    download = [] if folder.has("vendor/modules.txt") else ["go mod download -modcacherw all"]
    return " && ".join([TOOLCHAIN.required, *download, f"{{ {_FILL_CACHE} || true; }}"])
