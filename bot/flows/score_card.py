"""The Quality Score in Markdown, for quality.md, the pull request's body and the check's page."""

from collections.abc import Iterable, Mapping, Sequence

from bot.core.run import Run
from bot.core.score import Colour
from bot.core.subjects import CHANGE
from bot.core.text import code_span, dollars, escape_line
from bot.core.trace import Trace, final_score, traces
from bot.core.wording import capitalised, score_in_brief

MAX_TESTS_SHOWN = 5
LIGHTS: dict[Colour, str] = {"green": "🟢", "amber": "🟠", "red": "🔴", "not measured": "⚪"}


def document(run: Run, spend: Mapping[str, float]) -> str:
    return "\n\n".join(["# Quality", *paragraphs(run, spend)]) + "\n"


def paragraphs(run: Run, spend: Mapping[str, float]) -> list[str]:
    """None unless the score is that of the present commit."""
    if not (score := final_score(run)):
        return []
    commit = code_span(run.span_of(CHANGE).head[:7])
    axes = (
        (
            capitalised(axis.name),
            f"{LIGHTS[axis.colour]} {axis.colour}",
            "" if axis.points is None else str(axis.points),
            cell(axis.facts),
        )
        for axis in score.axes
    )
    phases = [(phase, dollars(usd)) for phase, usd in spend.items()]
    return [
        f"{LIGHTS[score.colour]} **Quality Score: {score_in_brief(score)}** · at {commit}",
        table(("Axis", "Result", "Points", "Measured"), axes),
        table(("Requirement", "Task", "Commit", "Test that passed"), map(_row, traces(run))),
        table(("Phase", "Spend"), [*phases, ("**Total**", dollars(sum(spend.values())))]),
    ]


def _row(trace: Trace) -> tuple[str, ...]:
    tests = [code_span(_unpiped(name)) for name in trace.tests[:MAX_TESTS_SHOWN]]
    more = len(trace.tests) - len(tests)
    return (
        f"**{trace.requirement.id}** {cell(trace.requirement.text, 200)}",
        ", ".join(trace.tasks),
        " ".join(commit[:7] for commit in trace.commits),
        ", ".join([*tests, *([f"and {more} more"] if more else [])]) or cell(trace.gap),
    )


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def cell(text: str, limit: int = 400) -> str:
    return escape_line(_unpiped(text if len(text) <= limit else f"{text[:limit]}…"))


def _unpiped(text: str) -> str:
    """A bar ends a table's cell even inside a code span."""
    return text.replace("|", "¦")
