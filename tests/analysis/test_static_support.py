"""What the tests of static analysis share: a real repository, and a way to scan a change to it."""

import random
import string

import pytest

from bot.analysis.static import scan
from bot.core.scan import AnalysisConfig
from bot.core.values import Span
from bot.workspace.checkout import Checkout
from bot.workspace.sandbox import Bubblewrap
from bot.workspace.workshop import Workshop
from tests.support.project import Project


class Scanner:
    def __init__(self, folder):
        self.project = Project(folder / "checkout", {"NOTICE": "\n"})
        self.repository = Checkout(self.project.path).borrow(folder / "borrowed.git")
        self.workshop = Workshop(Bubblewrap(), folder / "workshop")
        self.base = self.project.git("rev-parse", "HEAD")

    def given(self, files):
        self.base = self.project.commit(files)

    def scan(self, files, **settings):
        """Commit the files, and scan everything since the base."""
        span = Span(base=self.base, head=self.project.commit(files))
        diff = self.repository.diff(span.base, span.head)
        config = AnalysisConfig(**settings)
        return scan(self.workshop, self.repository, span, diff, self.base, config)

    def hits(self, files, **settings):
        return [brief(hit) for hit in self.scan(files, **settings).hits]


@pytest.fixture
def scanner(tmp_path):
    return Scanner(tmp_path)


def brief(hit):
    return f"{hit.severity} {hit.key.partition(':')[0]} {hit.path}:{hit.line}"


def noise(length, alphabet=string.ascii_letters + string.digits, seed=1):
    return "".join(random.Random(seed).choices(alphabet, k=length))


def github_token(seed=1):
    return "gh" + "p_" + noise(36, seed=seed)
