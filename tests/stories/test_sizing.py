"""An issue is sized before anything is built."""

import pytest

from bot.simulator.model.replies import refusal
from tests.support.cast import priced, sizing
from tests.support.feature import SPEC

pytestmark = pytest.mark.usefixtures("sandbox")

PIECES = [{"title": "Prices", "scope": "First."}, {"title": "Tax", "scope": "After prices."}]


def builds_quickly(cast):
    cast.developer.writes(priced(2))
    cast.both_approve()


def stops_at_the_spec(cast):
    cast.analyst.then(refusal())


def test_a_small_change_takes_the_quick_path_and_the_status_says_why(world, cast):
    cast.sizer.says("quick", summary="One line of shop.py.", files=["shop.py", "test_shop.py"])
    builds_quickly(cast)

    issue = world.feature()

    assert "**Quick path.** One line of shop.py." in issue.comments[0].body
    assert not [path for path in world.repo.files(world.pull.head) if path.startswith(".specs")]
    assert world.pull.check.conclusion == "success"


def test_three_files_are_not_quick_whatever_the_analyst_calls_them(world, cast):
    cast.sizer.says("quick", files=["a.py", "b.py", "c.py"])
    stops_at_the_spec(cast)

    assert "**Full flow.** It takes changes to 3 files." in world.feature().comments[0].body


def test_the_quick_label_spares_the_analyst(world, cast):
    builds_quickly(cast)

    issue = world.feature(labels=["gatecrew:quick"])

    assert cast.sizer.briefs == []
    assert "The label `gatecrew:quick` says so." in issue.comments[0].body


@pytest.mark.parametrize("labels", [["gatecrew:full"], ["gatecrew:quick", "gatecrew:full"]])
def test_the_full_label_overrules_the_analyst(world, cast, labels):
    stops_at_the_spec(cast)

    issue = world.feature(labels=labels)

    assert "**Full flow.** The label `gatecrew:full` says so." in issue.comments[0].body


def test_only_a_writer_can_overrule_a_size_that_has_been_given(world, cast, stages):
    stages.spec()
    cast.architect.then(refusal())
    issue = world.feature()

    world.repo.person("triager", "triage").labels(issue, "gatecrew:quick")
    world.settle()
    assert "**Full flow.**" in issue.comments[0].body

    cast.developer.writes(priced(2))
    cast.both_approve()
    cast.qa.then(refusal())
    world.maintainer.unlabels(issue, "gatecrew:quick")
    world.maintainer.labels(issue, "gatecrew:quick")
    world.settle()

    assert "**Quick path.**" in issue.comments[0].body
    assert SPEC in world.repo.files(world.pull.head)


def test_a_vague_issue_gets_one_batch_of_questions_that_only_a_writer_can_answer(world, cast):
    cast.sizer.says("questions", questions=["By how much?", "From when?"])

    issue = world.feature()

    (notice,) = world.notices(issue)
    assert "1. By how much?\n2. From when?" in notice
    assert "gatecrew:needs-human" in issue.labels
    world.stranger.comments(issue, "To a million.")
    world.settle()
    assert len(cast.api.exchanges) == 1

    cast.sizer.then(sizing("questions", questions=["And in what currency?"])).says("quick")
    builds_quickly(cast)
    world.says(issue, "By one, from today.")

    assert "one batch of questions has been asked" in cast.sizer.results[0][0]
    for brief in (cast.developer.briefs[0], cast.critic.briefs[0]):
        assert "By how much?" in brief
        assert "By one, from today." in brief
        assert "million" not in brief
    assert (len(world.notices(issue)), world.pull.check.conclusion) == (1, "success")
    assert "gatecrew:needs-human" not in issue.labels


def test_talk_on_an_issue_that_asked_nothing_changes_nothing(world, cast):
    cast.developer.then(refusal())
    issue = world.feature()

    comment = world.says(issue, "Make it free instead.")
    builds_quickly(cast)
    world.says(issue, "/gatecrew retry\nKeep it under ten.")

    assert comment.reactions == []
    assert "Make it free" not in cast.developer.briefs[1]
    assert "Keep it under ten." in cast.developer.briefs[1]


def test_an_issue_that_is_too_big_gets_a_proposed_split(world, cast):
    cast.sizer.says("split", summary="Two features.", pieces=PIECES)

    issue = world.feature()

    assert "1. Prices: First.\n2. Tax: After prices." in world.notices(issue)[0]
    assert world.repo.branches == ["main"]

    stops_at_the_spec(cast)
    world.maintainer.labels(issue, "gatecrew:full")
    world.settle()

    assert "**Full flow.**" in issue.comments[0].body


def test_an_analyst_that_gives_no_size_starts_nothing(world, cast):
    cast.sizer.then(refusal())

    issue = world.feature()

    assert "The analyst did not finish" in world.notices(issue)[0]
    assert world.repo.branches == ["main"]
