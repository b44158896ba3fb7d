import json
from base64 import b64decode, b64encode

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.core.findings import Finding
from bot.core.recall import notes_on, recalled
from bot.core.text import escape, fenced, printable
from bot.flows.paging import MAX_BYTES

FOUND = Finding(id="C1", role="critic", commit="a" * 40, title="Cheap", body="So", remedy="Raise")
(NOTE,) = notes_on([FOUND])


@given(st.text())
def test_any_words_come_back_even_after_an_edit_in_a_browser(text):
    (note,) = notes_on([FOUND.but(body=text)])

    assert recalled([f"Hello\r\n{note}\r\n"]) == (FOUND.but(body=printable(text), posted=True),)


def test_a_note_holds_no_secret_and_fits_on_a_page():
    texts = dict.fromkeys(("title", "body", "remedy", "quote"), f"ghp_{'a1' * 18} " + "𝄞" * 99_999)
    (note,) = notes_on([FOUND.but(**texts)])

    assert len(note) < MAX_BYTES
    assert b"ghp_" not in b64decode(note.split()[3])


def test_a_quoted_note_is_only_text():
    assert recalled([escape(NOTE), fenced(NOTE)]) == ()


@pytest.mark.parametrize(
    "edit", [{"dismissal": {}}, {"commit": "--all"}, {"role": "static"}, {"id": "C"}, {"line": 0}]
)
def test_a_note_with_more_or_other_than_a_finding_is_passed_over(edit):
    words = NOTE.split()
    words[3] = b64encode(json.dumps(json.loads(b64decode(words[3])) | edit).encode()).decode()

    assert recalled([" ".join(words)]) == ()


def test_a_blocker_outlives_its_milder_twins():
    twins = [FOUND, FOUND.but(severity="minor"), FOUND.but(settled_at=FOUND.commit)]

    assert [item.blocks for item in recalled(notes_on(twins))] == [True]
