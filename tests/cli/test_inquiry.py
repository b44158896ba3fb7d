"""`gatecrew ask` and `gatecrew research`, in a user's checkout."""

import json

import pytest
from typer.testing import CliRunner

from bot.cli import inquiry
from bot.cli.main import app
from bot.simulator.model.replies import call, refusal
from tests.support.advisers import with_advisers


@pytest.fixture
def cast(cast):
    return with_advisers(cast)


def test_a_question_is_answered_from_the_working_tree(project, cast):
    project.git("branch", "--move", "unusual")
    project.write({"LICENSE": "All rights reserved.\n"})
    before = project.every_byte()
    cast.generalist.transfers("legal")
    cast.legal.then(call("read_file", path="LICENSE")).answers("No \x1b[2J[LICENSE:1].")

    done = project.gatecrew("ask", "May I copy it?")

    assert done.exit_code == 0
    assert done.stdout.startswith("No [2J[LICENSE:1].\n\nThis is not legal advice.")
    assert "Handled by generalist → legal · $" in done.stdout
    assert "read_file LICENSE" in done.stderr
    assert project.every_byte() == before


def test_json_is_alone_on_standard_output_with_or_without_an_answer(project, cast):
    cast.generalist.answers("One.", facts=[{"name": "price", "value": "One."}]).then(refusal())

    answered, failed = (project.gatecrew("ask", "Price?", "--format", "json") for _ in range(2))

    result = json.loads(answered.stdout)
    assert (answered.exit_code, result["answer"], result["route"]) == (0, "One.", ["generalist"])
    assert result["facts"] == {"price": "One."}
    assert result["usage"]["cost_usd"] > 0
    assert failed.exit_code == 2
    assert "declined" in json.loads(failed.stdout)["reason"]


def test_at_a_terminal_it_takes_follow_ups(project, cast, monkeypatch):
    monkeypatch.setattr(inquiry, "_is_at_a_terminal", lambda: True)
    cast.generalist.answers("One coin.").answers("Two coins.")

    done = CliRunner().invoke(app, ["ask", "Price?", "--repo", str(project.path)], "Doubled?\n\n")

    assert done.exit_code == 0
    assert "Two coins." in done.stdout
    assert "One coin." in cast.generalist.briefs[1]


@pytest.mark.parametrize("verb", ["ask", "research"])
def test_nothing_asked_is_nothing_spent(project, verb):
    done = project.gatecrew(verb, " ")

    assert done.exit_code == 2
    assert f"as in: gatecrew {verb}" in done.stderr


def test_the_status_of_a_research_is_its_verdict(project, cast):
    cast.supervisor.has_written(cast.writer, "One [shop.py:2].")
    cast.supervisor.has_written(cast.writer, "Unchecked.").ends()
    cast.critic.approves().then(refusal())

    approved = project.gatecrew("research", "Prices")
    doubted, missing = (project.gatecrew("research", "Prices", "--format=json") for _ in range(2))

    assert [each.exit_code for each in (approved, doubted, missing)] == [0, 1, 2]
    assert "One [shop.py:2]." in approved.stdout
    assert json.loads(doubted.stdout)["report"] == "Unchecked."
    assert json.loads(missing.stdout)["report"] is None
