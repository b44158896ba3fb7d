"""`/gatecrew research`, from the comment to the feature that draws on its report."""

import pytest

from bot.simulator.model.replies import call
from tests.support.advisers import with_advisers


@pytest.fixture
def cast(cast):
    return with_advisers(cast)


def test_a_report_is_posted_once_and_given_to_a_later_feature(world, cast):
    issue = world.maintainer.opens_issue("Prices", "They look low.")
    cast.supervisor.has_written(cast.writer, "Every price is one [shop.py:2].").ends()
    cast.critic.approves()
    cast.sizer.says("questions", questions=["By how much?"])
    world.hub.fail("POST", r"/issues/1/comments$", 502, after_effect=True)

    world.says(issue, "/gatecrew research Our prices")
    world.says(issue, "/gatecrew research Something else")

    report, nothing = (each.body for each in issue.comments if each.author == world.hub.login)
    for words in ("Approved by the critic", "/shop.py#L2)", "Spent $", "given this report"):
        assert words in report
    assert "No report was written" in nothing

    world.maintainer.labels(issue, "gatecrew")
    world.settle()

    assert "Every price is one [shop.py:2]." in cast.sizer.briefs[0]


def test_closing_the_issue_stops_the_spend_and_a_cut_report_displaces_none(world, cast):
    issue = world.maintainer.opens_issue("Prices")
    cast.supervisor.has_written(cast.writer, "The checked report.")
    cast.critic.approves()
    world.says(issue, "/gatecrew research Our prices")

    def closed(request):
        world.maintainer.closes(issue)
        world.hub.flush()
        return call("submit", text="A mere draft.", summary="Written.")

    cast.supervisor.then(call("delegate_to_writer", objective="Write.", draws_on=[], output="It."))
    cast.writer.then(closed)
    world.says(issue, "/gatecrew research Wrong topic")
    cast.sizer.says("questions", questions=["By how much?"])
    world.maintainer.reopens(issue)
    world.maintainer.labels(issue, "gatecrew")
    world.settle()

    assert len(cast.critic.briefs) == 1
    assert "The checked report." in cast.sizer.briefs[0]
