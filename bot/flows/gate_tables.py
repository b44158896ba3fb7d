"""A run's gates as Markdown tables."""

from bot.core.gates import Gate
from bot.core.run import Run
from bot.core.subjects import CHANGE
from bot.core.tasks import waves
from bot.core.text import counted
from bot.core.wording import capitalised, cycles_used, gate_state, name_of
from bot.flows.score_card import LIGHTS, cell, table


def in_full(run: Run) -> str:
    rows = (
        (
            *([capitalised(gate.subject)] if run.is_full else []),
            capitalised(name_of(gate.validator)),
            cell(gate_state(run, gate)),
            cycles_used(gate),
        )
        for gate in run.gates
    )
    return table((*(["Stage"] if run.is_full else []), "Gate", "Result", "Fix cycles"), rows)


def in_brief(run: Run) -> str:
    """One row for each stage of the full flow. Until an issue has a path, there are no gates."""
    if not run.is_full:
        return in_full(run) if run.course and run.course.size == "quick" else ""
    stages = {CHANGE: "The whole change"} | {
        task.id: f"{task.id} {cell(task.title, 80)} ({cell(task.stack, 30)}, wave {number})"
        for number, wave in enumerate(waves(run.tasks), 1)
        for task in wave
    }
    rows = (
        (
            stages.get(subject, capitalised(subject)),
            " · ".join(_badge(run, gate) for gate in run.gates_of(subject)),
        )
        for subject in run.subjects
    )
    return table(("Stage", "Gates"), rows)


def _badge(run: Run, gate: Gate) -> str:
    fixes = f" ({counted(gate.cycles, 'fix cycle')})" if gate.cycles else ""
    return f"{_mark(run, gate)} {name_of(gate.validator)}{fixes}"


def _mark(run: Run, gate: Gate) -> str:
    if not (verdict := run.verdict_on(gate)):
        return "▫️"
    if verdict.score:
        return LIGHTS[verdict.score.colour]
    if not run.has_passed(gate):
        return "❌"
    return "✅" if verdict.measured else LIGHTS["not measured"]
