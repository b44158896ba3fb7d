"""What is played under the kills. A reply depends only on its request, so it bears repeating."""

from bot.simulator.model import last_results, opening_text
from bot.simulator.model.replies import call, together
from tests.support.cast import (
    finding,
    handed_in,
    priced,
    proof,
    sizing,
    verdict,
    verification,
    work,
    writing,
)
from tests.support.feature import DESIGN, NOTES, SPEC, TASKS, checking, id_of, spec, task, unit

TASK_LIST = {"T1": ("store", "REQ-1", "backend"), "T2": ("page", "REQ-2", "frontend")}
FAULT = checking("shop", "assertEqual(shop.price() % 2, 1)")["tests/test_shop.py"]


def turn_of(request):
    return len(request["messages"]) // 2


def developing(files, **submission):
    """Writes, changes a file by a command, and looks for both before it hands in."""
    (path, text), *_ = files.items()

    def reply(request):
        match turn_of(request):
            case 0:
                return together(*writing(files | {path: f"{text}# draft\n"}))
            case 1:
                return call("run", command=f"grep -c draft {path} && sed -i /draft/d {path}")
            case 2:
                return call("read_file", path=path)
        ((found, _),) = last_results(request)
        assert text.splitlines()[-1] in found, f"the written file is gone: {found}"
        assert "draft" not in found, f"the command's edit is gone: {found}"
        return work(**submission)

    return reply


def objecting(name, fault):
    """Raises the fault, and settles it when it is asked about it again."""

    def reply(request):
        if not turn_of(request):
            return call("list_files")
        if fault["title"] in opening_text(request):
            return verdict("approved", settles=[name])
        blocks = fault["severity"] == "blocking"
        return verdict("changes_requested" if blocks else "approved", fault)

    return reply


def review(stage):
    """A person's pull request: two findings, a reproduction, a fix on request, then green."""
    stage.answer(objecting("C1", finding("A vague name", "minor", line=1)), "You are the critic")
    stage.answer(objecting("R1", finding("The price is even")), "You are the reviewer")
    path = "tests/test_fault.py"
    proved = verification("confirmed", test=path, worked_before=True)
    stage.answer(together(*writing({path: FAULT}), proved), "You are the verifier")
    stage.answer(developing(priced(3), fixes=["C1", "R1"]), "You are the developer")

    stage.maintainer.pushes("topic", priced(2))
    pull = stage.maintainer.opens_pull("topic")
    stage.settle()
    for command in ("fix", "status"):
        stage.maintainer.comments(pull, f"/gatecrew {command}")
        stage.settle()


def feature(stage):
    """A spec, a design, two tasks side by side, QA, the notes and the score."""
    tasks = "".join(task(name, *details) for name, details in TASK_LIST.items())
    documents = {
        ("You are the analyst.",): {SPEC: spec("It is stored.", "It is shown.")},
        ("You are the analyst.", TASKS): {NOTES: "# Shop\n\nIt stores and shows.\n"},
        ("You are the architect.",): {DESIGN: "# Design\n\nTwo modules.\n"},
        ("You are the architect.", TASKS): {TASKS: f"# Tasks\n\n{tasks}"},
    }
    for cues, files in documents.items():
        stage.answer(together(*writing(files), handed_in()), *cues)
    stage.answer(sizing("full"), "You are the analyst, sizing")
    stage.answer(verdict("approved"), "You are the critic")
    stage.answer(verdict("approved"), "You are the reviewer")
    proofs = {name: proof(need, id_of(module)) for name, (module, need, _) in TASK_LIST.items()}
    stage.answer(verdict("approved", proofs=list(proofs.values())), "You are QA")
    for name, (module, *_) in TASK_LIST.items():
        alone = f"task {name} alone"
        stage.answer(developing(unit(module), title=module), "You are the developer", alone)
        stage.answer(verdict("approved", proofs=[proofs[name]]), "You are QA", alone)

    stage.maintainer.labels(stage.maintainer.opens_issue("Raise the price"), "gatecrew")
    stage.settle()
