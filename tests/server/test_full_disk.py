"""`gatecrew serve` on a small disk of its own, which the test fills."""

import errno
import json
import os
import re
import subprocess
import sys
from pathlib import Path
from random import Random

import pytest
import requests

from bot.simulator.model.replies import together
from tests.support.cast import priced, verdict, work, writing
from tests.support.world import wait_until

DISK_BYTES = 32 * 1024 * 1024


class SmallServer:
    """Its data folder and its temporary folder are on a tmpfs that only it has mounted."""

    def __init__(self, world, environment, disk):
        disk.mkdir()
        mount = ["--dev-bind", "/", "/", "--size", str(DISK_BYTES), "--tmpfs", disk]
        serve = [Path(sys.executable).with_name("gatecrew"), "serve", "--port", "0"]
        telling_its_id = ["sh", "-c", 'echo $$; exec "$@"', "-"]
        self._log = disk.with_name("server.log")
        with self._log.open("w") as log:
            process = subprocess.Popen(
                ["bwrap", "--die-with-parent", *mount, *telling_its_id, *serve],
                env=os.environ | environment | {"TMPDIR": str(disk)},
                stdout=subprocess.PIPE,
                stderr=log,
            )
        world.callback(process.communicate)
        world.callback(process.kill)
        self._filler = Path(f"/proc/{int(process.stdout.readline())}/root{disk}/filler")
        wait_until(lambda: "Taking webhooks" in self.log)
        self.url = re.search(r"Taking webhooks at (\S+)/webhook", self.log)[1]

    @property
    def log(self):
        return self._log.read_text()

    def fill(self, leaving=0):
        with self._filler.open("wb", buffering=0) as filler, pytest.raises(OSError) as refusal:
            for _ in range(DISK_BYTES // 4096):
                filler.write(bytes(4096))
        assert refusal.value.errno == errno.ENOSPC
        os.truncate(self._filler, self._filler.stat().st_size - leaving)

    def make_room(self):
        self._filler.unlink()


@pytest.fixture
def server(world, cast, sandbox, tmp_path):
    world.stop()
    environment = {
        "ANTHROPIC_API_KEY": cast.api.key,
        "ANTHROPIC_BASE_URL": cast.api.url,
        "GATECREW_APP_ID": str(world.hub.app_id),
        "GATECREW_PRIVATE_KEY": world.hub.private_key,
        "GATECREW_WEBHOOK_SECRET": world.hub.webhook_secret,
        "GATECREW_GITHUB_URL": world.hub.url,
        "GATECREW_HOME": str(tmp_path / "disk/home"),
        "GATECREW_QUIET_SECONDS": "0",
    }
    server = SmallServer(world, environment, tmp_path / "disk")
    world.hub.webhook_url = f"{server.url}/webhook"
    yield server
    print(server.log)
    assert "met a bug" not in server.log


def opened_unheard(world, files):
    with world.webhooks_lost() as lost:
        world.maintainer.pushes("topic", files)
        world.maintainer.opens_pull("topic")
    return json.dumps(lost[-1].payload).encode()


def assert_approved_once(world):
    wait_until(lambda: world.repo.check_runs and world.pull.check.conclusion, seconds=40)
    assert (world.pull.check.conclusion, len(world.pull.reviews)) == ("success", 1)


def test_a_delivery_is_refused_whole_and_taken_once_there_is_room(world, cast, server):
    opened = opened_unheard(world, priced(2))
    server.fill()

    for body in (opened, opened.ljust(600_000)):  # the second is spooled to a file
        refused = world.deliver("pull_request", body)
        assert refused.status_code == 503
        assert re.search("disk .*is full", refused.text)
    assert requests.get(f"{server.url}/healthz", timeout=10).ok

    server.make_room()
    cast.both_approve()
    assert world.deliver("pull_request", opened).json() == {"status": "stored"}
    assert_approved_once(world)


def test_a_reply_that_cannot_be_recorded_is_not_paid_for_again(world, cast, server):
    def fills_the_disk(request):
        server.fill()
        return verdict("approved")

    cast.critic.approves()
    cast.reviewer.then(fills_the_disk)
    world.deliver("pull_request", opened_unheard(world, priced(2)))
    wait_until(lambda: re.search("job waits.*disk is full", server.log), seconds=40)
    assert world.pull.check.conclusion is None

    server.make_room()

    assert_approved_once(world)


def test_a_fetch_that_does_not_fit_is_waited_out(world, cast, server):
    world.maintainer.pushes("main", {"noise.txt": Random(0).randbytes(6_000_000).hex()})
    opened = opened_unheard(world, priced(2))
    server.fill(leaving=3_000_000)
    cast.both_approve()

    world.deliver("pull_request", opened)
    wait_until(lambda: re.search("disk is full|No space left", server.log), seconds=40)
    server.make_room()

    assert_approved_once(world)


def test_a_workspace_that_does_not_fit_is_waited_out(world, cast, server):
    world.maintainer.pushes("main", {"padding.txt": "\n" * 8_000_000})
    server.fill(leaving=7_000_000)
    cast.developer.then(together(*writing(priced(2))), work())
    cast.both_approve()

    world.maintainer.labels(world.maintainer.opens_issue("Raise the price"), "gatecrew")
    wait_until(lambda: re.search("disk is full|No space left", server.log), seconds=40)
    server.make_room()

    wait_until(lambda: world.repo.pulls and not world.pull.draft, seconds=60)
    assert world.pull.check.conclusion == "success"
