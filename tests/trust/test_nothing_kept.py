"""Gatecrew's own secrets are in no log, no stored step, no file and no request to the model."""

import json
import subprocess
import sys
from base64 import b64encode

import pytest

from bot.simulator.model.replies import call, http_error, together
from tests.support.cast import priced, work, writing
from tests.support.world import wait_until

LOGGING = """
import logging, sys
from dbos._logger import dbos_logger, init_logger
from bot.cli.logs import configure_logging

configure_logging(sys.argv[1:2])
init_logger()
try:
    raise ValueError(sys.argv[1:])
except ValueError:
    dbos_logger.exception("A job failed with %s", sys.argv[1])
    logging.getLogger("bot.server").info("Tried postgresql://app:%s@db/x", "s3cr3t-word")
"""


def test_tracebacks_and_the_job_queues_records_are_redacted():
    secrets = ["open sesame", f"ghs_4242_{'aB3-' * 9}.{'cD4_' * 90}.{'eF5' * 28}"]

    log = subprocess.run([sys.executable, "-c", LOGGING, *secrets], capture_output=True, text=True)

    assert log.stderr.count("A job failed with [redacted]") == 1
    assert "ValueError: ['[redacted]', '[redacted]']" in log.stderr
    assert "postgresql://app:[redacted]@db/x" in log.stderr


@pytest.mark.usefixtures("sandbox")
def test_after_a_feature_with_faults(world, cast, launch):
    def tokens_expire(request):
        world.hub.expire_tokens()
        return together(call("run", command="env"), *writing(priced(2)))

    cast.developer.then(http_error(529, "overloaded_error"), tokens_expire, work())
    cast.both_approve()
    world.hub.fail("POST", "git-receive-pack", 502)
    world.hub.fail("POST", "/reviews", 502, after_effect=True)
    server = launch("serve", GATECREW_MODEL_PATIENCE_SECONDS="60")

    world.maintainer.labels(world.maintainer.opens_issue("Raise the price"), "gatecrew")
    wait_until(lambda: world.repo.pulls and not world.pull.draft)
    server.terminate()
    server.wait(60)

    tokens = [token.value for token in world.hub.tokens]
    headers = [b64encode(f"x-access-token:{token}".encode()).decode() for token in tokens]
    key_lines = world.hub.private_key.splitlines()[1:-2]
    secrets = [*tokens, *headers, *key_lines, world.hub.webhook_secret, cast.api.key]
    places = {
        "log": server.log.encode(),
        "model": json.dumps([exchange.request for exchange in cast.api.exchanges]).encode(),
        **{str(file): file.read_bytes() for file in world.home.rglob("*") if file.is_file()},
    }

    def holding(text):
        return [name for name, content in places.items() if text[-32:].encode() in content]

    assert len(tokens) > 1
    assert "log" in holding("502")
    assert world.database_url or any("gatecrew.db" in name for name in holding("Raise the price"))
    assert [name for secret in secrets for name in holding(secret)] == []
