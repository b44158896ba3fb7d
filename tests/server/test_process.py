"""`gatecrew serve` as a process of its own."""

import shutil
import threading

import pytest
from typer.testing import CliRunner

from bot.cli.main import app
from bot.simulator.model.replies import call, together
from tests.support.cast import priced, verdict, work, writing
from tests.support.world import wait_until


@pytest.mark.usefixtures("sandbox")
def test_a_feature_survives_kill_9_and_the_loss_of_every_workspace(world, cast, launch):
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
    server = launch("serve")
    issue = world.maintainer.opens_issue("Raise the price")
    world.maintainer.labels(issue, "gatecrew")

    for _ in range(2):
        assert in_flight.acquire(timeout=90)
        world.maintainer.comments(issue, "/gatecrew review")  # a second job, waiting behind
        world.hub.flush()
        server.kill()
        server.wait()
        shutil.rmtree(world.home / "repositories")
        world.hub.fail("POST", "git-upload-pack", 502)  # as the agent fetches its files again
        server = launch("serve")
    wait_until(lambda: world.repo.pulls and not world.pull.draft)
    server.terminate()

    assert "return 2" in cast.developer.results[-1][0]
    assert (len(cast.developer.briefs), len(cast.critic.briefs)) == (1, 1)
    assert (len(world.own_pushes), len(world.pull.reviews)) == (1, 2)
    assert (world.pull.check.conclusion, server.wait(30)) == ("success", 0)


def test_sigterm_lets_a_model_call_end_and_begins_no_other(world, cast, launch):
    def stopped_meanwhile(request):
        server.terminate()
        server.logs("Stopping")
        return call("list_files")

    cast.critic.then(stopped_meanwhile, verdict("approved"))
    cast.reviewer.approves()
    server = launch("serve")
    world.maintainer.pushes("topic", priced(2))
    pull = world.maintainer.opens_pull("topic")

    assert server.wait(90) == 0
    assert "Traceback" not in server.log
    assert "Cut short" not in server.log
    assert len(cast.critic.script.requests) == 1

    launch("serve")
    wait_until(lambda: pull.check.conclusion)

    assert (pull.check.conclusion, len(pull.reviews)) == ("success", 1)
    assert (len(cast.critic.briefs), len(cast.reviewer.briefs)) == (1, 1)


def test_a_worker_refuses_sqlite(environment):
    result = CliRunner().invoke(app, ["worker"], env=environment | {"GATECREW_DATABASE_URL": ""})

    assert (result.exit_code, "must name a PostgreSQL" in result.stderr) == (2, True)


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
def test_it_refuses_to_start_and_says_why(world, environment, changes, words):
    if changes:
        world.stop()
    result = CliRunner().invoke(app, ["serve", "--port", "0"], env=environment | changes)

    (message,) = result.stderr.splitlines()
    assert words in message
    assert result.exit_code == 2
