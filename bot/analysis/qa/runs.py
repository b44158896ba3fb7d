"""Running a suite on a tree, in the sandbox, and collecting what it leaves."""

import json
import shutil
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from bot.analysis.qa.files import Folder, Tree
from bot.analysis.qa.readers import coverage
from bot.analysis.qa.results import BUILD_FAILED, Hits, Results
from bot.analysis.qa.suite import TEST_SECONDS, Suite, in_turn, strictly
from bot.analysis.qa.symptoms import with_symptom
from bot.core.text import clip, digest
from bot.workspace.repository import Repository
from bot.workspace.sandbox import COVERAGE_NAME
from bot.workspace.workshop import Installation, Workshop

MAX_REPORT_BYTES = 50_000_000
# A failure that is remembered excuses others, and it may have been the machine's bad hour.
FAILURES_KEPT_SECONDS = 3600
ALL_KEPT_SECONDS = 14 * 24 * 3600
_AIDS = Path(__file__).with_name("aids")

T = TypeVar("T")


@dataclass(frozen=True)
class Runs:
    """Those of one suite. Each starts from a clean export, so none gains from an earlier one."""

    workshop: Workshop
    repository: Repository
    installation: Installation
    suite: Suite
    shared_build: str
    seconds: int = TEST_SECONDS  # for the build, and again for the tests

    def once(
        self, tree: Tree, command: str, *, in_full: bool = False
    ) -> tuple[Results, Hits | None]:
        with self.workshop.worktree(self.repository) as worktree:
            worktree.show(tree.id)
            if build := self._build:
                built = self.workshop.run(build, worktree, self.installation, self.seconds)
                if built.status != 0:
                    log = f"$ {build}\n{clip(built.output, 6000)}"
                    return Results(fault=BUILD_FAILED, stop=built.stop, log=log), None
            reports = shutil.copytree(_AIDS, worktree.files.with_name("reports"))
            outcome = self.workshop.run(
                self.suite.within(command), worktree, self.installation, self.seconds, reports
            )
            folder = Folder(self.suite.folder, tree)
            cases = _read(reports / self.suite.report_name, self.suite.read, folder)
            hits = _read(reports / COVERAGE_NAME, coverage.read, folder)
        cases = cases and [with_symptom(case, tree) for case in cases]
        typed = self.suite.within(self.suite.test)
        results = self.suite.results(typed, outcome, cases, in_full=in_full)
        return results, hits if results.finished else None

    def baseline(self, tree: Tree) -> Results:
        """A failure here must happen twice before it can excuse anything."""
        with suppress(OSError, ValueError):
            record = self._record(tree)
            results = Results.model_validate_json(record.read_bytes())
            if results.clean or _age(record) < FAILURES_KEPT_SECONDS:
                return results
        results, _ = self.once(tree, self.suite.reporting())
        if results.having("failed") and not results.stop:
            results = results.then(self.once(tree, self.suite.reporting())[0])
        self.remember(tree, results)
        return results

    def remember(self, tree: Tree, results: Results) -> None:
        (record := self._record(tree)).parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=record.parent, delete=False) as new:
            new.write(results.model_dump_json(exclude={"log"}).encode())
        Path(new.name).replace(record)
        for other in record.parent.iterdir():
            with suppress(OSError):  # another job got there first
                if _age(other) > ALL_KEPT_SECONDS:
                    other.unlink()

    @property
    def _build(self) -> str:
        return strictly(in_turn(self.shared_build, self.suite.within(self.suite.build)))

    def _record(self, tree: Tree) -> Path:
        command = self.suite.within(self.suite.reporting())
        facts = [tree.id, self._build, command, str(self.installation.environment)]
        return self.workshop.folder / "results" / f"{digest(json.dumps(facts))}.json"


def _age(file: Path) -> float:
    return time.time() - file.stat().st_mtime


def _read(path: Path, reader: Callable[[bytes, Folder], T], folder: Folder) -> T | None:
    # The code under test made this file, and could have made it a link or a pipe.
    with suppress(OSError, ValueError):
        if not path.is_symlink() and path.is_file() and path.stat().st_size <= MAX_REPORT_BYTES:
            return reader(path.read_bytes(), folder)
    return None
