"""From each requirement to its tasks, their commits and the tests that passed."""

from dataclasses import dataclass

from bot.core.run import Run
from bot.core.score import Score
from bot.core.spec import Requirement
from bot.core.subjects import CHANGE


@dataclass(frozen=True)
class Trace:
    requirement: Requirement
    tasks: tuple[str, ...]
    commits: tuple[str, ...]
    tests: tuple[str, ...]
    gap: str  # why there is no test, if there is none


def final_score(run: Run) -> Score | None:
    verdict = run.position and run.verdict_on(run.gate(CHANGE, "score"))
    return verdict.score if verdict else None


def traces(run: Run) -> list[Trace]:
    verdict = run.verdict_on(run.gate(CHANGE, "qa"))
    proofs = {proof.requirement: proof for proof in verdict.proofs} if verdict else {}
    rows = []
    for requirement in run.requirements_of(CHANGE):
        tasks = [task.id for task in run.tasks if requirement.id in task.requirements]
        parts = [run.parts[subject] for subject in tasks or [CHANGE] if subject in run.parts]
        proof = proofs.get(requirement.id)
        rows.append(
            Trace(
                requirement,
                tasks=tuple(tasks or ["quick path"]),
                commits=tuple(commit for part in parts for commit in part.commits),
                tests=proof.tests if proof else (),
                gap=f"None: {proof.note}" if proof else "Not measured.",
            )
        )
    return rows
