"""Publishing a run to a terminal and a local branch."""

import os
import time
from dataclasses import dataclass, field

from rich.console import Console
from rich.text import Text

from bot.cli.in_process import MemoryLedger
from bot.cli.reports import finding_text
from bot.core.ci import CiReport
from bot.core.errors import GatecrewError
from bot.core.findings import in_order
from bot.core.naming import BRANCHES, branch_name
from bot.core.outbox import Draft, Round
from bot.core.position import Position, Shown
from bot.core.run import Run
from bot.core.subjects import named
from bot.core.text import dollars, one_line
from bot.core.values import Request
from bot.core.wording import gate_state, round_verdict
from bot.workspace.checkout import LOCAL_AUTHOR
from bot.workspace.remote import Remote


class Terminal(Console):
    def on_broken_pipe(self) -> None:
        """Rich would exit, with the status that here means blocking findings."""
        os.dup2(os.open(os.devnull, os.O_WRONLY), self.file.fileno())
        self.quiet = True


@dataclass
class Progress:
    """Live lines on standard error, which leaves standard output to the result."""

    ledger: MemoryLedger = field(default_factory=MemoryLedger)
    console: Console = field(default_factory=lambda: Terminal(stderr=True, highlight=False))
    started: float = field(default_factory=time.monotonic)

    def __call__(self, who: str, what: str) -> None:
        minutes, seconds = divmod(int(time.monotonic() - self.started), 60)
        meter = f"{minutes:2}:{seconds:02} {dollars(self.ledger.settled_usd):>6}  "
        line = Text.assemble((meter, "dim"), (f"{who:<14}", "cyan"), one_line(what)[:200])
        self.console.print(line, soft_wrap=True)


@dataclass(frozen=True)
class TerminalPublisher:
    start: Position
    remote: Remote
    progress: Progress
    said: set[object] = field(default_factory=set)
    author = LOCAL_AUTHOR

    def locate(self, run: Run) -> Position:
        if not run.parts:
            return self.start
        head = self.remote.tips(run.at.branch).get(run.at.branch)
        if not head:
            return run.at.but(open=False)
        return run.at.but(span=run.at.span.but(head=head))

    def linked_issues(self, run: Run) -> tuple[Request, ...]:
        return ()

    def read_ci(self, run: Run) -> CiReport:
        return CiReport()

    def push(self, run: Run, draft: Draft) -> None:
        branch = run.at.branch
        try:
            self.remote.advance(branch, draft.span.base if run.parts else None, draft.span.head)
        except GatecrewError:
            spare = branch_name(run, {branch, *self.remote.tips(BRANCHES)})
            self.remote.advance(spare, None, draft.span.head)
            raise GatecrewError(
                f"{branch} is checked out or has moved, so the latest commit is on {spare}. "
                "Run `gatecrew review` on it to finish."
            ) from None
        for commit in draft.commits:
            self.progress("harness", f"committed {commit.id[:7]} to {branch}")

    def post(self, run: Run, round_: Round) -> None:
        if run.kind == "review":
            return  # its one round is the result
        role = round_.validators[-1]
        self.progress(role, f"On {named(round_.subject)}: {round_verdict(run, round_)}")
        for finding in run.reconsidered:
            self.progress(role, f"{finding.id} is {'still open' if finding.open else 'settled'}")
        for finding in in_order(run.newest_findings):
            self.progress.console.print(finding_text(finding), soft_wrap=True)

    def finish(self, run: Run) -> None:
        self.progress("harness", "every gate has passed")

    def show(self, run: Run) -> Shown:
        """Says once each of the things that no post or push says."""
        lines: dict[object, tuple[str, str]] = {
            (gate.validator, run.version_of(gate.subject)): (
                gate.validator,
                f"On {named(gate.subject)}: {gate_state(run, gate)}",
            )
            for gate in run.gates
            if gate.validator in ("tests", "plan", "score") and run.verdict_on(gate)
        }
        if run.course and run.course.size in ("quick", "full"):
            lines = {run.course.size: ("size", f"{run.course.size}: {run.course.reason}"), **lines}
        for key in lines:
            if key not in self.said:
                self.said.add(key)
                self.progress(*lines[key])
        return run.shown
