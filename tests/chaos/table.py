"""The pytest plugin behind `make chaos`: it picks the tests, and sums them by kind of fault."""

from collections import Counter

import pytest
from rich import box
from rich.console import Console
from rich.table import Table

# Each row takes the tests whose ids begin with `tests/` and one of these.
ROWS = {
    "kill -9 at step boundaries": ["chaos/test_kills.py::test_at_every_kind_of_boundary"],
    "kill -9 at random points": ["chaos/test_kills.py::test_at_random_points"],
    "kill -9, workspaces lost": ["chaos/test_kills.py::test_with_every_workspace_lost"],
    "git stopped half-way": ["chaos/test_mirror.py"],
    "SIGTERM, start and stop": ["server/test_process.py"],
    "GitHub faults": ["stories/test_github_faults.py", "github/test_limits.py"],
    "model faults, pausing": [
        "stories/test_pausing.py",
        "server/test_backoff.py",
        "agents/test_loop.py",
    ],
    "full disk": ["server/test_full_disk.py"],
    "retention": ["server/test_retention.py", "workspace/test_upkeep.py"],
    "spend caps, fair shares": ["server/test_caps.py", "server/test_fairness.py"],
    "hostile text and checkouts": ["trust/"],
    "sandbox and registries": [
        "workspace/test_sandbox.py",
        "workspace/test_caps.py",
        "workspace/test_installations.py",
        "workspace/test_registries.py",
    ],
    "bad deliveries": ["server/test_webhook.py"],
    "several machines": ["server/test_fleet.py", "github/test_duplicates.py"],
    "upgrades": ["server/test_upgrade.py"],
}
# Tests report these with `record_property`. A row whose tests do not count one shows a dash.
COUNTED = ("kills", "lost", "duplicated", "left pending", "paid twice")


def pytest_addoption(parser):
    parser.addoption("--seed", type=int, required=True, help="Run the kills in full, from this.")


def pytest_configure(config):
    config.args[:] = [f"tests/{start}" for starts in ROWS.values() for start in starts]
    config.pluginmanager.register(Tally(config.getoption("--seed")))


class Tally:
    def __init__(self, seed):
        self._seed = seed
        self._rows = {name: Counter() for name in ROWS}

    def pytest_runtest_logreport(self, report):
        test = report.nodeid.removeprefix("tests/")
        (row,) = (self._rows[name] for name in ROWS if test.startswith(tuple(ROWS[name])))
        row.update(seconds=report.duration, failed=report.failed, skipped=report.skipped)
        if report.when == "teardown":
            row["cases"] += 1
            for column, number in report.user_properties:
                row[column] += number

    def pytest_sessionfinish(self, session):
        if any(_result(row) != "pass" for row in self._rows.values()):
            session.exitstatus = session.exitstatus or pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter):
        table = Table("fault", "cases", *COUNTED, "seconds", "result", box=box.MARKDOWN)
        for name, row in self._rows.items():
            counts = (str(row.get(column, "-")) for column in COUNTED)
            table.add_row(name, str(row["cases"]), *counts, f"{row['seconds']:.0f}", _result(row))
        terminalreporter.section(f"faults, with seed {self._seed}")
        console = Console(width=160, color_system=None)
        with console.capture() as drawn:
            console.print(table)
        terminalreporter.write_line(drawn.get().strip())


def _result(row):
    if row["failed"]:
        return "FAIL"
    return "pass" if row["cases"] and not row["skipped"] else "NOT RUN"
