"""Waiting out the model, pausing at a cap, and going on from there."""

import json
import threading

from bot.simulator.model.replies import call, costing, http_error, together
from tests.stories.test_large_changes import LARGE
from tests.stories.test_tasks import PAIR
from tests.support.cast import FILES, finding, priced, verdict, verification, work, writing
from tests.support.feature import unit
from tests.support.world import wait_until

CONFIG = ".github/gatecrew.toml"
APPROVAL = verdict("approved")
LASTING = http_error(529, "overloaded_error", retry_after="3600")
WAITING = "Waiting for the model"


def capped(world, **caps):
    budget = "".join(f"{name} = {usd}\n" for name, usd in caps.items())
    world.maintainer.pushes("main", {CONFIG: f"{FILES[CONFIG]}[budget]\n{budget}"})
    world.settle()


def dear(reply, usd):
    return costing(reply, output_tokens=int(usd * 50_000))


def repeated_calls(cast):
    answered = (each for each in cast.api.exchanges if each.usage.output_tokens)
    asked = [json.dumps(each.request["messages"]) for each in answered]
    assert asked
    return len(asked) - len(set(asked))


def test_the_check_and_the_status_tell_of_an_outage_while_it_lasts(world, cast):
    seen = []

    def looking(reply):
        def answer(request):
            seen.append((world.pull.check.title, world.repo.issues[1].comments[0].body))
            return reply

        return answer

    cast.developer.writes(priced(2))
    cast.critic.then(http_error(529, "overloaded_error"), http_error(429, "rate_limit_error"))
    cast.critic.then(looking(call("list_files")), looking(APPROVAL))
    cast.reviewer.approves()

    issue = world.feature()

    assert [[WAITING in text for text in texts] for texts in seen] == [[True] * 2, [False] * 2]
    assert (world.pull.check.conclusion, world.notices(issue)) == ("success", [])


def test_the_check_tells_of_an_outage_until_the_last_agent_is_through_it(world, cast):
    titles, both_wait = [], threading.Barrier(2, timeout=60)

    def first(request):
        both_wait.wait()
        return call("list_files")

    def last(request):
        both_wait.wait()
        wait_until(lambda: len(cast.critic.script.requests) == 3)
        titles.append(world.pull.check.title)
        return APPROVAL

    cast.critic.then(http_error(500, "api_error"), first, APPROVAL)
    cast.reviewer.then(http_error(500, "api_error"), last)

    assert world.pull_request().check.conclusion == "success"
    assert WAITING in titles[0]


def test_cancel_does_not_wait_behind_a_backoff(world, cast):
    world.restart(model_patience_seconds=900)
    cast.critic.then(http_error(429, "rate_limit_error", retry_after="600"))
    cast.reviewer.script.always(APPROVAL)
    world.maintainer.pushes("topic", priced(2))
    pull = world.maintainer.opens_pull("topic")
    wait_until(lambda: pull.check and WAITING in pull.check.title)

    world.says(pull, "/gatecrew cancel")

    assert (pull.check.title, len(cast.critic.briefs)) == ("Stopped: the work was called off", 1)


def test_a_developer_keeps_its_edits_over_a_cap_that_is_raised_on_the_default_branch(world, cast):
    capped(world, feature=3)
    cast.developer.then(dear(together(*writing(priced(2))), 2.5))

    issue = world.feature()
    calls = len(cast.api.exchanges)
    world.says(issue, "/gatecrew retry")

    assert "Paused: a spend cap is reached" in issue.comments[0].body
    assert ["raise budget.feature" in text for text in world.notices(issue)] == [True, True]
    assert len(cast.api.exchanges) == calls

    cast.developer.then(call("read_file", path="shop.py"), work())
    cast.both_approve()
    capped(world, feature=20)
    world.restart()
    world.says(issue, "/gatecrew retry")

    assert "return 2" in cast.developer.results[-1][0]
    assert (len(cast.developer.briefs), world.pull.check.conclusion) == (1, "success")


def test_a_task_that_finished_beside_a_paused_one_is_not_done_again(world, cast, stages):
    stages.spec().design().tasks(*PAIR)
    cast.developer_of("T1").writes(unit("store"))
    cast.developer_of("T2").then(together(*writing(unit("page"))), LASTING, work())
    stages.passed({"REQ-1": "store"}).passed({"REQ-1": "page"}).notes().passed({"REQ-1": "page"})

    issue = world.feature()
    paused = world.pull.check.title
    world.says(issue, "/gatecrew retry")

    assert (paused, world.pull.check.conclusion) == ("Paused: the model is unavailable", "success")
    assert [len(cast.developer_of(name).briefs) for name in ("T1", "T2")] == [1, 1]


def test_a_review_in_parts_pays_for_no_call_twice(world, cast):
    world.restart(review_budget=7)
    cast.critic.script.always(APPROVAL)
    cast.reviewer.script.always(APPROVAL)
    fault = finding("Wrong", path="alpha/0.txt", line=1, quote="alpha 0 0")
    cast.api.script("You are the critic", "+alpha 0 0").then(verdict("changes_requested", fault))
    cast.api.script("You are the reviewer", "+gamma 0 0").then(dear(call("list_files"), 6))

    pull = world.pull_request(LARGE)
    calls = len(cast.api.exchanges)
    world.says(pull, "/gatecrew retry")

    assert (pull.check.title, len(cast.api.exchanges)) == ("Paused: a spend cap is reached", calls)

    world.restart(review_budget=20)
    world.says(pull, "/gatecrew retry")

    assert (pull.check.conclusion, len(pull.reviews)) == ("failure", 1)
    assert "12 of 12 files read" in pull.reviews[0].body
    assert (len(cast.critic.briefs), len(cast.reviewer.briefs), repeated_calls(cast)) == (3, 3, 0)


def test_an_outage_of_the_verifier_keeps_the_reading(world, cast):
    cast.critic.rejects(finding("Too cheap"))
    cast.reviewer.approves()
    cast.verifier.then(call("list_files"), LASTING, verification("confirmed"))

    pull = world.pull_request()
    paused = pull.check.title
    world.says(pull, "/gatecrew retry")

    assert (paused, pull.check.conclusion) == ("Paused: the model is unavailable", "failure")
    assert (len(cast.verifier.briefs), repeated_calls(cast)) == (1, 0)


def paused_with_an_approval(world, cast):
    cast.critic.approves()
    cast.reviewer.then(call("list_files"), LASTING)
    pull = world.pull_request()
    assert pull.check.conclusion == "action_required"
    cast.critic.rejects(finding("Too cheap"))
    cast.reviewer.approves()
    return pull


def test_a_shelved_approval_does_not_speak_for_another_head(world, cast):
    pull = paused_with_an_approval(world, cast)

    world.maintainer.pushes("topic", priced(3))
    world.settle()

    assert (pull.check.conclusion, len(cast.reviewer.briefs)) == ("failure", 2)


def test_a_shelved_conversation_is_not_given_to_another_model(world, cast):
    pull = paused_with_an_approval(world, cast)

    world.restart(critic_model="claude-sonnet-5-6", reviewer_model="claude-sonnet-5-6")
    world.says(pull, "/gatecrew retry")

    assert (pull.check.conclusion, len(cast.reviewer.briefs)) == ("failure", 2)


def test_a_shelved_answer_is_given_once(world, cast):
    cast.critic.then(verdict("incomplete"), APPROVAL)
    cast.reviewer.then(LASTING, APPROVAL)
    pull = world.pull_request()

    world.says(pull, "/gatecrew retry")
    recalled = (pull.check.title, len(cast.critic.briefs))
    world.says(pull, "/gatecrew retry")

    assert (recalled, pull.check.conclusion) == (("Needs a person: no verdict", 1), "success")


def test_the_account_s_own_spend_limit_pauses_at_once(world, cast):
    cast.critic.then(http_error(429, "rate_limit_error", "enforced_spend_limit_reached"))
    cast.reviewer.approves()

    pull = world.pull_request()

    assert pull.check.title == "Paused: a spend cap is reached"
    assert "Anthropic account's spend limit" in world.notices(pull)[0]


def test_a_pause_does_not_bring_back_what_was_taken_off_the_default_branch(world, cast):
    clean = world.repo.tip("main")
    world.maintainer.pushes("main", {"leak.txt": "Oops.\n"})
    cast.developer.then(LASTING).writes(priced(2))
    cast.both_approve()
    issue = world.feature()

    world.maintainer.pushes("main", {"new.txt": "New.\n"}, start=clean, force=True)
    world.says(issue, "/gatecrew retry")

    files = world.repo.git("ls-tree", "--name-only", world.pull.head).split()
    assert ("leak.txt" in files, "new.txt" in files) == (False, True)


def test_re_run_resumes_a_paused_fix(world, cast, sandbox):
    cast.critic.rejects(finding("Too cheap")).approves(settles=["C1"])
    cast.reviewer.approves().approves()
    cast.developer.then(together(*writing(priced(3))), LASTING, work(fixes=["C1"]))
    world.says(pull := world.pull_request(), "/gatecrew fix")

    world.maintainer.reruns(pull.check)
    world.settle()

    assert (pull.check.conclusion, len(cast.developer.briefs)) == ("success", 1)


def test_an_agent_that_failed_beside_a_paused_one_is_tried_again(world, cast):
    cast.critic.then(http_error(401, "authentication_error"), APPROVAL)
    cast.reviewer.then(LASTING, APPROVAL)

    world.says(pull := world.pull_request(), "/gatecrew retry")

    assert pull.check.conclusion == "success"
