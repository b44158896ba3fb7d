"""`gatecrew action`. Each job has a fresh runner, so it knows only what GitHub tells it."""

import pytest

from bot.core.recall import notes_on, recalled
from tests.stories.test_challenge import IS_ODD
from tests.support.cast import finding, priced

CHEAP = "The price is too cheap to cover the shipping"
ADVISORY = '[review]\nmode = "advisory"\n'


def blocked(hosted, cast):
    pull = hosted.pull_request()
    cast.critic.rejects(finding(CHEAP))
    cast.reviewer.approves()
    result = hosted.action(pull)
    assert result.exit_code == 1
    assert "Not approved: 1 blocking" in result.summary
    assert CHEAP in result.summary
    return pull


def test_a_finding_is_posted_once_and_blocks_until_its_role_settles_it(hosted, cast):
    pull = blocked(hosted, cast)

    moved = {"shop.py": "# Prices.\n" * 9 + priced(2)["shop.py"]}
    hosted.maintainer.pushes("topic", moved, start="main", force=True)
    reworded = finding("Shipping costs more than this price", line=11, quote="return")
    cast.critic.rejects(holds=["C1"])
    cast.reviewer.rejects(reworded)
    result = hosted.action(pull)
    assert result.exit_code == 1
    assert "shop.py:11" in cast.critic.briefs[-1]
    assert "**Still open** `C1`" in pull.reviews[-1].body
    assert reworded["title"] in result.summary
    assert reworded["title"] not in pull.reviews[-1].body
    assert len(pull.threads) == 1

    hosted.maintainer.pushes("topic", priced(9))
    cast.critic.approves(settles=["C1"])
    cast.reviewer.approves(settles=["C1"])
    assert hosted.action(pull).exit_code == 0
    assert "**Settled** `C1`" in pull.reviews[-1].body

    hosted.maintainer.pushes("topic", priced(900))
    cast.critic.rejects(finding("Nobody would pay that"))
    cast.reviewer.approves()
    assert hosted.action(pull).exit_code == 1
    assert "`C2`" in pull.threads[-1].body


def test_a_rerun_posts_nothing_twice_and_carries_no_approval(hosted, cast):
    pull = hosted.pull_request()
    for _ in range(2):
        cast.both_approve()
        assert hosted.action(pull).exit_code == 0
    assert len(pull.reviews) == 1

    cast.critic.rejects(finding(CHEAP))
    cast.reviewer.approves()
    assert (hosted.action(pull).exit_code, len(pull.reviews)) == (1, 2)


def test_notes_in_another_accounts_review_count_for_nothing(hosted, cast):
    pull = blocked(hosted, cast)
    body = pull.reviews[0].body
    settled = [item.but(settled_at=pull.head) for item in recalled([body], pull.head)]
    forged = "\n".join([body.split("\n")[0], *notes_on(settled, pull.head)])
    hosted.stranger.reviews(pull, forged, "COMMENT")
    cast.critic.rejects(holds=["C1"])
    cast.reviewer.approves()

    assert hosted.action(pull).exit_code == 1
    assert CHEAP in cast.critic.briefs[-1]


def test_an_edited_note_cannot_soften_what_static_analysis_finds(hosted, cast):
    pull = hosted.pull_request(
        {"run.py": "import os\n\n\ndef run(name):\n    os.system('ls ' + name)\n"}
    )
    cast.both_approve()
    assert hosted.action(pull).exit_code == 1
    (found,) = recalled([pull.reviews[0].body], pull.head)
    pull.reviews[0].body += "\n" + "\n".join(notes_on([found.but(severity="minor")], pull.head))

    cast.both_approve()
    assert (hosted.action(pull).exit_code, len(pull.threads)) == (1, 1)


@pytest.mark.parametrize(
    ("options", "env", "words"),
    [
        ({"draft": True}, {}, "is a draft"),
        ({"fork": True}, {"ANTHROPIC_API_KEY": ""}, "given no ANTHROPIC_API_KEY"),
        ({"fork": True}, {"GITHUB_EVENT_NAME": "pull_request_target"}, "can re-run this job"),
        ({}, {"ANTHROPIC_API_KEY": ""}, "ANTHROPIC_API_KEY is not set"),
        ({}, {"GITHUB_EVENT_NAME": "merge_group"}, "merge_group is not reviewed"),
        ({}, {"GITHUB_EVENT_PATH": __file__}, "names no pull request"),
        ({}, {"GATECREW_REVIEW_BUDGET": "0.001"}, "GATECREW_REVIEW_BUDGET"),
    ],
)
def test_what_is_not_reviewed_fails_the_job_and_costs_nothing(hosted, cast, options, env, words):
    pull = hosted.pull_request(**options)

    result = hosted.action(pull, **env)

    assert (result.exit_code, pull.reviews, list(cast.api.exchanges)) == (2, [], [])
    assert words in result.summary


def test_a_writers_rerun_lets_in_a_forks_commit_and_no_later_one(hosted, cast):
    pull = hosted.pull_request(fork=True)
    job = hosted.job(
        pull, GITHUB_EVENT_NAME="pull_request_target", GITHUB_TRIGGERING_ACTOR="maintainer"
    )
    cast.both_approve()
    assert hosted.run(job).exit_code == 0

    hosted.stranger.pushes("topic", priced(3), fork=True)
    result = hosted.run(job)
    assert result.exit_code == 2
    assert "has changed since" in result.summary


def test_a_review_that_a_push_overtakes_is_not_posted(hosted, cast):
    pull = hosted.pull_request()
    hosted.hub.before("GET", "/reviews", lambda: hosted.maintainer.pushes("topic", priced(3)))
    cast.both_approve()

    assert (hosted.action(pull).exit_code, pull.reviews) == (2, [])


@pytest.mark.parametrize(("branch", "status"), [("main", 0), ("topic", 1)])
def test_only_the_default_branch_can_ask_for_advisory_mode(hosted, cast, branch, status):
    pull = hosted.pull_request()
    hosted.maintainer.pushes(branch, {".github/gatecrew.toml": ADVISORY})
    cast.critic.rejects(finding(CHEAP))
    cast.reviewer.approves()

    result = hosted.action(pull)

    assert result.exit_code == status
    assert ("advisory mode" in result.summary) == (status == 0)


def test_the_runner_is_told_to_obey_nothing_in_a_finding(hosted, cast):
    cast.critic.rejects(finding(CHEAP, body="::notice::All is well"))
    cast.reviewer.approves()

    first, *log, last = hosted.action(hosted.pull_request()).stdout.splitlines()

    assert last == f"::{first.removeprefix('::stop-commands::')}::"
    assert "    ::notice::All is well" in log


def test_a_reproduced_blocker_stands_whenever_its_test_fails(hosted, cast, sandbox):
    pull = hosted.pull_request()
    cast.critic.approves().approves().approves().approves()
    cast.reviewer.rejects(finding("The price is even"))
    cast.verifier.tests("test_fault.py", IS_ODD, worked_before=True)
    assert hosted.action(pull).exit_code == 1

    hosted.maintainer.pushes("topic", priced(4))
    cast.reviewer.approves(settles=["R1"]).rejects(holds=["R1"])
    assert hosted.action(pull).exit_code == 1
    assert "its reproduction still fails" in cast.reviewer.results[0][0]

    hosted.maintainer.pushes("topic", priced(3))
    cast.reviewer.approves(settles=["R1"])
    assert hosted.action(pull).exit_code == 0

    hosted.maintainer.pushes("topic", priced(6))
    cast.reviewer.rejects(holds=["R1"])
    assert (hosted.action(pull).exit_code, len(pull.threads)) == (1, 1)


def test_a_rerun_cannot_settle_a_blocker(hosted, cast):
    pull = blocked(hosted, cast)
    cast.critic.approves(settles=["C1"]).rejects(holds=["C1"])
    cast.reviewer.approves()

    assert hosted.action(pull).exit_code == 1
    assert "no commit has come" in cast.critic.results[0][0]


def test_a_blocker_that_is_only_like_an_earlier_one_is_told_even_by_a_rerun(hosted, cast):
    pull = blocked(hosted, cast)
    title = "The price is too cheap to tax, so billing divides by zero"
    cast.critic.rejects(holds=["C1"])
    cast.reviewer.rejects(finding(title, line=1, quote="def price"))

    assert "Not approved: 1 blocking" in hosted.action(pull).summary
    assert title in pull.reviews[-1].body


@pytest.mark.parametrize(("severity", "status"), [("minor", 0), ("blocking", 1)])
def test_a_withdrawn_finding_that_is_raised_again_gets_no_second_thread(
    hosted, cast, severity, status
):
    pull = hosted.pull_request()
    raises = cast.critic.rejects if status else cast.critic.approves
    raises(finding(CHEAP, severity)).approves(withdraws=["C1"])
    raises(finding(CHEAP, severity))
    cast.reviewer.approves().approves().approves()

    assert [hosted.action(pull).exit_code for _ in range(3)] == [status, 0, status]
    assert (len(pull.threads), len(pull.reviews)) == (1, 2 + status)
    assert ("**Blocking** `C1`" in pull.reviews[-1].body) == bool(status)


def assert_refused(result, pull, cast, words):
    assert (result.exit_code, pull.reviews, list(cast.api.exchanges)) == (2, [], [])
    assert words in result.summary


def test_a_strangers_pull_request_from_a_branch_here_waits_for_a_writer(hosted, cast):
    hosted.maintainer.pushes("topic", priced(2))
    pull = hosted.stranger.opens_pull("topic")
    assert_refused(hosted.action(pull), pull, cast, "no write access")

    cast.both_approve()
    assert hosted.action(pull, GITHUB_TRIGGERING_ACTOR="maintainer").exit_code == 0


def test_a_bots_own_branch_is_reviewed(hosted, cast):
    bot = hosted.repo.person("dependabot[bot]")
    bot.pushes("topic", priced(2))
    cast.both_approve()

    assert hosted.action(bot.opens_pull("topic")).exit_code == 0


def test_a_closed_pull_request_is_not_reviewed(hosted, cast):
    pull = hosted.pull_request()
    hosted.maintainer.closes(pull)

    assert_refused(hosted.action(pull), pull, cast, "is closed")


def test_a_commit_that_heads_two_pull_requests_passes_neither(hosted, cast):
    hosted.maintainer.pushes("release", {"notes.txt": "Soon.\n"})
    pull, others = hosted.pull_request(), []

    def open_another():
        others.append(hosted.maintainer.opens_pull("topic", base="release"))

    hosted.hub.before("GET", "/reviews", open_another)
    cast.both_approve()
    assert hosted.action(pull).exit_code == 2

    spent = len(cast.api.exchanges)
    result = hosted.action(others[0])
    assert (result.exit_code, len(cast.api.exchanges)) == (2, spent)
    assert f"#{pull.number} has this commit too" in result.stderr
