"""Evidence: the harness runs the tests itself, and reads the result."""

import re
import tempfile
from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import ParseError

from junitparser import JUnitXml, JUnitXmlError

from bot.analysis.project import read_commands
from bot.core.config import CONFIG_PATH
from bot.core.evidence import Evidence
from bot.core.text import clip, counted
from bot.core.values import Span
from bot.workspace.repository import Repository
from bot.workspace.sandbox import REPORT_NAME, Outcome
from bot.workspace.workshop import Workshop

TEST_SECONDS = 1800
MAX_REPORT_BYTES = 50_000_000
# How unittest, node, mocha and jest say that they found nothing, and yet exit with 0.
_NOTHING_RAN = re.compile(r"^\W*(Ran 0 tests|tests 0$|0 passing|No tests found)", re.MULTILINE)


@dataclass(frozen=True)
class Tally:
    passed: int
    failed: int
    skipped: int

    def __str__(self) -> str:
        skips = f", {self.skipped} skipped" if self.skipped else ""
        return f"{counted(self.passed, 'test')} passed{skips}."


def run_tests(workshop: Workshop, repository: Repository, span: Span, trusted: str) -> Evidence:
    """Test a clean export of the commit, with the trusted commit's commands and no network."""
    if reason := workshop.sandbox.unavailable:
        return Evidence(span=span, outcome="unavailable", summary=reason)
    commands = read_commands(repository, trusted)
    if not commands.test:
        reason = f"No command is known that runs them all. Set `commands.test` in {CONFIG_PATH}."
        return Evidence(span=span, outcome="unavailable", summary=reason)
    installation = workshop.set_up(repository, trusted, commands.setup)
    with workshop.worktree(repository) as worktree, tempfile.TemporaryDirectory() as reports:
        worktree.show(span.head)
        outcome = workshop.run(commands.test, worktree, installation, TEST_SECONDS, Path(reports))
        tally = _read_report(Path(reports, REPORT_NAME))
    fault = _fault(outcome, tally, report_expected="GATECREW_JUNIT" in commands.test)
    if fault:
        output = f"$ {commands.test}\n{clip(outcome.output, 6000)}"
        return Evidence(span=span, outcome="failed", summary=fault, output=output)
    summary = str(tally) if tally else "The test command passed."
    return Evidence(span=span, outcome="passed", summary=summary)


def _fault(outcome: Outcome, tally: Tally | None, *, report_expected: bool) -> str | None:
    if outcome.status is None:
        return f"The tests did not finish in {TEST_SECONDS // 60} minutes."
    if tally and tally.failed:
        return f"{counted(tally.failed, 'test')} failed."
    nothing_ran = tally.passed == 0 if tally else _NOTHING_RAN.search(outcome.output)
    if nothing_ran:
        return "No test ran."
    if outcome.status != 0:
        return f"The test command exited with status {outcome.status}."
    if report_expected and not tally:
        return "The test command left no readable JUnit report."
    return None


def _read_report(path: Path) -> Tally | None:
    # The code under test made this file, and could have made it a link or a pipe.
    if path.is_symlink() or not path.is_file() or path.stat().st_size > MAX_REPORT_BYTES:
        return None
    try:
        cases = [case for suite in JUnitXml.fromfile(str(path)) for case in suite]
    except (ParseError, JUnitXmlError):
        return None
    return Tally(
        passed=sum(case.is_passed for case in cases),
        failed=sum(case.is_failure or case.is_error for case in cases),
        skipped=sum(case.is_skipped for case in cases),
    )
