"""How much process an issue gets. One agent is enough until there is a reason for more."""

from collections.abc import Collection
from typing import Annotated, Literal

from pydantic import Field

from bot.core.events import FULL_LABEL, PLAN_LABEL, QUICK_LABEL
from bot.core.paths import is_test
from bot.core.submissions import AnyCase, Prose, Summary, Title
from bot.core.values import Value

MAX_QUICK_FILES = 2

Path = Literal["quick", "full"]
Size = Literal[Path, "questions", "split"]


class Piece(Value):
    title: Title
    scope: Prose = Field(description="What it covers, and which piece it needs first.")


class Sizing(Value):
    """Hand in the issue's size. This ends your work."""

    size: Annotated[Size, AnyCase]
    summary: Summary = Field(
        description="The reason, in a sentence or two, for the issue's author."
    )
    files: tuple[str, ...] = Field(
        (), description="The code files that would be changed or added, without tests or docs."
    )
    questions: tuple[Prose, ...] = Field((), max_length=7, description="For `questions` only.")
    pieces: tuple[Piece, ...] = Field((), max_length=10, description="For `split` only.")

    def contradictions(self, *, has_asked: bool) -> list[str]:
        problems = []
        if self.size == "questions" and has_asked:
            problems.append("The one batch of questions has been asked. Choose from the answers.")
        if (self.size == "questions") != bool(self.questions):
            problems.append("Give `questions` if, and only if, the size is `questions`.")
        if (self.size == "split") != (len(self.pieces) > 1):
            problems.append("Give two `pieces` or more if, and only if, the size is `split`.")
        return problems


class Course(Value):
    size: Size
    reason: str


def course_for(sizing: Sizing | None, labels: Collection[str], *, has_spec: bool) -> Course | None:
    """None until the analyst has spoken. Where labels disagree, the more careful one wins."""
    careful = next((label for label in (FULL_LABEL, PLAN_LABEL) if label in labels), None)
    if QUICK_LABEL in labels and not careful:
        return Course(size="quick", reason=f"The label `{QUICK_LABEL}` says so.")
    if not sizing:
        return None
    if careful and sizing.size in ("quick", "split"):
        return Course(size="full", reason=f"The label `{careful}` says so.")
    files = {path for path in sizing.files if not is_test(path)}
    if sizing.size == "quick" and len(files) > MAX_QUICK_FILES:
        return Course(size="full", reason=f"It takes changes to {len(files)} files.")
    if has_spec and sizing.size != "full":  # the label that asked for it has come off
        return Course(size="full", reason="It has a spec.")
    return Course(size=sizing.size, reason=sizing.summary)
