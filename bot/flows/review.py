"""Having a subject analysed, and read by the critic, the reviewer or QA."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial
from itertools import zip_longest

from bot.agents.roles import ROLES
from bot.analysis.suggestions import applies_cleanly
from bot.core import rounds
from bot.core.delegation import Delegation, Report
from bot.core.errors import GatecrewError
from bot.core.estimate import in_waves
from bot.core.gates import Gate
from bot.core.outbox import Reading, Round
from bot.core.patience import pause_for
from bot.core.run import Run
from bot.core.submissions import Assessment, NewFinding
from bot.core.values import Judge
from bot.core.wording import capitalised, who
from bot.flows.challenge import challenge
from bot.flows.crew import Crew
from bot.flows.review_plan import Assignment, Plan, Planner, width_name
from bot.flows.shift import Shift


def assess(crew: Crew, run: Run, gates: tuple[Gate, ...]) -> Run:
    """A review that is overtaken stops spending, and leaves the run as it was."""
    plan = crew.step("plan review", Plan, lambda: Planner(crew, run, gates).plan())
    try:
        return _carried_out(crew, run, plan)
    except GatecrewError as error:
        if pause_for(error) and (shelf := crew.bench.shelf):
            crew.effect(
                "shelve", partial(shelf.put, width_name(run, gates), run.id, str(plan.width))
            )
        raise


def _carried_out(crew: Crew, run: Run, plan: Plan) -> Run:
    shift = Shift(crew.bench)
    readers = Readers(crew, shift, run, plan)
    if not readers.read():
        return run
    round_ = readers.round
    has_news = round_.scan and round_.scan.hits
    if round_.failure and not (has_news or any(r.assessments for r in round_.readings.values())):
        raise GatecrewError(round_.failure)
    return run.but(outbox=challenge(crew, shift, run, round_, plan.inputs))


def post(crew: Crew, run: Run, round_: Round) -> Run:
    after = rounds.assessed(run, round_)
    if round_.readings or after.has_untold_findings or not round_.carried:
        crew.effect("post", lambda: crew.publisher.post(after, round_))
    return rounds.posted(after)


class Readers:
    """The parts are read in waves. Then each role that has read all of its own judges the whole."""

    def __init__(self, crew: Crew, shift: Shift, run: Run, plan: Plan) -> None:
        self._crew, self._shift, self._run, self._plan = crew, shift, run, plan
        self._earlier = rounds.before_merging(run, plan.round)
        self._parts: dict[Judge, dict[int, Assessment]] = {name: {} for name in plan.assignments}
        self._wholes: dict[Judge, Assessment] = {}
        self._consulted: set[str] = set()
        self._failures: list[str] = []

    def read(self) -> bool:
        """False if the change moved on meanwhile."""
        assignments = self._plan.assignments
        # A part's two readers go side by side, so that the second finds its diff in the cache.
        turns = zip_longest(*([(name, d) for d in assignments[name].parts] for name in assignments))
        queue = [job for turn in turns for job in turn if job]
        for wave in in_waves(queue, self._plan.width):
            if not self._hear(wave):
                break
            if self._crew.is_overtaken(self._run):
                return False
        self._hear([(name, self._whole(name)) for name in assignments if not self._owes(name)])
        return True

    def _owes(self, name: Judge) -> bool:
        return bool(self._plan.assignments[name].parts and self._unread(name))

    def _whole(self, name: Judge) -> Delegation:
        whole = self._plan.assignments[name].whole
        assert whole.inputs.excerpt
        excerpt = whole.inputs.excerpt.but(summaries=self._summaries(name))
        return whole.but(inputs=whole.inputs.but(excerpt=excerpt))

    def _summaries(self, name: Judge) -> tuple[str, ...]:
        read = (said.summary for said in self._parts[name].values() if _is_finished(said))
        return (*self._plan.assignments[name].seen.summaries, *read)

    def _hear(self, wave: Sequence[tuple[Judge, Delegation]]) -> bool:
        """Whether anyone answered."""
        so_far = rounds.before_merging(self._run, self.round)
        delegations = [
            _briefed(name, delegation, self._earlier, so_far) for name, delegation in wave
        ]
        reports = self._shift.work(delegations)
        for (name, delegation), report in zip(wave, reports, strict=True):
            self._take(name, delegation, report)
        return not all(report.failure for report in reports)

    def _take(self, name: Judge, delegation: Delegation, report: Report) -> None:
        if report.failure:
            self._failures.append(report.failure)
            return
        said = ROLES[delegation.brief].output.model_validate(report.submission)
        assert isinstance(said, Assessment) and delegation.inputs.excerpt
        if said.verdict == "incomplete":
            role = capitalised(who(name))
            self._failures.append(f"{role} could not judge the whole change. {said.summary}")
        assignment = self._plan.assignments[name]
        said = said.but(findings=self._vetted(f for f in said.findings if _is_due(f, assignment)))
        self._consulted.update(report.consulted)
        if part := delegation.inputs.excerpt.part:
            self._parts[name][part - 1] = said
        else:
            self._wholes[name] = said

    def _vetted(self, findings: Iterable[NewFinding]) -> tuple[NewFinding, ...]:
        """A replacement that would not apply cleanly is dropped. The remedy still stands."""

        def applies(item: NewFinding) -> bool:
            with suppress(GatecrewError):
                repository, head = self._crew.repository(self._run), self._run.at.span.head
                if item.line and item.replacement is not None:
                    content = repository.read(head, item.path) or b""
                    return applies_cleanly(
                        item.path, content, item.line, item.quote, item.replacement
                    )
            return False

        def vetted(item: NewFinding) -> NewFinding:
            if item.replacement is None or self._crew.step("vet", bool, lambda: applies(item)):
                return item
            return item.but(replacement=None)

        return tuple(map(vetted, findings))

    def _unread(self, name: Judge) -> set[str]:
        assignment = self._plan.assignments[name]
        return {
            path
            for number, paths in enumerate(assignment.paths)
            if not _is_finished(
                self._parts[name].get(number) if assignment.parts else self._wholes.get(name)
            )
            for path in paths
        }

    @property
    def round(self) -> Round:
        round_, names = self._plan.round, self._plan.assignments
        unread = {path for name in names if name != "qa" for path in self._unread(name)}
        return round_.but(
            readings={name: self._reading(name) for name in names},
            coverage=round_.coverage.but(unread=tuple(sorted(unread & self._plan.changed))),
            failure=next(iter(self._failures), None),
        )

    def _reading(self, name: Judge) -> Reading:
        parts, whole = tuple(self._parts[name].values()), self._wholes.get(name)
        assignments = self._plan.assignments.values()
        # Shared by the roles, so that they go on reading the same text from one cache entry.
        relied_on = self._consulted.union(*(each.seen.relied_on for each in assignments))
        seen = self._plan.assignments[name].seen.but(
            unread=tuple(sorted(self._unread(name))),
            as_a_whole=_is_finished(whole),
            summaries=() if _is_finished(whole) else self._summaries(name),
            relied_on=tuple(sorted(relied_on)),
        )
        has_read = any(map(_is_finished, (*parts, whole)))
        return Reading(parts=parts, whole=whole, seen=seen if has_read else None)


def _is_finished(said: Assessment | None) -> bool:
    return said is not None and said.verdict != "incomplete"


def _is_due(finding: NewFinding, assignment: Assignment) -> bool:
    """Reviews must come to an end, so code that has passed gets no fresh minor finding."""
    if finding.severity == "blocking" or assignment.fresh is None:
        return True
    if finding.path not in assignment.fresh:
        return False
    lines = assignment.fresh[finding.path]
    return lines is None or finding.line is None or finding.line in lines


def _briefed(name: Judge, delegation: Delegation, earlier: Run, so_far: Run) -> Delegation:
    """Whoever judges the whole confirms the role's open findings. All are told of the rest."""
    inputs = delegation.inputs
    assert inputs.excerpt
    gates = [
        g for g in so_far.gates_of(inputs.subject) if g.validator not in ("score", "ci", "person")
    ]
    own = () if inputs.excerpt.part else earlier.open_findings(earlier.gate(inputs.subject, name))
    confirming = {finding.id for finding in own}
    caught = tuple(
        finding
        for finding in so_far.findings_of(*gates)
        if (finding.open or not finding.key) and finding.id not in confirming
    )
    return delegation.but(inputs=inputs.but(findings=own, caught=caught))
