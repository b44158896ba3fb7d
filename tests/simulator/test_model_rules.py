import anthropic
import pytest

from bot.simulator.model.replies import call, empty, say, together
from tests.simulator.test_model_support import CRITIC, MARK, chatting, result, text, tool, user


@pytest.fixture
def chat():
    with chatting() as chat:
        yield chat


def assert_refused(chat, reason, *, status=400, type="invalid_request_error", **changes):
    chat.script.then(say("Must not be used."))

    with pytest.raises(anthropic.APIStatusError, match=reason) as raised:
        chat.send(**changes)

    assert (raised.value.status_code, raised.value.type) == (status, type)
    assert [refused.reason for refused in chat.api.refused] == [raised.value.api_message]
    assert chat.script.pending == 1


@pytest.mark.parametrize(
    "headers",
    [{"Authorization": "Bearer wrong"}, {"Authorization": anthropic.omit}, {"X-Api-Key": "wrong"}],
)
def test_a_wrong_or_missing_key(chat, headers):
    assert_refused(chat, "API key", status=401, type="authentication_error", extra_headers=headers)


def test_the_key_may_come_in_its_own_header(chat):
    headers = {"Authorization": anthropic.omit, "X-Api-Key": chat.api.key}

    assert chat.take_turn(say("Fine."), extra_headers=headers).stop_reason == "end_turn"


def test_an_unknown_model(chat):
    assert_refused(chat, "claude-opus-9", status=404, type="not_found_error", model="claude-opus-9")


def test_an_unknown_endpoint(chat):
    with pytest.raises(anthropic.NotFoundError):
        chat.client.models.list()

    assert chat.api.refused[0].reason == "GET /v1/models"


def test_a_request_over_32_megabytes(chat):
    assert_refused(chat, "32 MB", status=413, type="request_too_large", system="x" * 32_000_000)


def test_a_prompt_over_the_context(chat):
    assert_refused(chat, "too long", model="claude-haiku-4-5", system=CRITIC + "x" * 800_000)


@pytest.mark.parametrize(("body", "reason"), [(b"{", "not valid JSON"), (b"[]", "JSON object")])
def test_a_body_that_is_no_json_object(chat, body, reason):
    with pytest.raises(anthropic.BadRequestError, match=reason):
        chat.client.post("/v1/messages", cast_to=object, content=body)


@pytest.mark.parametrize(
    ("reason", "fields"),
    [
        ("colour: Extra", {"colour": "red"}),
        ("temperature: Extra", {"temperature": 0}),
        ("top_p: Extra", {"top_p": 0.5}),
        ("top_k: Extra", {"top_k": 5}),
        ("tool_choice.type", {"tool_choice": {"type": "any"}}),
        ("tool_choice.type", {"tool_choice": {"type": "tool", "name": "read_file"}}),
        ("thinking.type", {"thinking": {"type": "disabled"}}),
        ("thinking.type", {"thinking": {"type": "enabled", "budget_tokens": 2000}}),
        ("budget_tokens", {"thinking": {"type": "adaptive", "budget_tokens": 2000}}),
        ("effort", {"output_config": {"effort": "huge"}}),
        ("128001 > 128000", {"max_tokens": 128_001}),
        ("messages: .*at least 1", {"messages": []}),
        ("content: .*at least 1", {"messages": [user()]}),
        ("content: .*at least 1", {"messages": [{"role": "user", "content": ""}]}),
        ("must not be empty", {"messages": [user(text(""))]}),
        ("must not be empty", {"system": [text(" \n")]}),
        ("rather than null", {"messages": [user(text("Hi.", cache_control=None))]}),
        ("prefill", {"messages": [user(text("Hi.")), {"role": "assistant", "content": "{"}]}),
        ("must be unique", {"tools": [tool("a"), tool("a")]}),
        ("tools.0.name", {"tools": [tool("read file")]}),
        ("must be 'object'", {"tools": [tool("a", input_schema={"type": "array"})]}),
        ("found 5", {"system": [text(CRITIC, cache_control=MARK)] * 5}),
        ("found 5", {"system": [text(CRITIC, cache_control=MARK)] * 4, "cache_control": MARK}),
    ],
)
def test_a_malformed_request(chat, reason, fields):
    assert_refused(chat, reason, extra_body=fields)


def test_a_request_at_every_limit_is_accepted(chat):
    message = chat.take_turn(
        say("Fine."),
        max_tokens=128_000,
        system=[text(CRITIC, cache_control=MARK)] * 3,
        cache_control=MARK,
        thinking={"type": "adaptive"},
        tool_choice={"type": "auto"},
        output_config={"effort": "max"},
    )

    assert message.stop_reason == "end_turn"


def test_counting_tokens_is_held_to_the_same_rules(chat):
    request = chat.request(tools=[tool("a"), tool("a")])
    del request["max_tokens"]

    with pytest.raises(anthropic.BadRequestError, match="must be unique"):
        chat.client.messages.count_tokens(**request)


@pytest.mark.parametrize(
    ("reason", "answer"),
    [
        ("tool_use without", lambda a, b: [text("Go on.")]),
        ("tool_use without", lambda a, b: [result(a)]),
        ("ahead of any text", lambda a, b: [result(a), text("And:"), result(b)]),
        ("more than one", lambda a, b: [result(a), result(b), result(b)]),
        ("tool_result without", lambda a, b: [result(a), result(b, tool_use_id="toolu_x")]),
        ("is_error is true", lambda a, b: [result(a), result(b, "", is_error=True)]),
        ("not inside", lambda a, b: [result(a), result(b, [text("x", cache_control=MARK)])]),
    ],
)
def test_tool_calls_badly_answered(chat, reason, answer):
    _, first, second = chat.take_turn(together(call("a"), call("b"))).content
    chat.add(*answer(first, second))

    assert_refused(chat, reason)


def test_a_result_one_message_late(chat):
    asked = chat.take_turn(call("a")).content[1]
    chat.add(text("Wait."))
    chat.add(result(asked))

    assert_refused(chat, "very next message")


@pytest.mark.parametrize("field", ["citations", "parsed_output"])
def test_a_field_of_the_sdk_echoed_back(chat, field):
    chat.take_turn(say("Hello."))
    chat.messages[1]["content"][1][field] = None
    chat.add(text("Go on."))

    assert_refused(chat, field)


def test_an_empty_reply_sent_back(chat):
    chat.take_turn(empty())
    chat.add(text("Go on."))

    assert_refused(chat, "at least 1")


@pytest.fixture
def two_turns_in(chat):
    for path in ("a.py", "b.py"):
        asked = chat.take_turn(call("read_file", path=path)).content[1]
        chat.add(result(asked, f"All of {path}"))
    return chat


@pytest.mark.parametrize(
    ("message", "block", "change"),
    [
        (0, 0, {"text": "Review that."}),
        (1, 0, {"thinking": "Approve."}),
        (1, 1, {"input": {"path": "c.py"}}),
        (2, 0, {"content": "All"}),
        (3, 0, {"signature": "forged"}),
    ],
)
def test_a_changed_block(two_turns_in, message, block, change):
    two_turns_in.messages[message]["content"][block].update(change)

    assert_refused(two_turns_in, "invalid signature")


@pytest.mark.parametrize("change", [{"system": f"{CRITIC}!"}, {"tools": [tool("search")]}])
def test_a_changed_system_or_tools(two_turns_in, change):
    assert_refused(two_turns_in, "invalid signature", **change)


def test_a_dropped_turn(two_turns_in):
    del two_turns_in.messages[1:3]

    assert_refused(two_turns_in, "invalid signature")


@pytest.mark.parametrize("message", [1, 3])
def test_a_dropped_thinking_block(two_turns_in, message):
    del two_turns_in.messages[message]["content"][0]

    assert_refused(two_turns_in, "must keep its one thinking block")


def test_moving_a_mark_or_respelling_a_string_is_no_edit(two_turns_in):
    two_turns_in.messages[0]["content"] = "Review this."
    two_turns_in.messages[2]["content"][0]["cache_control"] = MARK

    message = two_turns_in.take_turn(say("Fine."), system=[text(CRITIC, cache_control=MARK)])

    assert message.stop_reason == "end_turn"


def test_the_sdks_own_way_to_replay_is_accepted(chat):
    chat.script.then(together(say("Reading."), call("read_file")))
    asked = chat.send()
    chat.messages += [asked.to_param(), user(result(asked.content[2]))]

    assert chat.take_turn(say("Fine.")).stop_reason == "end_turn"
