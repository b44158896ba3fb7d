"""Publishing a run to a terminal and a local branch."""

import os
import time
from dataclasses import dataclass, field

from rich.console import Console
from rich.text import Text

from bot.cli.in_process import MemoryLedger
from bot.cli.reports import finding_text
from bot.core.errors import GatecrewError
from bot.core.findings import in_order
from bot.core.naming import BRANCHES, branch_name
from bot.core.run import Draft, Position, Round, Run, Shown
from bot.core.text import dollars, one_line
from bot.core.wording import round_verdict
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
        line = Text.assemble((meter, "dim"), (f"{who:<10}", "cyan"), one_line(what)[:200])
        self.console.print(line, soft_wrap=True)


@dataclass(frozen=True)
class TerminalPublisher:
    start: Position
    remote: Remote
    progress: Progress
    author = LOCAL_AUTHOR

    def locate(self, run: Run) -> Position:
        if not run.implemented:
            return self.start
        head = self.remote.tips(run.at.branch).get(run.at.branch)
        if not head:
            return run.at.but(open=False)
        return run.at.but(span=run.at.span.but(head=head))

    def push(self, run: Run, draft: Draft) -> None:
        branch = run.at.branch
        try:
            self.remote.advance(
                branch, draft.edits.parent if run.implemented else None, draft.commit
            )
        except GatecrewError:
            spare = branch_name(run, {branch, *self.remote.tips(BRANCHES)})
            self.remote.advance(spare, None, draft.commit)
            raise GatecrewError(
                f"{branch} is checked out or has moved, so the latest commit is on {spare}. "
                "Run `gatecrew review` on it to finish."
            ) from None
        self.progress("harness", f"committed {draft.commit[:7]} to {branch}")
        if draft.evidence:
            self.progress("tests", draft.evidence.summary)

    def post(self, run: Run, round_: Round) -> None:
        if run.kind == "review":
            return  # its one round is the result
        roles = " and ".join(round_.assessments)
        self.progress(roles, round_verdict(run, round_))
        for finding in run.reconsidered(round_):
            self.progress(roles, f"{finding.id} is {'still open' if finding.open else 'settled'}")
        for finding in in_order(run.newest_findings):
            self.progress.console.print(finding_text(finding), soft_wrap=True)

    def finish(self, run: Run) -> None:
        self.progress("harness", "every gate has passed")

    def show(self, run: Run) -> Shown:
        return run.shown
