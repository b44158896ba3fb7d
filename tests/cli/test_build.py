"""`gatecrew build`: the feature flow, onto a local branch."""

import os
import subprocess
import sys

import pytest

from bot.simulator.model.replies import together
from tests.support.cast import finding, priced, work, writing
from tests.support.feature import PROJECT, Stages, id_of

pytestmark = pytest.mark.usefixtures("sandbox")

BRANCH = "gatecrew/raise-the-price"
FOLDER = ".specs/features/raise-the-price"


def test_the_work_lands_on_a_new_branch_and_the_checkout_is_as_it_was(project, cast):
    project.write({"staged.py": "a = 1\n"})
    project.git("add", "staged.py")
    project.write(priced(99))
    before = project.every_byte()
    cast.developer.writes(priced(2), title="Ask two").writes(priced(3), title="More", fixes=["C1"])
    cast.critic.rejects(finding("Too cheap")).approves(settles=["C1"])
    cast.reviewer.approves()

    result = project.gatecrew("build", "Raise the price")

    assert result.exit_code == 0
    assert BRANCH in result.stdout
    for words in ("Too cheap", "C1 is settled", "running the tests", "$0.0"):
        assert words in result.stderr
    assert project.git("log", "--format=%s", f"main..{BRANCH}").split("\n") == [
        "More (C1)",
        "Ask two",
    ]
    assert project.git("diff", "--name-only", "main", BRANCH) == "shop.py"
    after = project.every_byte()
    assert {name: after[name] for name in before} == before
    assert all(name.startswith(".git/") for name in after.keys() - before.keys())


def test_a_deadlock_exits_with_one_and_keeps_the_work(project, cast):
    project.git("branch", BRANCH)
    cast.developer.writes(priced(2)).disputes("C1").disputes("C1")
    cast.critic.rejects(finding("Too cheap")).rejects(holds=["C1"]).rejects(holds=["C1"])

    result = project.gatecrew("build", "Raise the price")

    assert result.exit_code == 1
    assert "I call C1 disputed." in result.stdout
    assert "I find C1 open." in result.stdout
    assert project.git("rev-parse", BRANCH) == project.git("rev-parse", "main")
    assert "return 2" in project.git("show", f"{BRANCH}-2:shop.py")


def test_without_a_test_command_there_is_no_verdict(project, cast):
    project.commit({".github/gatecrew.toml": None, "test_shop.py": None})
    cast.developer.writes(priced(2))
    cast.both_approve()

    result = project.gatecrew("build", "Raise the price")

    assert result.exit_code == 2
    assert "Set `commands.test`" in result.stderr


def test_a_commit_message_closes_no_issue_and_mentions_no_one(project, cast):
    cast.developer.writes(priced(2), title="Fixes #7", summary="Thanks, @maintainer.")
    cast.both_approve()

    project.gatecrew("build", "Raise the price")

    message = project.git("log", "-1", "--format=%B", BRANCH)
    assert message.replace("\u200b", "_").strip() == "Fixes #_7\n\nThanks, @_maintainer."


def test_a_fix_is_kept_if_the_user_checks_the_branch_out_meanwhile(project, cast):
    def peeking(request):
        project.git("switch", "gatecrew-raise-the-price")
        return together(*writing(priced(3)), work(fixes=["C1"]))

    project.git("branch", "gatecrew")
    cast.developer.writes(priced(2)).then(peeking)
    cast.critic.rejects(finding("Too cheap"))

    result = project.gatecrew("build", "Raise the price")

    assert (result.exit_code, project.git("status", "--short")) == (2, "")
    assert "is on gatecrew-raise-the-price-2" in result.stderr
    assert "return 3" in project.git("show", "gatecrew-raise-the-price-2:shop.py")


def test_the_full_flow_ends_with_its_score(project, cast):
    project.commit(PROJECT)
    Stages(cast, FOLDER).spec().design().after_the_design()

    result = project.gatecrew("build", "Raise the price")

    assert result.exit_code == 0
    assert "full: It has several parts." in result.stderr
    assert "Quality Score: 100 of 100, green" in result.stdout
    assert id_of("fee") in project.git("show", f"{BRANCH}:{FOLDER}/quality.md")


def test_with_no_one_to_answer_the_questions_are_printed(project, cast):
    cast.sizer.says("questions", questions=["By how much?"])

    result = project.gatecrew("build", "Raise the price")

    assert result.exit_code == 2
    assert "1. By how much?" in result.stderr


def test_at_a_terminal_a_person_answers_and_approves(project, cast):
    project.commit(PROJECT)
    cast.sizer.says("questions", questions=["By how much?"])
    Stages(cast, FOLDER).spec().design()
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"By one.\nIn euros.\n\napprove\n\n\n")
    command = [sys.executable, "-c", "from bot.cli.main import app; app()", "build", "--plan"]

    result = subprocess.run(
        [*command, "Raise the price", "--repo", project.path],
        stdin=terminal,
        capture_output=True,
        text=True,
        timeout=120,
    )

    assert result.returncode == 2
    assert "> By one.\n> In euros." in cast.architect.briefs[0]
    assert "The critic approves the design" in result.stderr
