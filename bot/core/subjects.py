"""What gates judge: one of these, or a task by its id, such as T2."""

from typing import Final, Literal

from bot.core.values import RoleName

SPEC: Final = "spec"
DESIGN: Final = "design"
TASKS: Final = "tasks"
NOTES: Final = "notes"
CHANGE: Final = "change"  # the whole pull request, and all there is on the quick path
QUALITY: Final = "quality"  # written by the harness, and so the one file that no gate judges

DOCUMENTS = (SPEC, DESIGN, TASKS)
Hold = Literal["spec", "design"]

SPECS = ".specs/"
FEATURES = f"{SPECS}features/"
PROJECT_NOTES = f"{SPECS}project/"

_NAMES = {
    SPEC: "the spec",
    DESIGN: "the design",
    TASKS: "the task list",
    NOTES: "the project notes",
    CHANGE: "the whole change",
}


def is_task(subject: str) -> bool:
    return subject not in (*_NAMES, QUALITY)


def is_code(subject: str) -> bool:
    return subject == CHANGE or is_task(subject)


def named(subject: str) -> str:
    return _NAMES.get(subject, f"task {subject}")


def producer_of(subject: str) -> RoleName:
    if subject in (SPEC, NOTES):
        return "analyst"
    return "architect" if subject in (DESIGN, TASKS) else "developer"
