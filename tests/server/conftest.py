import os
import re
import subprocess
import sys
from itertools import count
from pathlib import Path

import pytest

from bot.simulator.github import GitHub
from tests.support.cast import FILES
from tests.support.world import wait_until


class Process(subprocess.Popen):
    def __init__(self, arguments, environment, log):
        self._log, self._printed = log, log.with_suffix(".out")
        with log.open("w") as file, self._printed.open("w") as printed:
            command = [Path(sys.executable).with_name("gatecrew"), *arguments]
            super().__init__(command, env=os.environ | environment, stdout=printed, stderr=file)

    @property
    def log(self):
        return self._log.read_text()

    @property
    def links(self):
        """Those for set-up that it has printed, once there is one."""
        wait_until(lambda: "key=" in self._printed.read_text() or self.poll() is not None)
        assert self.poll() is None, self.log
        return re.findall(r"http\S+", self._printed.read_text())

    def logs(self, pattern):
        wait_until(lambda: re.search(pattern, self.log) or self.poll() is not None)
        found = re.search(pattern, self.log)
        assert found, self.log
        return found[0]


@pytest.fixture
def environment(world, cast, tmp_path):
    (key := tmp_path / "app.pem").write_text(world.hub.private_key)
    return {
        "ANTHROPIC_API_KEY": cast.api.key,
        "ANTHROPIC_BASE_URL": cast.api.url,
        "GATECREW_APP_ID": str(world.hub.app_id),
        "GATECREW_PRIVATE_KEY": str(key),
        "GATECREW_WEBHOOK_SECRET": world.hub.webhook_secret,
        "GATECREW_GITHUB_URL": world.hub.url,
        "GATECREW_HOME": str(world.home),
        "GATECREW_DATABASE_URL": world.database_url or "",
        "GATECREW_QUIET_SECONDS": "0",
    }


@pytest.fixture
def launch(world, environment, tmp_path):
    """Starts `gatecrew serve` or `gatecrew worker` as a process, in place of the world's server."""
    world.stop()
    numbers = count()

    def start(command, **variables):
        arguments = [command, "--port", "0"] if command == "serve" else [command]
        process = Process(arguments, environment | variables, tmp_path / f"{next(numbers)}.log")
        world.callback(process.wait)
        world.callback(process.kill)
        if command == "serve":
            world.hub.webhook_url = process.logs(r"http://[\d.:]+/webhook")
        else:
            process.logs("Taking jobs")
        return process

    return start


@pytest.fixture
def bare_hub(tmp_path):
    """A GitHub on which no one has created the App."""
    with GitHub(tmp_path / "github") as hub:
        hub.repo = hub.create_repository("acme/shop", FILES)
        yield hub


@pytest.fixture
def first_run(bare_hub, cast, tmp_path, database_url):
    """Starts `gatecrew serve` as a process, with no credentials."""
    environment = {
        "ANTHROPIC_API_KEY": cast.api.key,
        "ANTHROPIC_BASE_URL": cast.api.url,
        "GATECREW_GITHUB_URL": bare_hub.url,
        "GATECREW_HOME": str(tmp_path / "home"),
        "GATECREW_DATABASE_URL": database_url or "",
        "GATECREW_QUIET_SECONDS": "0",
    }
    processes = []

    def start(port=0, **variables):
        log = tmp_path / f"{len(processes)}.log"
        processes.append(Process(["serve", "--port", str(port)], environment | variables, log))
        return processes[-1]

    yield start
    for process in processes:
        process.kill()
        process.wait()
