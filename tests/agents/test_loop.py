"""The agent loop, against the strict stand-in, which refuses any history that is not sound."""

import json
import time

import pytest
from werkzeug import Response

from bot.simulator.loopback import serving
from bot.simulator.model import MessagesApi, replies
from bot.simulator.model.replies import call, say, together
from tests.support.cast import Cast, finding, priced, verdict, work, writing

APPROVAL = verdict("approved")


@pytest.fixture(autouse=True)
def a_change(project, cast):
    project.write(priced(2))
    cast.reviewer.script.always(APPROVAL)


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ([replies.cut_off(APPROVAL)], "cut off"),
        ([replies.ends_early(APPROVAL)] * 3, "broke off"),
        ([replies.refusal()], "declined"),
        ([replies.empty()], "empty"),
        ([replies.Turn(stop_reason="model_context_window_exceeded")], "outgrew"),
        ([replies.stream_error()] * 3, "3 replies broke off"),
        (
            [replies.http_error(429, "rate_limit_error", "enforced_spend_limit_reached")],
            "spend limit",
        ),
        ([say('{"verdict": "approved"}')] * 4, "did not call `submit`"),
        ([call("submit", verdict="looks good")] * 4, "no valid answer in 4 tries"),
        ([call("search", pattern=f"p{n}") for n in range(30)], "all of its 30 turns"),
    ],
)
def test_only_a_whole_valid_submission_approves(project, cast, script, words):
    cast.critic.then(*script)

    status, result = project.review()

    assert (status, result["verdict"]) == (2, "incomplete")
    assert words in result["reason"]


@pytest.mark.parametrize(
    ("submission", "reason"),
    [
        (call("submit", summary="Fine."), "verdict: Field required"),
        (call("submit", verdict="approved", summary="a\n" * 11), "at most 10 lines"),
        (verdict("approved", finding("A fault")), "cannot be approved"),
        (verdict("changes_requested"), "needs a blocking finding"),
        (verdict("approved", settles=["R1"]), "must be empty"),
        (verdict("changes_requested", finding("A fault", path="no.py")), "no file no.py"),
        (verdict("changes_requested", finding("A fault", path="../x")), "repository's root"),
        (verdict("changes_requested", finding("A fault", line=3)), "ends at line 2"),
        (together(APPROVAL, APPROVAL), "Submit once"),
        (together(APPROVAL, call("read_file", path="no.py")), "no other call fails"),
    ],
)
def test_an_invalid_submission_goes_back_with_the_reason(project, cast, submission, reason):
    cast.critic.then(submission, verdict("APPROVED"))

    status, _ = project.review()

    text, is_error = cast.critic.results[0]
    assert reason in text
    assert (is_error, status) == (True, 0)


def warnings_to(actor):
    return json.dumps(actor.script.requests[-1]["messages"]).count("round in circles")


def test_an_agent_that_goes_round_in_circles_is_warned_once_and_then_stopped(project, cast):
    there, back = call("list_files"), call("read_file", path="missing.py")
    cast.critic.then(*[there, back] * 4, there)

    status, result = project.review()

    assert (status, result["verdict"], warnings_to(cast.critic)) == (2, "incomplete", 1)
    assert "round in circles" in result["reason"]


def test_an_agent_that_heeds_the_warning_finishes(project, cast):
    cast.critic.then(*[call("list_files")] * 4, call("read_file", path="shop.py"), APPROVAL)

    assert (project.review()[0], warnings_to(cast.critic)) == (0, 1)


def test_the_same_call_after_each_edit_is_no_circle(project, cast, sandbox):
    look = call("list_files")
    edits = [together(*writing(priced(amount))) for amount in range(3, 10)]
    cast.developer.then(*(turn for edit in edits for turn in (edit, look, look)), work())
    cast.critic.approves()

    project.gatecrew("build", "Raise the price")

    assert (len(cast.developer.script.requests), warnings_to(cast.developer)) == (22, 0)


def test_a_judge_has_no_tool_that_writes_and_cannot_use_one_anyway(project, cast):
    attempts = [call("write_file", path="shop.py", content=""), call("run", command="true")]
    cast.critic.then(together(*attempts, call("read_file", path="shop.py")), APPROVAL)

    project.review()

    offered = {tool["name"] for tool in cast.critic.script.requests[0]["tools"]}
    assert offered == {
        "read_file",
        "search",
        "list_files",
        "show_diff",
        "git_log",
        "git_blame",
        "submit",
    }
    assert [is_error for _, is_error in cast.critic.results] == [True, True, False]
    assert "return 2" in cast.critic.results[2][0]


def test_the_second_judge_and_every_later_turn_read_the_cache(project, monkeypatch):
    project.write({"long.py": "value = 1\n" * 2000})
    with MessagesApi(before_start=lambda: time.sleep(0.3)) as api:
        monkeypatch.setenv("ANTHROPIC_API_KEY", api.key)
        monkeypatch.setenv("ANTHROPIC_BASE_URL", api.url)
        cast = Cast(api)
        cast.critic.then(call("list_files"), APPROVAL)
        cast.reviewer.approves()

        project.review()

    first, *later = (exchange.usage for exchange in api.exchanges)
    assert first.cache_creation_input_tokens > 8000
    assert [usage.cache_read_input_tokens > 8000 for usage in later] == [True, True]


def test_no_call_is_made_that_could_pass_the_cap(project, cast, monkeypatch):
    monkeypatch.setenv("GATECREW_REVIEW_BUDGET", "0.25")

    status, result = project.review()

    assert (status, cast.api.exchanges) == (2, [])
    assert "raise GATECREW_REVIEW_BUDGET" in result["reason"]


@pytest.mark.parametrize("broken", [replies.ends_early(APPROVAL), replies.stream_error()])
def test_a_stream_that_breaks_is_booked_at_its_worst_case_and_asked_for_again(
    project, cast, broken
):
    cast.critic.then(broken, APPROVAL)

    status, result = project.review()

    assert status == 0
    assert result["usage"]["cost_usd"] > 24_000 * 20 / 1e6


@pytest.mark.parametrize(
    ("body", "words"),
    [(b"<html>", "no Messages API"), (b"event: message_start\ndata: {\n\n", "malformed")],
)
def test_an_endpoint_that_talks_nonsense_is_named(project, monkeypatch, body, words):
    with serving(Response(body)) as url:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", url)

        status, result = project.review()

    assert (status, result["usage"]["cost_usd"]) == (2, 0)
    assert words in result["reason"]
