import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from bot.simulator.model.replies import say
from tests.simulator.test_model_support import CRITIC, MARK, chatting, text, tool, user

HOUR = MARK | {"ttl": "1h"}


def block(tokens, mark=None, *, start="x"):
    marked = {"cache_control": mark} if mark else {}
    return text(start.ljust(tokens * 4, "x"), **marked)


def system(tokens=1000, mark=MARK):
    return [block(tokens, mark, start=CRITIC)]


def bill(chat, *content, **changes):
    """Tokens read from the cache, written to it, and paid for in full."""
    chat.script.always(say("Fine."))
    request = {"tools": [], "system": system(), "messages": [user(*content or [block(10)])]}
    usage = chat.send(**request | changes).usage
    return usage.cache_read_input_tokens, usage.cache_creation_input_tokens, usage.input_tokens


@pytest.fixture
def clock():
    return SimpleNamespace(seconds=0)


@pytest.fixture
def chat(clock):
    with chatting(clock=lambda: clock.seconds) as chat:
        yield chat


def test_a_marked_prefix_is_written_and_then_read(chat):
    assert bill(chat) == (0, 1000, 10)
    assert bill(chat, block(30)) == (1000, 0, 30)
    assert [exchange.usage.cache_read_input_tokens for exchange in chat.api.exchanges] == [0, 1000]


def test_a_request_without_marks_reads_nothing(chat):
    bill(chat)

    assert bill(chat, system=system(mark=None)) == (0, 0, 1010)


def test_the_top_level_mark_follows_a_growing_prompt(chat):
    automatic = {"system": system(mark=None), "cache_control": MARK}

    assert bill(chat, block(10), **automatic) == (0, 1010, 0)
    assert bill(chat, block(10), block(20), **automatic) == (1010, 20, 0)


@pytest.mark.parametrize(
    ("change", "read"),
    [
        ({}, 1100),
        ({"max_tokens": 5}, 1100),
        ({"tool_choice": {"type": "none"}}, 1000),
        ({"output_config": {"effort": "high"}}, 1000),
        ({"system": system(1001)}, 0),
        ({"tools": [tool("search")]}, 0),
        ({"model": "claude-sonnet-5-6"}, 0),
    ],
)
def test_a_change_loses_what_comes_after_it(chat, change, read):
    bill(chat, block(100, MARK))

    assert bill(chat, block(100, MARK), **change)[0] == read


@pytest.mark.parametrize(("blocks_later", "read"), [(19, 1000), (20, 0)])
def test_a_mark_searches_twenty_blocks_counting_its_own(chat, blocks_later, read):
    bill(chat)
    later = [block(1)] * blocks_later

    assert bill(chat, *later, system=system(mark=None), cache_control=MARK)[0] == read


@pytest.mark.parametrize(
    ("model", "tokens", "written"),
    [("claude-opus-5-6", 511, 0), ("claude-opus-5-6", 512, 512), ("claude-haiku-4-5", 4095, 0)],
)
def test_a_short_prefix_is_not_cached(chat, model, tokens, written):
    assert bill(chat, model=model, system=system(tokens))[1] == written


@pytest.mark.parametrize(("mark", "lifetime"), [(MARK, 300), (HOUR, 3600)])
def test_an_entry_lives_for_its_ttl_after_each_use(chat, clock, mark, lifetime):
    reads = []
    for pause in (0, lifetime - 1, lifetime - 1, lifetime):
        clock.seconds += pause
        reads.append(bill(chat, system=system(mark=mark))[0])

    assert reads == [0, 1000, 1000, 0]


def test_writes_are_split_by_ttl(chat):
    message = chat.take_turn(
        say("Fine."), tools=[], system=system(mark=HOUR), messages=[user(block(100, MARK))]
    )

    written = message.usage.cache_creation
    assert (written.ephemeral_1h_input_tokens, written.ephemeral_5m_input_tokens) == (1000, 100)


def test_requests_that_arrive_together_both_write():
    both_arrived = threading.Barrier(2, timeout=10)

    with chatting(before_start=both_arrived.wait) as chat, ThreadPoolExecutor() as pool:
        bills = list(pool.map(bill, [chat, chat]))

    assert bills == [(0, 1000, 10)] * 2


def test_an_entry_is_readable_as_soon_as_the_first_response_starts(chat):
    release = threading.Event()
    chat.script.then(lambda _: say(f"Released: {release.wait(10)}"))

    with chat.stream(tools=[], system=system()) as first:
        next(first)
        second = bill(chat)
        release.set()

    assert second == (1000, 0, 10)
