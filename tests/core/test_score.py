"""The Quality Score, against the formula and the example in the docs."""

import re
from pathlib import Path

import pytest

from bot.core.evidence import ChangedLines, Evidence, PassedTest
from bot.core.findings import Finding
from bot.core.scan import Hit, Scan
from bot.core.score import DEDUCTIONS, score
from bot.core.spec import Requirement
from bot.core.submissions import Proof
from bot.core.values import Span
from tests.support.cast import finding, proof

PAGE = (Path(__file__).parents[2] / "docs/score.md").read_text(encoding="utf-8")
SPAN = Span(base="base", head="head")
PASSED = (
    PassedTest(id="new", fails_on_old_code=True),
    PassedTest(id="old"),
    PassedTest(id="inline", fails_on_old_code=None),
)


def scored(proofs=(("new", "new"),), hits=(), unread=(), findings=(), **evidence):
    facts = {"outcome": "passed", "summary": "Ran.", "passed": PASSED, "coverage": lines(1, 0)}
    return score(
        [Requirement(id=f"REQ-{n}", text="") for n in range(len(proofs))],
        [Proof(**proof(f"REQ-{n}", *t, behaviour=kind)) for n, (kind, *t) in enumerate(proofs)],
        Evidence(span=SPAN, **facts | evidence),
        Scan(span=SPAN, hits=hits, unread={"security": unread}),
        [Finding(id="C", role="critic", commit="", **finding("", kind)) for kind in findings],
    )


def lines(covered, missed):
    return {"a.py": ChangedLines(covered=covered, missed=range(missed))}


def hit(aspect, severity="minor"):
    return Hit(key="k", aspect=aspect, **finding("A hit", severity, line=1))


@pytest.mark.parametrize(
    ("facts", "axis", "points", "colour"),
    [
        ({}, "requirements", 100, "green"),
        ({"proofs": [("kept", "old")]}, "requirements", 100, "green"),
        ({"proofs": [("new", "old")]}, "requirements", 0, "red"),
        ({"proofs": [("new", "new"), ("kept",)]}, "requirements", 0, "red"),
        ({"proofs": [("new", "never ran")]}, "requirements", 0, "red"),
        ({"proofs": [("untestable", "new")]}, "requirements", 75, "amber"),
        ({"proofs": [("new", "inline", "old")]}, "requirements", 75, "amber"),
        ({"passed": ()}, "requirements", None, "not measured"),
        ({"flaky": ["old"]}, "tests", 75, "amber"),
        ({"already_failing": ["other"]}, "tests", 75, "amber"),
        ({"outcome": "failed"}, "tests", 0, "red"),
        ({"passed": ()}, "tests", None, "not measured"),
        ({"coverage": lines(4, 1)}, "coverage", 80, "green"),
        ({"coverage": lines(799, 201)}, "coverage", 79, "amber"),
        ({"coverage": lines(49, 51)}, "coverage", 49, "red"),
        ({"coverage": {}}, "coverage", None, "not measured"),
        ({"coverage": None}, "coverage", None, "not measured"),
        ({"hits": [hit("security", "blocking")]}, "security", 0, "red"),
        ({"unread": ["a.go"]}, "security", None, "not measured"),
        ({"unread": ["a.go"], "hits": [hit("security")]}, "security", 75, "amber"),
        ({"hits": [hit("maintainability")] * 30}, "maintainability", 50, "amber"),
        ({"findings": ["minor"] * 5}, "open findings", 75, "amber"),
        ({"findings": ["blocking"]}, "open findings", 0, "red"),
    ],
)
def test_an_axis_gives_the_whole_its_colour(facts, axis, points, colour):
    result = scored(**facts)

    (found,) = (item for item in result.axes if item.name == axis)
    assert (found.points, found.colour, result.colour) == (points, colour, colour)
    assert [item.key for item in result.objections] == [axis] * (colour == "red")


def test_the_docs_give_the_deductions_and_a_true_example():
    rows = re.findall(r"^\| ([A-Z][a-z ]+) \|.*\| (\d+) for each", PAGE, re.MULTILINE)
    example = scored(hits=[hit("maintainability")], findings=["minor"] * 2, coverage=lines(31, 9))

    assert {name.lower(): int(points) for name, points in rows} == DEDUCTIONS
    assert f"= {example.total}, {example.colour}" in PAGE
