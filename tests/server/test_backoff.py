from bot.simulator.model.replies import call, http_error
from tests.support.cast import priced, verdict
from tests.support.world import wait_until


def test_a_backoff_outlives_kill_9(world, cast, environment, launch):
    environment["GATECREW_MODEL_PATIENCE_SECONDS"] = "900"
    cast.critic.then(call("list_files"), http_error(429, "rate_limit_error", retry_after="2"))
    cast.critic.script.always(http_error(429, "rate_limit_error"))
    cast.reviewer.script.always(verdict("approved"))
    server = launch("serve")
    world.maintainer.pushes("topic", priced(2))
    pull = world.maintainer.opens_pull("topic")
    wait_until(lambda: pull.check and "Waiting for the model" in pull.check.title)

    server.kill()
    server.wait()
    cast.critic.approves()
    launch("serve")
    wait_until(lambda: pull.check.conclusion)

    assert (pull.check.conclusion, len(cast.critic.briefs)) == ("success", 1)
