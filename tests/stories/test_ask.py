"""`/gatecrew ask`: a question, its handoffs and its follow-ups."""

import pytest

from bot.simulator.model.replies import call, http_error, say
from tests.support.advisers import with_advisers

FACT = {"name": "volume", "value": "A thousand orders a day."}


@pytest.fixture
def cast(cast):
    return with_advisers(cast)


@pytest.fixture
def issue(world):
    return world.maintainer.opens_issue("Prices", "They look low.")


def replies(world, place):
    return [each.body for each in place.comments if each.author == world.hub.login]


def offered(actor):
    return {tool["name"] for tool in actor.script.requests[-1]["tools"]}


def test_the_generalist_answers_with_checked_citations(world, cast, issue):
    cast.generalist.answers("See [shop.py:99].").answers("One, @everyone [shop.py:2].")

    world.says(issue, "/gatecrew ask What is the price?")

    (reply,) = replies(world, issue)
    assert f"/blob/{world.repo.tip('main')}/shop.py#L2)" in reply
    assert "Handled by generalist · $" in reply
    assert "To follow up" in reply
    assert "@everyone" not in reply
    assert "legal advice" not in reply
    assert "[shop.py:99]" in cast.generalist.results[0][0]
    assert "They look low." in cast.generalist.briefs[0]
    assert not offered(cast.generalist) & {"write_file", "edit_file", "run_command"}


def test_the_question_the_history_and_the_facts_travel(world, cast, issue):
    cast.generalist.transfers("legal", "It is about a licence.")
    cast.legal.transfers("financial", findings="A fee is due.", facts=[FACT])
    cast.financial.answers()

    world.says(issue, "/gatecrew ask May we resell it?")

    for words in ("May we resell it?", "It is about a licence.", "A fee is due.", FACT["value"]):
        assert words in cast.financial.briefs[0]
    (reply,) = replies(world, issue)
    assert "generalist → legal → financial" in reply
    assert "not legal advice" in reply


def test_neither_prose_nor_ping_pong_transfers(world, cast, issue):
    cast.generalist.then(say("[HANDOFF:technical]")).transfers("legal")
    cast.legal.transfers("generalist").answers()

    world.says(issue, "/gatecrew ask Whose is it?")

    assert "It cannot go to generalist" in cast.legal.results[0][0]
    assert "Handled by generalist → legal ·" in replies(world, issue)[0]


def test_after_five_transfers_the_holder_must_answer(world, cast, issue):
    cast.generalist.transfers("legal").transfers("technical")
    cast.legal.transfers("financial").transfers("financial").answers()
    cast.financial.transfers("generalist")
    cast.technical.transfers("legal")

    world.says(issue, "/gatecrew ask Everything?")

    assert "transfer" not in offered(cast.legal)
    assert "You are the legal specialist" in cast.legal.briefs[1]
    assert replies(world, issue)[0].count("→") == 5


def test_follow_ups_keep_the_context_and_chat_costs_nothing(world, cast, issue):
    cast.generalist.answers("The price is one coin.", facts=[FACT]).answers("Two.").answers("Six.")
    world.says(issue, "/gatecrew ask What is the price?")

    world.stranger.comments(issue, "+1")
    world.says(issue, "> price is one coin\n\nAnd doubled?")
    world.says(issue, "Good, let us raise it.")
    world.restart()
    world.says(issue, "/gatecrew ask And tripled?")

    assert len(replies(world, issue)) == 3
    for words in ("What is the price?", "The price is one coin.", "And doubled?", FACT["value"]):
        assert words in cast.generalist.briefs[2]


def test_a_stranger_can_neither_ask_nor_follow_up(world, cast, issue):
    cast.generalist.answers("The price is one coin.")
    world.says(issue, "/gatecrew ask What is the price?")

    world.stranger.comments(issue, "> The price is one coin.\n\nWhy?")
    world.stranger.comments(issue, "/gatecrew ask Why?")
    world.settle()

    assert len(replies(world, issue)) == 1


def test_a_review_thread_is_a_conversation_of_its_own_about_the_head(world, cast):
    cast.both_approve()
    pull = world.pull_request()
    cast.generalist.answers("Elsewhere.").then(call("read_file", path="shop.py"))
    cast.generalist.answers("It is two [shop.py:2].").answers("Yes.")
    world.says(pull, "/gatecrew ask Something else?")

    thread = world.maintainer.comments_on_line(pull, "shop.py", 2, "/gatecrew ask What is this?")
    world.settle()
    world.maintainer.replies(thread, "@gatecrew are you sure?")
    world.settle()
    world.maintainer.replies(thread, "Thanks!")
    world.settle()

    first, _, second, _ = (reply.body for reply in thread.replies)
    assert f"/blob/{pull.head}/shop.py#L2" in first
    assert "Yes." in second
    assert "return 2" in cast.generalist.results[0][0]
    assert "review thread on shop.py:2" in cast.generalist.briefs[1]
    assert "It is two" in cast.generalist.briefs[2]
    assert "Something else?" not in cast.generalist.briefs[2]


@pytest.mark.parametrize("verb", ["ask", "research"])
def test_an_empty_command_gets_its_usage_for_nothing(world, issue, verb):
    world.says(issue, f"/gatecrew {verb}")

    assert f"as in `/gatecrew {verb} " in replies(world, issue)[0]


def test_each_failure_says_why_and_what_to_do(world, cast, issue):
    cast.generalist.then(http_error(400, "invalid_request_error"))
    world.says(issue, "/gatecrew ask One?")
    world.restart(review_budget=0.01)
    world.says(issue, "/gatecrew ask Two?")
    world.maintainer.pushes("main", {".github/gatecrew.toml": "nonsense"})
    world.says(issue, "/gatecrew ask Three?")

    refused, capped, misconfigured = said = replies(world, issue)
    assert "The generalist did not finish" in refused
    assert "GATECREW_REVIEW_BUDGET" in capped
    assert "gatecrew.toml is not valid" in misconfigured
    assert all("**No answer.**" in reply and "To try again" in reply for reply in said)


@pytest.mark.parametrize("after_effect", [False, True])
def test_an_outage_neither_pays_nor_posts_twice(world, cast, issue, after_effect):
    cast.generalist.answers()
    world.hub.fail("GET", r"/issues/1$", 502)
    world.hub.fail("POST", r"/issues/1/comments$", 502, after_effect=after_effect)

    world.says(issue, "/gatecrew ask What is the price?")

    (reply,) = replies(world, issue)
    assert "It is one" in reply
    assert len(cast.generalist.script.requests) == 1


def test_a_long_answer_is_paged(world, cast, issue):
    cast.generalist.answers("\n\n".join(["[shop.py:2]"] * 900))

    world.says(issue, "/gatecrew ask Where?")

    assert len(pages := replies(world, issue)) > 1
    assert "".join(pages).count("#L2)") == 900


def test_a_reply_that_github_refuses_is_reported(world, cast, issue):
    cast.generalist.answers()
    world.hub.fail("POST", r"/issues/1/comments$", 422)

    world.says(issue, "/gatecrew ask What is the price?")

    assert "with 422" in replies(world, issue)[0]


def test_a_follow_up_is_not_taken_for_the_answer_that_a_feature_awaits(world, cast):
    cast.sizer.says("questions", questions=["By how much?"])
    issue = world.feature()
    cast.generalist.answers("The price is one coin.").answers("It always was.")
    world.says(issue, "/gatecrew ask What is the price?")

    world.says(issue, "> price is one coin\n\nWhy is that?")

    assert (len(cast.sizer.briefs), "It always was." in issue.comments[-1].body) == (1, True)
