"""The promises, over generated games between agents and people."""

from datetime import UTC, datetime, timedelta
from itertools import count
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.core import moves, rounds, steering, transitions, verdicts
from bot.core.challenges import Challenge
from bot.core.check import standing
from bot.core.ci import CiFailure, CiReport
from bot.core.ci_gate import ci_heard
from bot.core.delegation import Edits
from bot.core.evidence import Evidence, PassedTest
from bot.core.gates import MAX_CYCLES
from bot.core.leave import Leave
from bot.core.outbox import Commit, Coverage, Draft, Reading, Round
from bot.core.papers import read_papers
from bot.core.position import Position
from bot.core.run import Run, new_feature, new_review
from bot.core.scan import Hit, Scan
from bot.core.sizing import Sizing
from bot.core.submissions import (
    Answer,
    Assessment,
    Confirmation,
    NewFinding,
    Validation,
    Verification,
)
from bot.core.values import Request, Span
from tests.support.cast import finding, proof
from tests.support.feature import ONE_REQUIREMENT, task

NOW = datetime(2027, 1, 1, tzinfo=UTC)
PUSHES = 3  # by a person, each of which can void a fix
FIXING = new_review("r").but(leave=Leave(by_command="under_way"))
QUICK = new_feature("f", Request(title="x")).but(labels=frozenset({"gatecrew:quick"}))
FULL = QUICK.but(labels=frozenset({"gatecrew:plan"}), sizing=Sizing(size="full", summary="Big."))
TEXTS = {
    "spec": ONE_REQUIREMENT,
    "design": "# Design\n",
    "tasks": task("T1", "a") + task("T2", "b", stack="web") + task("T3", "c", depends_on="T2"),
}
HIT = Hit(key="k", aspect="security", path="a.py", title="Unsafe", body="", remedy="")


def at(head, base="base"):
    span = Span(base=base, head=head)
    return Position(span=span, branch="b", base_branch="main", trusted="t", base_tip="t")


class Game:
    """Plays every part at random, and keeps its own note of who approved what."""

    def __init__(self, run, random):
        self.run, self.random = transitions.located(run, at("start")), random
        self.commits = map(str, count())
        self.files = dict.fromkeys(TEXTS)
        self.approvals, self.fixes, self.same_as = set(), 0, {}

    def by_chance(self, odds):
        return self.random.random() < odds

    def edit(self, name):
        self.files[name] = f"{TEXTS[name]}\n<!-- {next(self.commits)} -->\n".encode()

    def keep(self, run):
        run = run.but(papers=read_papers("", self.files)) if run.is_full else run
        self.run = Run.model_validate_json(run.model_dump_json())

    def play(self, move):  # noqa: C901 (a flat table)
        run = self.run
        match move:
            case moves.Produce(subjects, gates):
                self.fixes += bool(gates)
                findings = run.open_findings(*gates)
                answers = tuple(
                    Answer(id=item.id, outcome="fixed", note="So.") for item in findings
                )
                if gates and self.by_chance(0.2):
                    return transitions.disputed(run, subjects[0], answers)
                return run.but(outbox=self.draft(subjects, answers))
            case moves.Seal():
                draft = self.draft(["quality"], ())
                self.same_as[draft.span.head] = draft.span.base
                return run.but(outbox=draft)
            case moves.Push(draft):
                for name in {commit.subject for commit in draft.commits} & {*TEXTS}:
                    self.edit(name)
                return transitions.pushed(run, draft, 1)
            case moves.RunTests(subject):
                outcome = self.random.choice(["passed"] * 12 + ["failed", "unavailable"])
                self.note(subject, "tests", outcome == "passed")
                passed = (PassedTest(id="t", fails_on_old_code=True),)
                facts = {"span": run.span_of(subject), "summary": "Ran.", "passed": passed}
                return verdicts.tested(run, subject, Evidence(outcome=outcome, **facts))
            case moves.Assess(gates):
                return run.but(outbox=self.round(gates))
            case moves.Post(round_):
                for role, reading in round_.readings.items():
                    last_word = round_.rebuttals.get(role, reading.whole)
                    self.note(round_.subject, role, last_word.verdict == "approved")
                if round_.scan:
                    self.note(round_.subject, "static", not round_.scan.hits)
                return rounds.assessed(run, round_)
            case moves.ReadCi():
                failures = [CiFailure(name="lint")] * self.by_chance(0.1)
                passed = ["unit"] * self.by_chance(0.5)
                self.note("change", "ci", not failures)
                passed *= run.evidence_for("change").outcome != "unavailable"
                return ci_heard(run, CiReport(passed=passed, failures=failures), NOW)
            case moves.Compute(gate):
                return verdicts.computed(run, gate)
            case moves.Stop(cause, reason):
                run = transitions.stopped(run, cause, reason, NOW)
                if cause != "approval":
                    return run
                self.note(moves.subject_in_hand(run), "person", True)
                return steering.approved(run, "maintainer")
        return run.but(finished=True)

    def version(self, subject):
        if subject in TEXTS:
            return (self.files["spec"], self.files[subject])
        span = self.run.at.span
        return (span.base, self.same_as.get(span.head, span.head))

    def note(self, subject, validator, approved):
        change = self.approvals.add if approved else self.approvals.discard
        change((subject, validator, self.version(subject)))

    def draft(self, subjects, answers):
        edits = Edits(parent=self.run.at.span.head)
        commits = [
            Commit(id=next(self.commits), subject=subject, edits=edits, message="", answers=answers)
            for subject in subjects
        ]
        return Draft(commits=commits, made_at=NOW)

    def round(self, gates):
        run, subject = self.run, gates[0].subject
        judges = [gate for gate in gates if gate.validator != "static"]
        scan = Scan(span=run.at.span, hits=[HIT] * self.by_chance(0.1), unread={})
        round_ = Round(
            subject=subject,
            span=run.at.span,
            version=run.version_of(subject),
            coverage=Coverage(files=1, skipped={}),
            scan=scan if len(judges) < len(gates) else None,
            readings={gate.validator: Reading(whole=self.assessment(gate)) for gate in judges},
        )
        return self.challenged(round_)

    def challenged(self, round_):
        news = rounds.before_merging(self.run, round_).newest_findings
        doubted = [item for item in news if not item.key and self.by_chance(0.3)]
        rebuttals = {}
        for item in doubted:
            status, word = self.random.choice(
                [("open", "changes_requested"), ("withdrawn", "approved")]
            )
            ruling = Confirmation(id=item.id, status=status, note="So.")
            rebuttals[item.role] = Assessment(verdict=word, summary="So.", confirmations=[ruling])
        challenges = {
            item.id: Challenge(
                said=Verification(outcome=self.random.choice(["refuted", "older"]), summary="No.")
            )
            for item in doubted
        }
        return round_.but(challenges=challenges, rebuttals=rebuttals)

    def assessment(self, gate):
        earlier = self.run.open_findings(gate)
        held = [item for item in earlier if self.by_chance(0.2)]
        new = [NewFinding(**finding(f"Fault {self.random.random()}"))] * self.by_chance(0.15)
        said = Assessment(
            verdict="changes_requested" if held or new else "approved",
            summary="Read.",
            findings=new,
            confirmations=[
                Confirmation(id=item.id, status="open" if item in held else "settled", note="Seen.")
                for item in earlier
            ],
        )
        if gate.validator != "qa":
            return said
        return Validation(**dict(said), proofs=[proof("REQ-1", *["t"] * self.by_chance(0.9))])

    def person_pushes(self):
        moved = next(self.commits)
        if self.by_chance(0.3):
            return transitions.located(self.run, at(self.run.at.span.head, base=moved))
        run = transitions.located(self.run, at(moved, self.run.at.span.base))
        if written := [name for name in TEXTS if self.files[name] and self.by_chance(0.3)]:
            self.edit(written[0])
        return run


ON_A_PULL = [("change", validator) for validator in ("critic", "static", "reviewer")]
ON_A_FEATURE = [*ON_A_PULL, ("change", "tests"), ("change", "qa"), ("change", "ci")]
ON_DOCUMENTS = [(name, who) for name in ("spec", "design") for who in ("critic", "person")]


@pytest.mark.parametrize(
    ("start", "needed"),
    [(FIXING, ON_A_PULL), (QUICK, ON_A_FEATURE), (FULL, ON_A_FEATURE + ON_DOCUMENTS)],
)
def test_every_game_ends_and_is_green_only_on_approvals_of_what_stands(start, needed):
    endings = set()

    @settings(max_examples=25 if start.is_full else 200)
    @given(seed=st.integers())
    def play(seed):
        game, pushes_left = Game(start, Random(seed)), PUSHES
        for _ in range(600):
            if not (move := moves.next_move(game.run)):
                break
            game.keep(game.play(move))
            if pushes_left and game.run.pull and game.by_chance(0.05):
                pushes_left -= 1
                game.keep(game.person_pushes())
            if standing(game.run).state == "success":
                assert {(*gate, game.version(gate[0])) for gate in needed} <= game.approvals
                assert not any(item.blocks for item in game.run.findings)

        endings.add(standing(game.run).state)
        assert game.fixes <= MAX_CYCLES * len(game.run.gates) + (PUSHES - pushes_left)
        keyed = [item.id for item in game.run.findings if item.key]
        assert len(keyed) == len(set(keyed))

    play()

    assert endings - {"failure"} == {"success", "action_required"}


def test_a_wait_that_no_one_answers_lapses_and_takes_the_leave_to_push_with_it():
    run = transitions.located(FIXING, at("head"))
    waiting = transitions.stopped(run, "fault", "It broke.", NOW)

    early, late = (transitions.tidied(waiting, NOW + timedelta(days=days)) for days in (29, 30))

    assert (standing(early).state, early.may_push) == ("action_required", True)
    assert (standing(late).state, late.may_push) == ("timed_out", False)
