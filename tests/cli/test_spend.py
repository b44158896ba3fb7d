"""Prices, caps and the model's faults, as a local command meets them."""

import socket
from contextlib import suppress
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from werkzeug import Response

from bot.agents.loop import run_agent
from bot.agents.roles import SIZER
from bot.cli.local import opened
from bot.cli.settings import Settings
from bot.core.config import RepositoryConfig
from bot.core.delegation import Inputs
from bot.core.errors import GatecrewError, OutageError
from bot.core.values import Request, Span
from bot.model.client import Model
from bot.model.messages import Prompt
from bot.model.prices import read_prices
from bot.simulator.loopback import serving
from bot.simulator.model.replies import call, costing, http_error
from tests.support.cast import finding, priced, verdict

CONFIG = ".github/gatecrew.toml"
PRICE = "input = 1\noutput = 100\ncache_read = 0.1\n"


@pytest.fixture
def change(project, cast):
    project.write(priced(2))
    cast.reviewer.script.always(verdict("approved"))
    cast.critic.script.always(verdict("approved"))
    return project


@pytest.fixture
def prices(tmp_path, monkeypatch):
    monkeypatch.setenv("GATECREW_PRICES", str(tmp_path / "prices.toml"))
    return tmp_path / "prices.toml"


def configured(project, text):
    project.write(priced(1))
    project.commit({CONFIG: text})
    project.write(priced(2))


def test_passing_faults_are_waited_out_aloud_and_cost_nothing(change, cast):
    cast.critic.then(*(http_error(status, "api_error") for status in (429, 500, 503, 529)))

    result = change.gatecrew("review")

    assert (result.exit_code, len(cast.critic.script.requests)) == (0, 5)
    assert result.stderr.count("for the model. The model call failed") == 4
    assert "$0.0" in result.stdout


def test_a_fault_that_lasts_ends_with_no_verdict_and_what_was_finished(change, cast):
    cast.reviewer.approves(finding("A nit", "minor"))
    cast.critic.script.always(http_error(529, "overloaded_error"))

    status, result = change.review()

    assert (status, result["verdict"]) == (2, "incomplete")
    assert "That went on for 1 second" in result["reason"]
    assert [item["title"] for item in result["findings"]] == ["A nit"]


def test_a_connection_that_keeps_failing_is_tried_again_and_named(change, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("ANTHROPIC_BASE_URL", f"http://127.0.0.1:{deaf.getsockname()[1]}")

        status, result = change.review()

    assert (status, result["usage"]["cost_usd"]) == (2, 0)
    assert "ANTHROPIC_BASE_URL. That went on" in result["reason"]


def fault_from(response):
    first = {"role": "user", "content": [{"type": "text", "text": "Hello"}]}
    with serving(response) as url, pytest.raises(OutageError) as fault:
        Model("key", url).reply(Prompt("any", "low", 10, "", [], [first]))
    return fault.value


@pytest.mark.parametrize(
    ("header", "seconds"),
    [("7", 7), ("1.5", 1.5), ("Wed, 21 Oct 2015 07:28:00 GMT", 0)]
    + [(odd, None) for odd in ("", "soon", "-1", "nan", "inf", "9" * 400)],
)
def test_retry_after_is_read(header, seconds):
    assert fault_from(Response(status=429, headers={"retry-after": header})).wait == seconds


@pytest.mark.parametrize(
    "body", ["", 'event: error\ndata: {"type": "error", "error": {"type": "api_error"}}\n\n']
)
def test_a_stream_that_ends_before_its_reply_begins_is_a_passing_fault(body):
    assert fault_from(Response(body, mimetype="text/event-stream")).wait is None


def test_a_call_waits_for_room_that_another_holds(project, cast, monkeypatch):
    with opened(Settings(), project.path) as local:
        bench, asked = local.bench(), sizing_for(local, project)
        held = bench.ledger.reserve(asked.limits.account, "critic", 4.99)

        def progress(who, what):
            if "room" in what:
                assert cast.api.exchanges == []
                bench.ledger.settle(held, bench.ledger.spent("").but(cost_usd=1))

        report = run_agent(replace(bench, progress=progress), asked)

    assert (report.failure, bench.ledger.settled_usd > 1) == (None, True)


def sizing_for(local, project):
    head = project.git("rev-parse", "HEAD")
    inputs = Inputs(request=Request(title="Do it"), span=Span(base=head, head=head), trusted=head)
    account = local.policy.account(RepositoryConfig(), "local", "review", "size")
    return SIZER.delegate(inputs, "claude-opus-5-6", account)


@pytest.mark.parametrize("key", ["review", "daily"])
def test_a_repository_can_lower_a_cap(change, cast, key):
    configured(change, f"[budget]\n{key} = 0.1")

    status, result = change.review()
    asked = change.gatecrew("ask", "Why?")

    assert (status, asked.exit_code, cast.api.exchanges) == (2, 2, [])
    assert all(f"raise budget.{key} in" in text for text in (result["reason"], asked.stdout))


def test_a_repository_cannot_raise_a_cap(change, cast):
    configured(change, "[budget]\nreview = 1000\ndaily = 1000")
    cast.critic.then(costing(call("list_files"), output_tokens=240_000))

    assert "raise GATECREW_REVIEW_BUDGET" in change.review()[1]["reason"]


@pytest.mark.parametrize("model", ["claude-opus-5-5", "claude-opus-5-6"])
def test_the_operator_adds_or_replaces_a_price(change, cast, prices, monkeypatch, model):
    prices.write_text(f"[{model}]\n{PRICE}")
    monkeypatch.setenv("GATECREW_REVIEW_BUDGET", "20")
    configured(change, f"[models]\ncritic = '{model}'")
    cast.critic.then(costing(verdict("approved"), output_tokens=10_000))

    status, result = change.review()

    assert (status, result["usage"]["cost_usd"]) == (0, pytest.approx(1, abs=0.1))


def test_a_model_with_no_price_is_refused_wherever_it_is_met(change, cast, monkeypatch):
    with opened(Settings(), change.path) as local:
        stored = run_agent(local.bench(), sizing_for(local, change).but(model="retired"))
    configured(change, "[models]\nqa = 'sonnet'")
    _, in_config = change.review()
    monkeypatch.setenv("GATECREW_QA_MODEL", "opus")
    in_settings = change.gatecrew("review")

    assert "No price is known for the model 'retired'" in stored.failure
    assert "'sonnet', which models.qa in" in in_config["reason"]
    assert "'opus', which GATECREW_QA_MODEL" in in_settings.stderr
    assert (in_settings.exit_code, cast.api.exchanges) == (2, [])


@pytest.mark.parametrize(
    "text",
    [None, "[m", "m = 1", "[m]\ninput = 1"]
    + [
        f"[m]\n{PRICE.replace('100', odd)}"
        for odd in ("0", "3e-6", "-1", "nan", "inf", "'1'", "true")
    ],
)
def test_a_bad_file_of_prices_is_named(prices, text):
    if text:
        prices.write_text(text)

    with pytest.raises(GatecrewError, match=r"prices\.toml cannot be read.*GATECREW_PRICES"):
        read_prices(prices)


@given(st.integers(0, len(PRICE) + 4), st.binary(max_size=4))
def test_no_damage_to_a_file_of_prices_makes_a_model_free(tmp_path_factory, at, damage):
    file, whole = tmp_path_factory.getbasetemp() / "prices.toml", f"[m]\n{PRICE}".encode()
    file.write_bytes(whole[:at] + damage + whole[at + 1 :])

    with suppress(GatecrewError):
        assert all(min(dict(price).values()) > 0 for price in read_prices(file).root.values())
