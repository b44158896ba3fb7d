"""What is played under the kills. A reply depends only on its request, so it bears repeating."""

from bot.simulator.model import last_results, opening_text
from bot.simulator.model.replies import call, costing, http_error, say, together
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
from tests.support.feature import (
    DESIGN,
    NOTES,
    SPEC,
    TASKS,
    checking,
    configured,
    id_of,
    spec,
    task,
    unit,
)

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
        if "NEWS.md" in (brief := opening_text(request)):  # which comes once all is settled
            return verdict("approved")
        if fault["title"] in brief:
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
    stage.command(pull, "fix")
    stage.command(pull, "status")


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


def dawdling(request):
    """Says nothing of use, then repeats itself until it is warned."""
    if not turn_of(request):
        return say("Let me think.")
    is_warned = turn_of(request) > 1 and request["messages"][-1]["content"][-1]["type"] == "text"
    return verdict("approved") if is_warned else call("list_files")


def detours(stage):
    """The rarer steps: a suggestion, a question, a push, an overloaded model, a cap and `retry`."""
    fix = developing(priced(3), fixes=["R1"])

    def dear_fix(request):
        return fix(request) if turn_of(request) else costing(fix(request), output_tokens=10**8)

    fault = finding("The price is even", quote="    return 2", replacement="    return 3")
    stage.answer(dawdling, "You are the critic")
    stage.answer(objecting("R1", fault), "You are the reviewer")
    stage.answer(verification("unsure"), "You are the verifier")
    stage.answer(call("answer", text="It is one [shop.py:2]."), "You are the generalist.")
    stage.answer(dear_fix, "You are the developer").then(http_error(529, "overloaded_error"))

    stage.maintainer.pushes("main", configured("\n[budget]\nfeature = 500\n"))
    stage.maintainer.pushes("topic", priced(2))
    pull = stage.maintainer.opens_pull("topic")
    stage.settle()
    stage.command(pull, "ask What is the price?")
    stage.command(pull, "fix")
    stage.maintainer.pushes("main", configured())
    stage.settle()
    stage.command(pull, "retry")
    stage.maintainer.pushes("topic", {"NEWS.md": "Dearer.\n"})
    stage.settle()
