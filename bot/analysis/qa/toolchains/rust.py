"""Rust: one suite for each workspace, or crate outside any."""

import re
import shlex
import tomllib
from collections.abc import Sequence
from posixpath import basename, dirname

from bot.analysis.qa.files import Files, Folder, holds, name_in
from bot.analysis.qa.readers import cargo
from bot.analysis.qa.results import Case
from bot.analysis.qa.suite import Suite, Toolchain

TOOLCHAIN = Toolchain(
    name="Rust",
    probe="cargo --version",
    advice=(
        "Install cargo under /usr or, with rustup, add the folder that "
        "`rustc --print sysroot` prints to GATECREW_TOOLCHAINS."
    ),
    endings=(".rs",),
    test_files=re.compile(r"(^|/)Cargo\.toml$|(^|/)tests/[^/]*\.rs$"),
)
_TEST_TARGET = re.compile(r"(?:^|/)tests/([^/]+?)(?:/main)?\.rs$")


class CargoTest(Suite):
    toolchain = TOOLCHAIN
    report_name = "results"

    def reporting(self, only: Sequence[str] = ()) -> str:
        command = f"{self.test} --no-fail-fast --message-format=json"
        targets = [found[1] for name in only if (found := _TEST_TARGET.search(name))]
        if targets and len(targets) == len(only):
            # One by one, since a single file that does not compile stops them all.
            names = shlex.join(dict.fromkeys(targets))
            command = f'for name in {names}; do {command} --test "$name"; done'
        show = "grep -v '^{' /reports/results"
        return f"{command} > /reports/results 2>&1; status=$?; {show}; exit $status"

    def read(self, report: bytes, folder: Folder) -> list[Case]:
        return cargo.read(report, folder)

    def reaches(self, path: str) -> bool:
        return holds(self.folder, path) and path.endswith((".rs", "Cargo.toml"))


def infer(files: Files, paths: Sequence[str]) -> list[Suite]:
    crates = {
        dirname(path): tomllib.loads(files[path]).get("workspace")
        for path in paths
        if basename(path) == "Cargo.toml"
    }

    def is_member(crate: str) -> bool:
        return crates[crate] is None and any(
            holds(root, crate)
            and not any(holds(left, name_in(root, crate)) for left in workspace.get("exclude", []))
            for root, workspace in crates.items()
            if workspace is not None
        )

    setup = f"{TOOLCHAIN.required} && cargo fetch"
    test = "cargo test --workspace --target-dir /cache/cargo"
    return [CargoTest(crate, setup, test=test) for crate in crates if not is_member(crate)]
