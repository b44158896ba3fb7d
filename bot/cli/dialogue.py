"""When a local run stops for a person: say why and, at a terminal, take their answer."""

import sys
from itertools import takewhile

from rich.console import Console

from bot.core import steering
from bot.core.run import Cause, Run
from bot.core.text import printable
from bot.core.wording import question_for

_APPROVE = "Type `approve`, or what to change, or nothing to stop. End with an empty line."
_INVITATIONS: dict[Cause, str] = {
    "questions": "Type your answers, or nothing to stop. End with an empty line.",
    "approval": _APPROVE,
    "permission": _APPROVE,
}
_ADVICE: dict[Cause, str] = {
    "questions": "Run it again with the answers in the task, or at a terminal.",
    "split": "Build each piece, or run it again with --full.",
    "approval": "An approval can be given only at a terminal.",
    "permission": "An approval can be given only at a terminal.",
}


def consult(console: Console, run: Run) -> Run:
    """The run is still waiting afterwards, unless the person moved it on."""
    assert run.wait
    cause = run.wait.cause
    items = [f"{number}. {item}" for number, item in enumerate(question_for(run), 1)]
    can_ask = cause in _INVITATIONS and sys.stdin.isatty()
    where = f"To read it: git diff {run.at.span.base[:7]} {run.at.branch}" * (cause == "approval")
    last_word = _INVITATIONS[cause] if can_ask else _ADVICE.get(cause)
    for text in filter(None, (run.wait.reason, *items, where, last_word)):
        console.print(printable(text), markup=False, soft_wrap=True)
    if not can_ask or not (reply := _typed()):
        return run
    if cause != "questions" and reply.lower() == "approve":
        return steering.approved(run, "the person at the terminal")
    return steering.retried(run, reply)


def _typed() -> str:
    return "".join(takewhile(str.strip, sys.stdin)).strip()
