"""`gatecrew review` and `gatecrew build`: the same flows, with no GitHub."""

import hashlib
import json
import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from rich.text import Text

from bot.agents.bench import Bench
from bot.agents.loop import run_agent
from bot.cli import reports
from bot.cli.dialogue import consult
from bot.cli.in_process import PlainCalls
from bot.cli.settings import Settings
from bot.cli.terminal import Progress, Terminal, TerminalPublisher
from bot.cli.wiring import connect_model, make_sandbox, private_folder
from bot.core.config import Policy
from bot.core.diff import decode
from bot.core.errors import GatecrewError
from bot.core.moves import next_move
from bot.core.naming import BRANCHES, branch_name
from bot.core.position import Position
from bot.core.run import Run, new_feature, new_review
from bot.core.text import fenced_for_agents
from bot.core.values import Request, Span
from bot.flows.crew import Crew
from bot.flows.turn import take_turn
from bot.workspace import upkeep
from bot.workspace.checkout import Checkout, Snapshot
from bot.workspace.remote import Remote
from bot.workspace.repository import Repository
from bot.workspace.workshop import Workshop

PATIENCE_SECONDS = 60  # with the model's faults, as someone is waiting


@dataclass(frozen=True)
class Workplace:
    """What a command needs in order to play a run in its own process."""

    settings: Settings
    policy: Policy
    folder: Path  # for what is worth keeping until the next command
    repository: Repository
    remote: Remote
    progress: Progress

    def bench(self) -> Bench:
        bench: Bench = Bench(
            durable=PlainCalls(lambda delegation: run_agent(bench, delegation)),
            model=connect_model(self.settings),
            prices=self.policy.prices,
            patience=self.policy.patience,
            ledger=self.progress.ledger,
            source=lambda *commits: self.repository,
            workshop=Workshop(make_sandbox(self.settings), self.folder),
            progress=self.progress,
        )
        return bench

    def play(self, run: Run, publisher: TerminalPublisher) -> reports.Result:
        bench = self.bench()
        if run.kind == "feature" and (reason := bench.workshop.sandbox.unavailable):
            self.progress("harness", f"No tests can run. {reason}")
        crew = Crew(bench, publisher, self.policy, save=lambda run: None)
        run = run.but(position=publisher.start)
        while next_move(run):
            run = take_turn(crew, run)
            if run.wait:
                run = consult(self.progress.console, run)
        paths = self.repository.changed_paths(run.at.span.base, run.at.span.head, renames_once=True)
        ledger = self.progress.ledger
        return reports.Result(run, paths, ledger.spent(run.id), ledger.by_phase(run.id))


@dataclass(frozen=True)
class Local(Workplace):
    checkout: Checkout

    def publisher(self, start: Position) -> TerminalPublisher:
        return TerminalPublisher(start, self.remote, self.progress)


def folder_for(settings: Settings, source: Path | str) -> Path:
    upkeep.sweep(folders := settings.data_folder / "checkouts")
    return folders / hashlib.sha256(os.fsencode(source)).hexdigest()[:16]


@contextmanager
def opened(settings: Settings, folder: Path) -> Iterator[Local]:
    policy = settings.policy_with(patience=PATIENCE_SECONDS)
    checkout = Checkout(folder)
    kept = folder_for(settings, checkout.git_dir.resolve())
    with tempfile.TemporaryDirectory(prefix="gatecrew-") as scratch:
        repository = checkout.borrow(Path(scratch, "borrowed.git"))
        remote = Remote(repository, str(checkout.git_dir))
        yield Local(settings, policy, kept, repository, remote, Progress(), checkout)


def as_typed(text: str) -> Request:
    """No page renders it, so what looks like hidden markup is there for all to read."""
    request = Request.from_text(text)
    return (
        request.but(body=fenced_for_agents(request.body))
        if re.search(r"[<\[]", request.body)
        else request
    )


def review(settings: Settings, folder: Path, base: str | None, head: str | None, form: str) -> int:
    with opened(settings, folder) as local:
        checkout, repository = local.checkout, local.repository
        base = base or checkout.default_branch()
        trusted = checkout.resolve(base)
        work = Snapshot(checkout.resolve(head), {}) if head else checkout.snapshot(repository)
        span = repository.span(trusted, work.commit)
        checkout.fetch_for_review(repository, span, trusted)
        if not repository.changed_paths(span.base, span.head):
            raise GatecrewError(
                f"Nothing to review: {head or 'the working tree'} adds no change to {base}. "
                "Choose what to compare with --base and --head."
            )
        start = Position(
            span=span, branch=head or "", base_branch=base, trusted=trusted, base_tip=trusted
        )
        request = as_typed(repository.messages(span))
        result = local.play(new_review("local").but(request=request), local.publisher(start))
    return report(replace(result, left_out=work.left_out), form)


def report(result: reports.Result, form: str) -> int:
    """Prints it, and gives the exit status."""
    if form == "text":
        Terminal().print(reports.as_text(result), soft_wrap=True)
    else:
        data = reports.as_json(result) if form == "json" else reports.as_sarif(result)
        Terminal().out(json.dumps(data, indent=2), highlight=False)
    return reports.EXIT_STATUS[result.verdict]


def build(settings: Settings, folder: Path, base: str, task: str, labels: frozenset[str]) -> int:
    if not task.strip():
        raise GatecrewError('Say what to do, as in: gatecrew build "Refuse an empty name".')
    run = new_feature("local", as_typed(decode(os.fsencode(task)))).but(labels=labels)
    with opened(settings, folder) as local:
        commit = local.checkout.resolve(base)
        local.checkout.require_every_file(commit)
        branch = branch_name(run, local.remote.tips(BRANCHES))
        start = Position(
            span=Span(base=commit, head=commit),
            branch=branch,
            base_branch=base,
            trusted=commit,
            base_tip=commit,
        )
        private_folder(settings)
        local.progress(
            "harness", f"starting from commit {commit[:7]}, without any uncommitted changes"
        )
        result = local.play(run, local.publisher(start))
    where = (
        f"The work is on the branch {branch}."
        if result.run.parts
        else f"There is no branch {branch}."
    )
    Terminal().print(reports.as_text(result), Text(where), sep="\n", soft_wrap=True)
    return reports.EXIT_STATUS[result.verdict]
