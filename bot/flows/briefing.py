"""What every agent is told about a run."""

from bot.core.delegation import Inputs
from bot.core.run import Run
from bot.core.subjects import CHANGE


def inputs_for(run: Run, subject: str = CHANGE) -> Inputs:
    return Inputs(
        request=run.request,
        span=run.span_of(subject).but(head=run.at.span.head),
        trusted=run.at.trusted,
        granted=run.granted,
        questions=run.questions,
        answers=run.answers,
        research=run.research,
        subject=subject,
        paths=run.paths_of(subject),
        documents=run.documents,
        task=run.task(subject),
        requirements=run.requirements_of(subject),
    )
