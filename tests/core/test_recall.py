import json
from base64 import b64decode, b64encode

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.agents.acceptance import MAX_TEST_BYTES
from bot.core.findings import Finding
from bot.core.recall import notes_on, recalled
from bot.core.reproduction import Attempt, Probe, Reproduction
from bot.core.text import escape, fenced, printable
from bot.flows.paging import MAX_BYTES

HEAD = "b" * 40
FOUND = Finding(id="C1", role="critic", commit="a" * 40, title="Cheap", body="So", remedy="Raise")
(NOTE,) = notes_on([FOUND], HEAD)


@given(st.text())
def test_any_words_come_back_even_after_an_edit_in_a_browser(text):
    (note,) = notes_on([FOUND.but(body=text)], HEAD)

    assert recalled([f"Hello\r\n{note}\r\n"], HEAD) == (
        FOUND.but(body=printable(text), posted=True),
    )


def test_a_note_holds_no_secret_and_fits_on_a_page():
    texts = dict.fromkeys(("title", "body", "remedy", "quote"), f"ghp_{'a1' * 18} " + "𝄞" * 99_999)
    (note,) = notes_on([FOUND.but(**texts)], HEAD)

    assert len(note) < MAX_BYTES
    assert b"ghp_" not in b64decode(note.split()[3])


def test_a_quoted_note_is_only_text():
    assert recalled([escape(NOTE), fenced(NOTE)], HEAD) == ()


@pytest.mark.parametrize(
    "edit", [{"dismissal": {}}, {"commit": "--all"}, {"role": "static"}, {"id": "C"}, {"line": 0}]
)
def test_a_note_with_more_or_other_than_a_finding_is_passed_over(edit):
    words = NOTE.split()
    words[3] = b64encode(json.dumps(json.loads(b64decode(words[3])) | edit).encode()).decode()

    assert recalled([" ".join(words)], HEAD) == ()


def test_a_blocker_outlives_its_milder_twins():
    twins = [FOUND, FOUND.but(severity="minor"), FOUND.but(settled_at=FOUND.commit)]

    assert [item.blocks for item in recalled(notes_on(twins, HEAD), HEAD)] == [True]


@pytest.mark.parametrize("filler", ['"', "\x01", "\r", "𝄞"])
def test_a_note_with_the_longest_test_holds_no_secret_and_fits_on_a_page(filler):
    secret = f"ghp_{'a1' * 18} "
    long = secret + "𝄞" * 99_999
    failure = Attempt(outcome="failed", output=long, symptom=long)
    text = secret + filler * ((MAX_TEST_BYTES - len(secret)) // len(filler.encode()))
    probe = Probe(path="test_it.py", text=text)
    shown = Reproduction(probe=probe, on_head=failure, on_base=failure, since=failure)
    texts = dict.fromkeys(("title", "body", "remedy", "quote"), long)

    (note,) = notes_on([FOUND.but(**texts, reproduction=shown)], HEAD)

    assert len(note) < MAX_BYTES
    assert b"ghp_" not in b64decode(note.split()[3])
    assert recalled([note], HEAD)[0].reproduction.probe.text == printable(text)


@pytest.mark.parametrize(
    ("facts", "head", "stood_here"),
    [
        ({"round": 1}, HEAD, True),
        ({"reconsidered_in": 2}, HEAD, True),
        ({"stood_here": True}, HEAD, True),
        ({"round": 1}, "c" * 40, False),
        ({}, HEAD, False),  # its role gave no answer there
    ],
)
def test_a_finding_stood_only_where_its_role_raised_or_held_it(facts, head, stood_here):
    (found,) = recalled(notes_on([FOUND.but(**facts)], HEAD), head)

    assert found.stood_here == stood_here
