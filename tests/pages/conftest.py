import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import sync_playwright

from tests.support.visitor import Visitor


@pytest.fixture
def stranger(world):
    with Visitor(world) as visitor:
        yield visitor


@pytest.fixture
def owner(world):
    with Visitor(world) as visitor:
        assert visitor.logs_in().status_code == 303
        yield visitor


@pytest.fixture
def open_browser():
    """Call it once the work has settled: DBOS refuses calls from within its event loop."""
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed.")
    offline = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    with ExitStack() as stack:
        yield lambda: stack.enter_context(sync_playwright()).chromium.launch(
            executable_path=chromium, args=offline
        )
