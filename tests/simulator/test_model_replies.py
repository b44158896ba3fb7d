import threading

import anthropic
import pytest

from bot.simulator.model import last_results, opening_text
from bot.simulator.model.replies import (
    call,
    costing,
    cut_off,
    empty,
    ends_early,
    http_error,
    refusal,
    say,
    stream_error,
    thinking_only,
    together,
)
from tests.simulator.test_model_support import CRITIC, chatting, result, stored, text, user


@pytest.fixture
def chat():
    with chatting() as chat:
        yield chat


@pytest.mark.parametrize("streamed", [True, False])
@pytest.mark.parametrize(
    ("reply", "blocks", "stop_reason"),
    [
        (say("Fine."), ["thinking", "text"], "end_turn"),
        (call("read_file"), ["thinking", "tool_use"], "tool_use"),
        (together(say("Both."), call("a")), ["thinking", "text", "tool_use"], "tool_use"),
        (thinking_only(), ["thinking"], "end_turn"),
        (empty(), [], "end_turn"),
        (refusal(), ["thinking"], "refusal"),
        (cut_off(say("Fi")), ["thinking", "text"], "max_tokens"),
        (ends_early(say("Fi")), ["thinking", "text"], None),
    ],
)
def test_each_reply_has_its_blocks_and_stop_reason(chat, reply, blocks, stop_reason, streamed):
    chat.script.then(reply)

    message = chat.send() if streamed else chat.client.messages.create(**chat.request())

    assert [block.type for block in message.content] == blocks
    assert message.stop_reason == stop_reason
    assert (message.stop_details is not None) == (stop_reason == "refusal")
    assert chat.api.refused == []


def test_a_stored_conversation_replays_unchanged(chat):
    arguments = {"path": "é.py", "name": None, "lines": [1, 2.5]}
    asked = chat.take_turn(together(say("Two."), call("read_file", **arguments), call("search")))
    _, words, read, search = asked.content
    chat.add(result(read, [text("x = 1")]), result(search, "No match.", is_error=True), text("Go."))

    chat.take_turn(say("Fine."))

    first, second = chat.script.requests
    assert words.text == "Two."
    assert second["messages"][1]["content"][2]["input"] == arguments
    assert last_results(first) == []
    assert last_results(second) == [("x = 1", False), ("No match.", True)]
    assert opening_text(second) == f"{CRITIC}\nReview this."


@pytest.mark.parametrize("interrupt", [cut_off, ends_early])
def test_an_interrupted_call_still_looks_whole(chat, interrupt):
    message = chat.take_turn(interrupt(call("submit", verdict="approved")))

    assert message.content[-1].input == {"verdict": "approved"}
    assert message.stop_reason != "tool_use"


@pytest.mark.parametrize(
    ("reply", "tokens"),
    [(say("x" * 40), 10), (costing(say("x"), output_tokens=700), 700), (cut_off(say("x")), 1000)],
)
def test_output_is_billed_and_recorded(chat, reply, tokens):
    message = chat.take_turn(reply)

    assert message.usage.output_tokens == chat.api.exchanges[0].usage.output_tokens == tokens


@pytest.mark.parametrize(("streamed", "status"), [(True, 200), (False, 529)])
def test_a_stream_error_is_a_fault_and_not_a_refusal(chat, streamed, status):
    chat.script.then(stream_error())

    with pytest.raises(anthropic.APIStatusError) as raised:
        chat.send() if streamed else chat.client.messages.create(**chat.request())

    assert (raised.value.status_code, raised.value.type) == (status, "overloaded_error")
    assert chat.api.refused == []


def test_an_http_error_carries_its_code_and_costs_nothing(chat):
    chat.script.then(http_error(429, "rate_limit_error", "enforced_spend_limit_reached"))

    with pytest.raises(anthropic.RateLimitError) as raised:
        chat.send()

    assert raised.value.error_code == "enforced_spend_limit_reached"
    assert raised.value.response.headers["retry-after-ms"] == "1"
    assert chat.api.exchanges[0].usage.input_tokens == 0
    assert chat.api.refused == []


def test_each_retry_of_the_sdk_takes_a_reply(chat):
    chat.client = chat.client.with_options(max_retries=2)
    chat.script.then(http_error(529, "overloaded_error"), say("Back."))

    assert chat.send().content[1].text == "Back."
    assert [exchange.order for exchange in chat.api.exchanges] == [0, 1]


def test_the_queue_comes_before_the_standing_reply(chat):
    chat.api.script(CRITIC).always(say("again")).then(say("one"), say("two"))
    assert chat.script.pending == 2

    assert [chat.send().content[1].text for _ in range(4)] == ["one", "two", "again", "again"]
    assert chat.script.pending == 0


def test_the_newest_matching_script_answers_while_it_has_replies(chat):
    chat.script.always(say("general"))
    chat.api.script("Review this").then(say("special"))

    assert [chat.send().content[1].text for _ in range(2)] == ["special", "general"]


def test_only_the_opening_picks_a_script(chat):
    chat.api.script("You are the developer").always(say("wrong"))
    chat.take_turn(say("Hello."))
    chat.add(text("You are the developer"))

    assert chat.take_turn(say("right")).content[1].text == "right"


@pytest.mark.parametrize(("system", "why"), [(CRITIC, "ran out"), ("Poet", "no script matches")])
def test_a_request_without_a_reply_is_refused(chat, system, why):
    with pytest.raises(anthropic.BadRequestError, match=f"No scripted reply.*{why}"):
        chat.send(system=system)

    assert [refused.request["system"] for refused in chat.api.refused] == [system]
    assert chat.api.exchanges == chat.script.requests == []


def test_a_callable_runs_after_the_start_and_holds_up_no_one(chat):
    release = threading.Event()
    chat.script.then(
        lambda request: say(request["model"] if release.wait(10) else "never released"),
        say("meanwhile"),
    )

    with chat.stream() as held:
        assert next(held).type == "message_start"
        assert chat.send().content[1].text == "meanwhile"
        release.set()
        assert held.get_final_text() == "claude-opus-5-6"


@pytest.mark.parametrize(
    ("reply", "reason"),
    [(lambda request: request["nope"], "KeyError"), (lambda _: http_error(500, "x"), "HttpError")],
)
def test_a_broken_callable_is_reported(chat, reply, reason):
    chat.script.then(reply)

    with pytest.raises(anthropic.APIStatusError, match=reason):
        chat.send()

    assert reason in chat.api.refused[0].reason


def test_tokens_are_counted_at_four_characters_each(chat):
    request = {"model": "claude-opus-5-6", "system": "s" * 40, "messages": [user(text("u" * 41))]}
    chat.api.script("sss").then(say("Fine."))

    counted = chat.client.messages.count_tokens(**request)
    message = chat.client.messages.create(**request, max_tokens=10)

    assert counted.input_tokens == message.usage.input_tokens == 21


def test_a_reply_is_stored_alike_whether_streamed_or_not(chat):
    chat.script.always(say("Fine."))

    assert stored(chat.send()) == stored(chat.client.messages.create(**chat.request()))
