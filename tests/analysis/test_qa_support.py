"""A repository whose changes go through the real harness, in the real sandbox."""

import json
import re
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from bot.analysis.testing import run_tests
from bot.core.values import Span
from bot.workspace.checkout import Checkout
from bot.workspace.sandbox import Bubblewrap
from bot.workspace.workshop import Workshop
from tests.support.project import Project

PYTEST = "python -m pytest -q -p no:hypothesispytest -p no:xdist --junitxml=$GATECREW_JUNIT"


def config(**folders):
    """`root` is [commands], and any other name is a folder."""
    lines = []
    for name, commands in folders.items():
        lines.append("[commands]" if name == "root" else f"[folders.{name}]")
        lines += [f"{key} = {json.dumps(command)}" for key, command in commands.items()]
    return {".github/gatecrew.toml": "\n".join(lines)}


class Counting(Bubblewrap):
    """Tells each test run its number, so that a test can be flaky on cue."""

    runs = 0

    def run(self, job):
        if not job.reports:
            return super().run(job)
        self.runs += 1
        return super().run(replace(job, command=f"export RUN={self.runs}; {job.command}"))


class Lab:
    def __init__(self, folder, files, toolchains=(Path(sys.prefix),)):
        self.sandbox = Counting(toolchains)
        if self.sandbox.unavailable:
            pytest.skip(self.sandbox.unavailable)
        self.project = Project(folder / "checkout", files)
        self.base = self.project.git("rev-parse", "HEAD")
        self.repository = Checkout(self.project.path).borrow(folder / "borrowed.git")
        self.workshop = Workshop(self.sandbox, folder / "workshop")

    def change(self, files):
        """The evidence for one commit on top of the first."""
        self.project.git("checkout", "--detach", self.base)
        self.sandbox.runs = 0
        span = Span(base=self.base, head=self.project.commit(files))
        return run_tests(self.workshop, self.repository, span, self.repository.tree_of(self.base))


def proofs(evidence):
    """Each passing test's id, whether it is new, and whether it fails on the old code."""
    return {test.id: (test.new, test.fails_on_old_code) for test in evidence.passed}


def keys(evidence):
    return [re.sub(":[0-9a-f]{8,}$", "", observation.key) for observation in evidence.observations]


def lines(evidence):
    return {path: (each.covered, each.missed) for path, each in evidence.coverage.items()}
