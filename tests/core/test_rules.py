"""The promises, over generated games between agents and people."""

from datetime import UTC, datetime, timedelta
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.core import moves, transitions
from bot.core.check import standing
from bot.core.delegation import Edits
from bot.core.evidence import Evidence
from bot.core.leave import Leave
from bot.core.run import MAX_CYCLES, Coverage, Draft, Position, Round, Run, new_feature, new_review
from bot.core.submissions import Answer, Assessment, Confirmation, NewFinding, Work
from bot.core.values import Request, Span
from tests.support.cast import finding

NOW = datetime(2027, 1, 1, tzinfo=UTC)
PUSHES = 3  # by a person, each of which can void a fix
FIXING = new_review("r").but(leave=Leave(by_command="under_way"))


def at(head, base="base"):
    return Position(span=Span(base=base, head=head), branch="b", base_branch="main", trusted="t")


class Game:
    """Plays every part at random, and keeps its own note of who approved which commit."""

    def __init__(self, run, random):
        self.run, self.random = transitions.located(run, at("start")), random
        self.commits = map(str, count())
        self.approvals, self.fixes = set(), 0

    def play(self, move):
        run = self.run
        match move:
            case moves.Develop(gates):
                self.fixes += bool(gates)
                findings = run.open_findings(*gates)
                answers = [Answer(id=item.id, outcome="fixed", note="So.") for item in findings]
                work = Work(status="done", title="Work", summary="Work.", answers=answers)
                if gates and self.random.random() < 0.2:
                    return transitions.disputed(run, work)
                return run.but(outbox=self.draft(work))
            case moves.Push(draft):
                return transitions.pushed(run, draft, 1)
            case moves.RunTests():
                outcome = self.random.choice(["passed"] * 5 + ["failed", "unavailable"])
                self.note("tests", outcome == "passed")
                evidence = Evidence(span=run.at.span, outcome=outcome, summary="Ran.")
                return transitions.tested(run, evidence)
            case moves.Assess(gates):
                said = {gate.validator: self.assessment(gate) for gate in gates}
                coverage = Coverage(files=1, skipped={})
                return run.but(outbox=Round(span=run.at.span, assessments=said, coverage=coverage))
            case moves.Post(round_):
                for role, said in round_.assessments.items():
                    self.note(role, said.verdict == "approved")
                return transitions.assessed(run, round_)
            case moves.Stop(cause, reason):
                return transitions.stopped(run, cause, reason, NOW)
        assert run.all_passed
        return run.but(finished=True)

    def note(self, validator, approved):
        change = self.approvals.add if approved else self.approvals.discard
        change((validator, self.run.at.span.head))

    def draft(self, work):
        edits = Edits(parent=self.run.at.span.head)
        return Draft(commit=next(self.commits), edits=edits, message="", made_at=NOW, work=work)

    def assessment(self, gate):
        earlier = self.run.open_findings(gate)
        held = [item for item in earlier if self.random.random() < 0.3]
        new = [NewFinding(**finding(f"Fault {self.random.random()}"))] * (
            self.random.random() < 0.3
        )
        return Assessment(
            verdict="changes_requested" if held or new else "approved",
            summary="Read.",
            findings=new,
            confirmations=[
                Confirmation(id=item.id, status="open" if item in held else "settled", note="Seen.")
                for item in earlier
            ],
        )


@pytest.mark.parametrize("start", [new_feature("f", Request(title="x")), FIXING])
@settings(max_examples=300)
@given(random=st.randoms(use_true_random=False))
def test_every_game_ends_and_is_green_only_on_approvals_of_its_head(start, random):
    game, pushes_left = Game(start, random), PUSHES
    for _ in range(200):
        if not (move := moves.next_move(game.run)):
            break
        game.run = Run.model_validate_json(game.play(move).model_dump_json())
        if pushes_left and game.run.pull and random.random() > 0.9:
            pushes_left -= 1
            moved = next(game.commits)
            position = random.choice([at(moved), at(game.run.at.span.head, base=moved)])
            game.run = transitions.located(game.run, position)
        if standing(game.run).state == "success":
            head = game.run.at.span.head
            assert {(gate.validator, head) for gate in start.gates} <= game.approvals
            assert not any(item.blocks for item in game.run.findings)

    assert standing(game.run).state != "in_progress"
    assert game.fixes <= MAX_CYCLES * len(start.gates) + (PUSHES - pushes_left)
    ids = [item.id for item in game.run.findings]
    assert len(ids) == len(set(ids))


def test_a_wait_that_no_one_answers_lapses_and_takes_the_leave_to_push_with_it():
    run = transitions.located(FIXING, at("head"))
    waiting = transitions.stopped(run, "fault", "It broke.", NOW)

    early, late = (transitions.tidied(waiting, NOW + timedelta(days=days)) for days in (29, 30))

    assert (standing(early).state, early.may_push) == ("action_required", True)
    assert (standing(late).state, late.may_push) == ("timed_out", False)
