"""Every command gets a reaction and a result, wherever it is written, and only from a writer."""

import pytest

from bot.server import inquiries
from bot.simulator.model.replies import call
from tests.support.cast import finding, priced, verdict
from tests.support.world import wait_until


@pytest.fixture
def issue(world):
    return world.maintainer.opens_issue("A thought")


@pytest.fixture
def pull(world, cast):
    cast.critic.rejects(finding("Too cheap"))
    cast.reviewer.script.always(verdict("approved"))
    return world.pull_request()


def answers(world, posts):
    return [post.body for post in posts if post.author == world.hub.login]


def mention(world):
    return f"@{world.hub.login.removesuffix('[bot]')}"


def test_help_is_given_however_it_is_asked_for(world, issue):
    name = mention(world)
    spellings = ("/GateCrew HELP", "/gatecrew", "/gatecrew dance", name.upper(), f"{name}[bot] hm")

    asked = [world.says(issue, text) for text in spellings]

    assert [comment.reactions for comment in asked] == [["eyes"]] * 5
    assert ["| `/gatecrew cancel` |" in text for text in answers(world, issue.comments)] == [
        True
    ] * 5


def test_what_is_no_writers_command_gets_nothing(world, issue):
    for text in ("@maintainer help", f"{mention(world)}-two help", "> /gatecrew help"):
        world.maintainer.comments(issue, text)
    world.maintainer.edits_comment(issue.comments[0], "/gatecrew help")
    for person in (world.stranger, world.repo.person("robot[bot]")):
        person.comments(issue, "/gatecrew help")
        person.comments(issue, "/gatecrew retry")
    world.settle()

    assert answers(world, issue.comments) == []
    assert not any(comment.reactions for comment in issue.comments)


@pytest.mark.parametrize("verb", ["status", "review", "cancel"])
def test_on_an_issue_with_no_run_the_reply_says_how_to_start(world, issue, verb):
    world.says(issue, f"{mention(world)} {verb}")

    (reply,) = answers(world, issue.comments)
    assert "Nothing is being built here" in reply
    assert "add the label `gatecrew`" in reply


def test_status_is_given_where_it_was_asked_for(world, pull):
    (thread,) = pull.threads

    asked = world.maintainer.replies(thread, "/gatecrew status")
    world.maintainer.reviews(pull, "/gatecrew status", "COMMENT")
    world.settle()

    assert (asked.reactions, pull.reactions) == (["eyes"], ["eyes"])
    (in_thread,), (below,) = answers(world, thread.replies), answers(world, pull.comments)
    assert "1 blocking finding" in in_thread
    assert "1 blocking finding" in below


def test_a_mention_steers_the_run_and_anothers_name_does_not(world, cast, pull):
    (thread,) = pull.threads
    cast.critic.rejects(holds=["C1"])

    remark = world.maintainer.replies(thread, "@alice dismiss this, surely?")
    world.settle()
    assert (remark.reactions, pull.check.conclusion) == (["eyes"], "failure")

    world.maintainer.replies(thread, f"{mention(world)} Dismiss it is a sale")
    world.settle()
    assert pull.check.conclusion == "success"


def test_a_marker_that_a_person_copied_names_no_finding(world, pull):
    forged = world.maintainer.comments_on_line(pull, "shop.py", 2, pull.threads[0].body)

    world.maintainer.replies(forged, "/gatecrew dismiss it is a sale")
    world.settle()

    assert "Nothing was dismissed" in answers(world, forged.replies)[0]
    assert (forged.reactions, pull.check.conclusion) == ([], "failure")


def test_asking_for_the_status_lets_no_strangers_pull_request_in(world):
    world.stranger.pushes("topic", priced(2), fork=True)
    pull = world.stranger.opens_pull("topic", fork=True)
    world.settle()

    for verb in ("status", "help", "cancel"):
        world.says(pull, f"/gatecrew {verb}")

    assert (pull.check.conclusion, pull.reviews) == ("action_required", [])


def test_an_outage_delays_the_reply_and_does_not_double_it(world, issue):
    world.hub.fail("GET", "^/app$", 502)
    world.hub.fail("POST", "/comments$", 502, after_effect=True)

    asked = world.says(issue, f"{mention(world)} help")

    assert (asked.reactions, len(answers(world, issue.comments))) == (["eyes"], 1)


def test_status_does_not_wait_for_the_turn(world, cast):
    def interrupted(request):
        (pull,) = world.repo.pulls
        world.maintainer.comments(pull, "/gatecrew status")
        wait_until(lambda: answers(world, pull.comments))
        return verdict("approved")

    cast.critic.then(interrupted)
    cast.reviewer.approves()

    assert "so far" in answers(world, world.pull_request().comments)[0]


@pytest.mark.parametrize("how", ["cancel", "unlabel", "close"])
def test_calling_a_feature_off_stops_the_spend_within_a_step(world, cast, how):
    def called_off(request):
        issue = world.repo.issues[1]
        if how == "cancel":
            comment = world.maintainer.comments(issue, "/gatecrew cancel")
            wait_until(lambda: comment.reactions)
        elif how == "unlabel":
            world.maintainer.unlabels(issue, "gatecrew")
        else:
            world.maintainer.closes(issue)
        world.hub.flush()
        return call("read_file", path="shop.py")

    cast.developer.then(called_off)

    issue = world.feature()

    assert (len(cast.developer.script.requests), world.own_pushes) == (1, [])
    assert "gatecrew:needs-human" not in issue.labels


def test_closing_a_pull_request_stops_its_review(world, cast):
    def closed(request):
        world.maintainer.closes(world.pull)
        world.hub.flush()
        return call("read_file", path="shop.py")

    cast.critic.then(closed)
    cast.reviewer.script.always(verdict("approved"))

    assert world.pull_request().reviews == []
    assert len(cast.critic.script.requests) == 1


def test_a_strangers_cancel_stops_nothing(world, cast):
    def heckled(request):
        world.stranger.comments(world.pull, "/gatecrew cancel")
        world.hub.flush()
        return call("read_file", path="shop.py")

    cast.critic.then(heckled).approves()
    cast.reviewer.approves()

    assert world.pull_request().check.conclusion == "success"


def test_cancel_halts_the_inquiries_before_it_and_no_later_one(world, issue, monkeypatch):
    halted = []

    def answer(services, event, bench):
        if event.text == "first":
            comment = world.maintainer.comments(issue, "/gatecrew cancel")
            wait_until(lambda: comment.reactions and answers(world, issue.comments))
        halted.append(bench.is_halted())

    monkeypatch.setattr(inquiries, "answer", answer)

    world.stranger.comments(issue, "/gatecrew ask free of charge")
    world.says(issue, "/gatecrew ask first")
    world.says(issue, f"{mention(world)} research second")

    assert halted == [True, False]


def test_the_comments_of_one_review_make_one_fix_list(world, cast, sandbox):
    cast.developer.writes(priced(2))
    for judge in (cast.critic, cast.reviewer):
        judge.script.always(verdict("approved"))
    world.feature()
    world.restart(quiet_seconds=3)
    cast.developer.writes(priced(3), fixes=["H1", "H2", "H3"])

    comments = [("shop.py", 1, "Name it well."), ("shop.py", 2, "Make it three.")]
    world.maintainer.reviews(world.pull, "Nearly there.", comments=comments)
    world.settle()

    (_, brief) = cast.developer.briefs
    assert all(text in brief for text in ("Nearly there.", "Name it well.", "Make it three."))
    assert [thread.reactions for thread in world.pull.threads] == [["eyes"]] * 2
