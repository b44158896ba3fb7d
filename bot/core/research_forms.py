"""What the agents of a research hand to each other. Each is a tool's schema and its validator."""

from typing import Annotated

from pydantic import AfterValidator, Field, StringConstraints
from pydantic.json_schema import SkipJsonSchema

from bot.core.submissions import Assessment, NewFinding, Prose, Summary
from bot.core.text import one_line
from bot.core.values import Value

MAX_WORK_CHARACTERS = 15_000


class Assignment(Value):
    """The blocks of a delegation that the supervisor writes. Code sets the tools and limits."""

    objective: Annotated[Prose, StringConstraints(max_length=400), AfterValidator(one_line)] = (
        Field(description="One sentence, which must make sense to someone who knows nothing else.")
    )
    draws_on: tuple[str, ...] = Field(
        description="Ids of finished delegations, such as D1, whose full work is to be passed on."
    )
    leads: str = Field(
        "", max_length=2000, description="Paths or names to start from, and what to leave out."
    )
    output: Prose = Field(description="What the work should hold, in what form and at what length.")


class Contribution(Value):
    """Hand in your work. This ends it."""

    text: Annotated[Prose, StringConstraints(max_length=MAX_WORK_CHARACTERS)] = Field(
        description="The whole work, in Markdown, with its sources."
    )
    summary: Summary = Field(
        description="What it concludes and what it leaves open, in ten lines at most."
    )


class Closing(Value):
    """End the research. The writer's latest report, if there is one, goes to the critic."""

    summary: Summary = Field(
        description="In ten lines at most, what was learnt or, with no report, why there is none."
    )


class Flaw(NewFinding):
    # A report is not a file, so the critic is not offered the fields that place a finding in one.
    path: SkipJsonSchema[str] = "the report"
    line: SkipJsonSchema[None] = None
    quote: SkipJsonSchema[str] = ""
    replacement: SkipJsonSchema[None] = None
    body: Prose = Field(description="The passage, quoted, and what shows it to be wrong.")


class Critique(Assessment):
    """Hand in your verdict. This ends your work."""

    findings: tuple[Flaw, ...] = Field((), max_length=12, description="New findings only.")
