import pytest

from bot.core.handoff import (
    MAX_EXCHANGES,
    MAX_FACTS,
    MAX_TRANSFERS,
    Answer,
    Fact,
    Handoff,
    Memory,
    Transfer,
    open_to,
    senders_of,
    takes_up,
)

ANSWER = "It costs **about $160** a month [docs/a\\_b.md:3](https://host/blob/abc/docs/a_b.md#L3)."


def every_handoff(handoff):
    yield handoff
    for name in open_to(handoff.route):
        yield from every_handoff(handoff.after(Transfer(to=name, reason="Yours.")))


def test_every_possible_route_is_short_and_never_turns_straight_back():
    handoffs = list(every_handoff(Handoff()))

    assert max(len(handoff.transfers) for handoff in handoffs) == MAX_TRANSFERS
    for handoff in handoffs:
        route = handoff.route
        assert all(name not in route[at + 1 : at + 3] for at, name in enumerate(route))
        assert (*senders_of(handoff.notes), route[-1]) == route


def test_a_circle_cannot_be_gone_round_twice():
    assert open_to(["generalist", "legal", "financial", "generalist"]) == ["technical"]


def test_a_fact_is_corrected_by_its_name():
    memory = Memory().learning(
        [Fact(name="Volume", value="Ten."), Fact(name="volume", value="Six.")]
    )

    assert [fact.value for fact in memory.facts] == ["Six."]


def test_memory_is_bounded_and_keeps_the_first_question():
    memory = Memory()
    for n in range(100):
        answer = Answer(text="a" * 12_000, facts=[Fact(name=str(n), value="So.")])
        memory = memory.after(f"Question {n}\n<!-- hidden -->\n{'q' * 60_000}", answer)

    assert (len(memory.exchanges), len(memory.facts)) == (MAX_EXCHANGES, MAX_FACTS)
    assert memory.exchanges[0].question.startswith("Question 0")
    assert memory.exchanges[-1].question.startswith("Question 99")
    assert len(kept := memory.model_dump_json()) < 40_000
    assert "hidden" not in kept


@pytest.mark.parametrize(
    ("comment", "venue", "expected"),
    [
        ("And in euros?", "conversation", False),
        ("And in euros, @Crew?", "conversation", True),
        ("And in euros, @crew?", "finding", False),
        ("> costs about $160 a month docs/a_b.md:3\n\nIn euros?", "conversation", True),
        (f"> {ANSWER}\n\nIn euros?", "conversation", True),
        (f"> {ANSWER}", "conversation", False),
        (f"> {ANSWER}\n\n@alice can we afford it?", "conversation", False),
        ("> what Alice said before\n\nI agree.", "conversation", False),
        ("@alice what do you think?", "conversation", False),
        (f"> {ANSWER}\n\nDoes `@cache` help?", "conversation", True),
        (f"> {ANSWER}\n\n/gatecrew cancel", "conversation", False),
    ],
)
def test_only_a_comment_meant_for_the_app_follows_up(comment, venue, expected):
    assert takes_up(comment, ANSWER, "crew", venue) == expected
