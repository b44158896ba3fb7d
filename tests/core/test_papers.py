"""Reading a spec and a task list, and putting tasks in waves."""

from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.core.outline import MAX_DOCUMENT_BYTES
from bot.core.papers import read_papers
from bot.core.spec import Requirement, parse_spec
from bot.core.tasks import Task, parse_tasks, problems_in, waves
from tests.support.feature import spec, task

SPEC = spec("The fee is one.", "It is\n  shown.")
TASKS = task("T1", "fee", defines="Fee") + task("T2", "a page", "REQ-1, REQ-2", uses="`Fee`")
ONE = [Requirement(id="REQ-1", text="It works.")]


def papers(save=str.encode, **texts):
    texts = {"spec": SPEC, "design": "# Design\n", "tasks": TASKS} | texts
    return read_papers("commit", {name: save(text) for name, text in texts.items()})


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("- ", "* ").replace(": ", ":\xa0").encode(),
        lambda text: (
            text.replace("- Stack:", "- **Stack**:").replace("Files:", "**Files:**").encode()
        ),
        lambda text: f"{text}\n```\n- **REQ-9** An example.\n## T9: Another\n```\n".encode(),
    ],
)
def test_documents_read_the_same_however_they_are_saved(save):
    read = papers(save)

    assert read.problems == {"spec": (), "design": (), "tasks": ()}
    assert [(item.id, item.text) for item in read.spec.requirements] == [
        ("REQ-1", "The fee is one."),
        ("REQ-2", "It is shown."),
    ]
    assert read.tasks == papers().tasks
    assert read.tasks[1].files == ("a page.py", "tests/test_a page.py")


@pytest.mark.parametrize(
    "line",
    ["- REQ-3 `x` is y.", "1. req-3: `x` is y.", "### REQ-3. `x` is y.", "- [ ] `REQ-3` `x` is y."],
)
def test_a_requirement_that_a_person_adds_is_found(line):
    added = parse_spec(f"{SPEC}\n{line}\n").requirements[-1]

    assert added == Requirement(id="REQ-3", text="`x` is y.")


def test_requirements_on_lines_with_no_bullet_between_them_are_all_found():
    found = parse_spec("REQ-1: One,\nand more.\nREQ-2: Two.\n").requirements

    assert [item.text for item in found] == ["One, and more.", "Two."]


@pytest.mark.parametrize(
    ("texts", "words"),
    [
        ({"spec": SPEC + "- REQ-1 Again.\n"}, "REQ-1 opens more than one item"),
        ({"spec": SPEC + "- REQ-1a Inserted.\n"}, "REQ-1A is not a requirement"),
        ({"spec": SPEC + "- REQ-2.1 Inserted.\n"}, "REQ-2.1 is not a requirement"),
        ({"spec": SPEC + "\n| REQ-3 | In a table. |\n"}, "REQ-3 is not a requirement"),
        ({"spec": "x" * (MAX_DOCUMENT_BYTES + 1)}, "longer than 200,000 bytes"),
        ({"design": " \n"}, "missing or empty"),
        ({"tasks": "Do it all."}, "no task"),
        ({"tasks": task("T1", "fee")}, "REQ-2 has no task"),
        ({"tasks": TASKS + task("T1", "again")}, "T1 names two tasks"),
        ({"tasks": TASKS + task("T3", "x", "REQ-7")}, "REQ-7, which the spec does not have"),
        ({"tasks": TASKS + task("T3", "x", depends_on="T8")}, "T8, which is no task"),
        ({"tasks": TASKS + task("T3", "x", depends_on="T3")}, "T3 → T3"),
        ({"tasks": TASKS + task("T3", "x", uses="Tax")}, "tax, which no task defines"),
        ({"tasks": TASKS + task("T3", "x", stack="")}, "T3 names no stack"),
        ({"tasks": TASKS + task("T3", "../x")}, "not a file or folder"),
        ({"tasks": "".join(task(f"T{n}", "x") for n in range(21))}, "20 at most"),
    ],
)
def test_a_fault_is_named(texts, words):
    (name,) = texts

    assert words in " ".join(papers(**texts).problems[name])


@given(
    st.lists(st.sampled_from([*"#-*`:,\n ", "T1", "REQ-1", "Files:", "Uses:", "é"])).map("".join)
)
def test_any_text_is_read_or_refused_with_a_reason(text):
    assert problems_in(parse_tasks(text), ONE)  # none of these pieces names a stack
    assert parse_spec(text).problems


@st.composite
def task_lists(draw):
    tasks = []
    for number in range(draw(st.integers(1, 12))):
        earlier = st.sets(st.sampled_from([task.id for task in tasks] or [""]), max_size=2)
        contracts = [name for task in tasks for name in task.defines]
        tasks.append(
            Task(
                id=f"T{number}",
                title="",
                stack=draw(st.sampled_from("abcdefg")),
                requirements=("REQ-1",),
                files=(draw(st.sampled_from(["a", "a/b", "ab", *(f"own{number}",) * 6])),),
                depends_on=tuple(filter(None, draw(earlier))) * draw(st.booleans()),
                defines=(f"c{number}",) * draw(st.booleans()),
                uses=tuple(contracts[:1]) * draw(st.booleans()),
            )
        )
    return draw(st.permutations(tasks))


@given(task_lists())
def test_waves_hold_each_task_once_after_what_it_needs_and_apart_from_its_rivals(tasks):
    assert problems_in(tasks, ONE) == []
    done = []
    for wave in waves(tasks):
        assert len(wave) <= 4
        for one in wave:
            assert {*one.depends_on} <= {earlier.id for earlier in done}
            assert {*one.uses} <= {name for earlier in done for name in earlier.defines}
        for one, other in combinations(wave, 2):
            assert one.stack != other.stack
            assert one.files != other.files
            assert {*one.files, *other.files} != {"a", "a/b"}
        done += wave
    assert sorted(done, key=tasks.index) == tasks


def test_six_stacks_make_two_waves_with_the_contract_in_the_first():
    text = "".join(task(f"T{n}", f"m{n}", stack=f"s{n}") for n in range(1, 6))
    tasks = parse_tasks(text + task("T6", "m6", stack="s6", defines="Record"))

    assert [[one.id for one in wave] for wave in waves(tasks)] == [
        ["T6", "T1", "T2", "T3"],
        ["T4", "T5"],
    ]
