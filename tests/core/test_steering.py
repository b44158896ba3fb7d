"""What the Re-run button and a push may do to a run."""

from datetime import UTC, datetime

import pytest

from bot.core.events import BaseMoved, Commanded, Origin, Proposal, PullChanged, Rerun
from bot.core.position import Position, Shown
from bot.core.quiet import seconds_to_wait
from bot.core.run import new_feature
from bot.core.steering import heed
from bot.core.transitions import stopped
from bot.core.values import Request, Span

NOW = datetime.now(UTC)
ORIGIN = Origin(installation=1, id=1, name="acme/shop", clone_url="", default_branch="main")
FACTS = {"origin": ORIGIN, "number": 2, "on_pull": True, "sender": "ana"}
PUSH = PullChanged(
    **FACTS,
    action="synchronize",
    proposal=Proposal(head="b", base_branch="main"),
    at=NOW,
    from_fork=False,
)
COMMAND = Commanded(**FACTS, verb="review", text="", comment=1, at=NOW)


def after_a_rerun(cause, head="b"):
    position = Position.model_construct(span=Span(base="a", head="b"))
    run = new_feature("id", Request(title="Tax"), 1).but(pull=2, position=position, asked_by="bo")
    run = stopped(run.but(shown=Shown(check="old")), cause, "Why.", NOW)
    return run, heed(run, Rerun(**FACTS, head=head, at=NOW), authorised=True, new_id="new")


@pytest.mark.parametrize(
    "cause", ["approval", "permission", "deadlock", "questions", "cancelled", "no_evidence"]
)
def test_a_rerun_decides_nothing_and_only_has_the_check_written_again(cause):
    before, after = after_a_rerun(cause)

    assert after == before.but(shown=Shown())


def test_a_rerun_ends_a_fault_on_its_own_commit_and_takes_nothing_over():
    _, after = after_a_rerun("fault")
    before, stale = after_a_rerun("fault", head="older")

    assert (after.wait, after.just_asked, stale.wait) == (None, False, before.wait)


@pytest.mark.parametrize(
    ("news", "seconds"),
    [
        ([], 0),
        ([(PUSH, 4), (PUSH, 1)], 4),
        ([(PUSH, 6)], 0),
        ([(PUSH, 28), (PUSH, 0)], 2),
        ([(PUSH, 1), (COMMAND, 0)], 0),
        ([(PUSH.but(action="opened"), 2), (PUSH, 1)], 0),
        ([(PUSH.but(sender="gatecrew[bot]"), 0)], 0),
        ([(BaseMoved(**FACTS), 0)], 0),
        ([(PUSH, 1), (BaseMoved(**FACTS), 0)], 4),
    ],
)
def test_only_peoples_pushes_wait_for_quiet_and_not_for_ever(news, seconds):
    assert seconds_to_wait(news, 5, "gatecrew[bot]") == seconds
