"""What a producer may change, and what only with a person's approval."""

from collections.abc import Mapping, Sequence

from bot.core.delegation import Bounds
from bot.core.diff import Diff
from bot.core.run import Run
from bot.core.secrets import beyond_guessing
from bot.core.subjects import DOCUMENTS, FEATURES, NOTES, PROJECT_NOTES, SPECS, is_task
from bot.core.text import clip, code_span, fenced, one_line

WORKFLOWS = ".github/workflows/"  # GitHub refuses the App's push of these, approved or not
ALWAYS_PROTECTED = ("/.github", "CODEOWNERS")
MAX_SHOWN_CHARACTERS = 20_000


def bounds_for(run: Run, subject: str, wave: Sequence[str]) -> Bounds:
    if subject in DOCUMENTS:
        return Bounds(only=(run.document(subject),))
    if subject == NOTES:
        return Bounds(only=(PROJECT_NOTES,))
    if is_task(subject):
        beside = (task for task in run.tasks if task.id in wave and task.id != subject)
        theirs = (path for task in beside for path in task.files)
        return Bounds(forbidden=(WORKFLOWS, SPECS, *theirs))
    return Bounds(forbidden=(WORKFLOWS, *([FEATURES] if run.kind == "feature" else [])))


def request_for_approval(reasons: Mapping[str, str], diff: Diff) -> str:
    """With the files' diff, since the commit is not pushed for anyone to read."""
    items = "\n".join(f"- {code_span(path)}: {one_line(why)}" for path, why in reasons.items())
    files = diff.within(reasons).files
    room = MAX_SHOWN_CHARACTERS // max(len(files), 1)  # so that a long one hides no other
    shown = fenced("\n".join(clip(beyond_guessing(file.numbered()), room) for file in files))
    return f"A commit is ready, and is not pushed until a person approves it.\n\n{items}\n\n{shown}"
