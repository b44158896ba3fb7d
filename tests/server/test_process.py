"""`gatecrew serve` as a process of its own."""

import os
import re
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest
import requests
from typer.testing import CliRunner

from bot.cli.main import app
from bot.simulator.model.replies import call, together
from tests.support.cast import priced, verdict, work, writing
from tests.support.world import wait_until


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
    }


@pytest.fixture
def serve(world, environment):
    world.stop()

    def start():
        command = [Path(sys.executable).with_name("gatecrew"), "serve", "--port", "0"]
        process = subprocess.Popen(
            command, env=os.environ | environment, stderr=subprocess.PIPE, text=True
        )
        world.callback(process.kill)
        url = next(
            found[0] for line in process.stderr if (found := re.search(r"http://[\d.:]+", line))
        )
        assert requests.get(f"{url}/healthz", timeout=10).json() == {"status": "ok"}
        world.hub.webhook_url = f"{url}/webhook"
        return process

    return start


@pytest.mark.usefixtures("sandbox")
def test_a_feature_survives_kill_9_and_the_loss_of_every_workspace(world, cast, serve):
    in_flight = threading.Semaphore(0)

    def killed(request):
        in_flight.release()
        server.wait()
        return call("list_files")

    cast.developer.then(
        together(*writing(priced(2))), killed, call("run", command="cat shop.py"), work()
    )
    cast.critic.then(call("list_files"), killed, verdict("approved"))
    cast.reviewer.approves()
    server = serve()
    issue = world.maintainer.opens_issue("Raise the price")
    world.maintainer.labels(issue, "gatecrew")

    for _ in range(2):
        assert in_flight.acquire(timeout=90)
        world.maintainer.comments(issue, "/gatecrew review")  # a second job, waiting behind
        world.hub.flush()
        server.kill()
        server.wait()
        shutil.rmtree(world.home / "repositories")
        server = serve()
    wait_until(lambda: world.repo.pulls and not world.pull.draft)
    server.terminate()

    assert "return 2" in cast.developer.results[-1][0]
    assert (len(cast.developer.briefs), len(cast.critic.briefs)) == (1, 1)
    assert (len(world.own_pushes), len(world.pull.reviews)) == (1, 2)
    assert (world.pull.check.conclusion, server.wait(30)) == ("success", 0)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"GATECREW_WEBHOOK_SECRET": " "}, "GATECREW_WEBHOOK_SECRET is not set"),
        ({"GATECREW_APP_ID": None}, "GATECREW_APP_ID is not set"),
        ({"GATECREW_PRIVATE_KEY": "/no/such.pem"}, "neither PEM text nor a readable file"),
        ({"GATECREW_PRIVATE_KEY": "-----BEGIN PRIVATE KEY-----"}, "not an RSA private key"),
        ({"ANTHROPIC_API_KEY": None}, "ANTHROPIC_API_KEY is not set"),
        ({}, "Another Gatecrew server is using"),
    ],
)
def test_it_refuses_to_start_and_says_why(environment, changes, words):
    result = CliRunner().invoke(app, ["serve", "--port", "0"], env=environment | changes)

    (message,) = result.stderr.splitlines()
    assert words in message
    assert result.exit_code == 2
