"""A folder's commands, and how to tell from one run of them what happened."""

import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar

from bot.analysis.qa.files import Folder, holds
from bot.analysis.qa.narrowing import narrowed
from bot.analysis.qa.readers import junit
from bot.analysis.qa.results import NOTHING_RAN, Case, Results, a_few, distinct
from bot.core.text import clip
from bot.workspace.sandbox import REPORT_NAME
from bot.workspace.supervision import MAX_OUTPUT_BYTES, Outcome

TEST_SECONDS = 1800
_NO_TESTS = re.compile(
    r"^\W*(Ran 0 tests|(tests|pass) 0$|0 passing|(Error: )?No test(s| files) found|no tests ran)"
    r"|^\W*(\d+ (skipped|deselected|warnings?),? )+in \d|^Tests: +(\d+ (skipped|todo), )+\d+ total"
    r"|^Ran (?P<all>\d+) tests? in .*\s+OK \(skipped=(?P=all)\)"
    r"|\[no test(s to run| files)\]|^\t\S+\t+coverage: 0\.0%|^test result: ok\. 0 passed",
    re.MULTILINE,
)
# Go and cargo speak of each package in turn, and one may well have no tests.
_SOME_TESTS = re.compile(r"^ok +\t(?!.*\[no tests)|^test result: ok\. [1-9]", re.MULTILINE)
_QUOTED = re.compile(r"""'[^']*'|"[^"]*\"""")
_FAIL_FAST = re.compile(r"\s(-[a-z]?x[a-z]*|-[bf]|--(bail|exitfirst|maxfail)|--?fail-?fast)\b")
# What hides its steps from us.
_SCRIPT = re.compile(r"\.sh\b|(^|\s)(\./|((ba)?sh|just|make|nox|tox|npm|pnpm|yarn)\s)")
_ESCAPES_A_CHAIN = re.compile(r";|\|\||(?<!\()\b(cd|exit|exec) ")
# How runners say that the failures they name are not all that went wrong.
_GAVE_UP = re.compile(
    r"stopping after \d+ failures|Test suite failed to run|Unhandled Errors"
    r"|FAIL Required test coverage|coverage threshold for|does not meet global threshold"
)


@dataclass(frozen=True)
class Toolchain:
    name: str
    probe: str  # a command that works if the toolchain does
    advice: str
    endings: tuple[str, ...]
    test_files: re.Pattern[str]

    @property
    def missing(self) -> str:
        return f"{self.name} is not in the sandbox. {self.advice}"

    @property
    def required(self) -> str:
        return f"{{ {self.probe} >/dev/null 2>&1 || ! echo {shlex.quote(self.missing)}; }}"


@dataclass(frozen=True)
class Suite:
    """As it stands, a command from the config. Each inferred runner is a subclass."""

    folder: str
    setup: str = ""
    build: str = ""
    test: str = ""  # as a person would type it

    toolchain: ClassVar[Toolchain | None] = None
    report_name: ClassVar[str] = REPORT_NAME

    def reporting(self, only: Sequence[str] = ()) -> str:
        """The command that leaves a report. It may leave out all test files but `only`."""
        return strictly(self.test)

    def alone(self, name: str, folder: Folder) -> str:
        """The command that reports on this file, and runs as little else as it can."""
        if self.toolchain:
            return self.reporting([f"./{name}"])
        return strictly(narrowed(self.test, name, folder))

    def measuring(self, sources: Sequence[str]) -> str:
        """The command that also leaves coverage, of these files at least, if any can."""
        return self.reporting()

    def read(self, report: bytes, folder: Folder) -> list[Case]:
        return junit.read(report, folder)

    @property
    def promises_report(self) -> bool:
        return self.toolchain is not None or "GATECREW_JUNIT" in self.test

    @property
    def stops_at_a_failure(self) -> bool:
        """Whether a failing test may keep others from running, or mask another step's status."""
        if self.toolchain:
            return False
        rest = re.sub(r"^\s*cd \S+ &&", "", self.test).split("GATECREW_JUNIT", 1)[-1]
        return goes_on(rest) or bool(_FAIL_FAST.search(self.test) or _SCRIPT.search(self.test))

    def failing_statuses(self, failures: int) -> set[int]:
        """The exit statuses that mean no more than that this many tests failed."""
        others = {"make": 2, "mocha": failures, "cargo": 101, "nextest": 100}
        return {1, *(status for word, status in others.items() if word in self.test)}

    def reaches(self, path: str) -> bool:
        """Whether this suite could run the file."""
        is_its_language = not self.toolchain or path.endswith(self.toolchain.endings)
        return holds(self.folder, path) and is_its_language

    def within(self, *commands: str) -> str:
        """One command, to run from the repository's root, that stops at the first to fail."""
        if self.folder and any(commands):
            return f"(cd {shlex.quote(self.folder)} && {' && '.join(_steps(commands))})"
        return in_turn(*commands)

    def results(
        self, command: str, outcome: Outcome, cases: list[Case] | None, *, in_full: bool = False
    ) -> Results:
        detail, log = (2 * MAX_OUTPUT_BYTES,) * 2 if in_full else (1500, 5000)
        results = Results(
            cases=distinct(case.but(detail=clip(case.detail, detail)) for case in cases or ()),
            stop=outcome.stop,
            log=f"$ {command}\n{clip(outcome.output, log)}",
        )
        gave_up = self.stops_at_a_failure or bool(_GAVE_UP.search(outcome.output))
        return results.but(
            fault=self._fault(outcome, results, reported=cases is not None),
            cut_short=gave_up and bool(results.having("failed")),
        )

    def _fault(self, outcome: Outcome, results: Results, *, reported: bool) -> str | None:
        if outcome.stop:
            return f"The tests were {outcome.stop}."
        if broken := results.having("broken"):
            places = list(dict.fromkeys(case.id or "the runner" for case in broken))
            return f"Tests did not build, load or finish: {a_few(places)}."
        failures = len(results.having("failed"))
        says_none = _NO_TESTS.search(outcome.output) and not _SOME_TESTS.search(outcome.output)
        found_none = says_none or (reported and outcome.status == 0)
        is_only_that = outcome.status in (0, 5) or not self.stops_at_a_failure
        if found_none and is_only_that and not results.having("passed", "failed"):
            return NOTHING_RAN
        if outcome.status and not (failures and outcome.status in self.failing_statuses(failures)):
            return f"The test command exited with status {outcome.status}."
        if self.promises_report and not reported:
            kind = "JUnit report" if self.report_name == REPORT_NAME else "report"
            return f"The test command left no readable {kind}."
        return None


def in_turn(*commands: str) -> str:
    """Each runs only if those before it succeeded, whatever shell syntax it holds."""
    given = [command for command in commands if command]
    return given[0] if len(given) == 1 else " && ".join(_steps(given))


def _steps(commands: Sequence[str]) -> Iterator[str]:
    for command in filter(None, commands):
        if "#" in command or "\n" in command:
            yield f"({command}\n)"
        else:
            yield f"({command})" if _ESCAPES_A_CHAIN.search(command) else command


def unquoted(command: str) -> str:
    return _QUOTED.sub("", command)


def has_pipe(command: str) -> bool:
    return "|" in unquoted(command).replace("||", "")


def strictly(command: str) -> str:
    """So that `pytest | tee log` fails if pytest does. Not every `sh` has the option for that."""
    shell = '"$(command -v bash || echo sh)" -o pipefail'
    return f"{shell} -c {shlex.quote(command)}" if has_pipe(command) else command


def and_then(test: str, collect: str) -> str:
    """Collect a report whatever the tests did, and keep their status."""
    return f"{test}; status=$?; ({collect}) >/dev/null 2>&1; exit $status"


def goes_on(rest: str) -> bool:
    """Whether the rest of a command, after its runner, has a step whose failure counts too."""
    sets_own_status = re.search(r"\bexit \S+\s*$", rest)
    return "&&" in rest or bool(re.search(r"[;|\n]", rest.strip()) and not sets_own_status)


def as_glob(name: str) -> str:
    """A pattern for this file, in which nothing is special to any tool or to the shell."""
    return re.sub(r"[^\w./-]", "?", name)
