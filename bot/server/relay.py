"""Answering a signal, and passing it on to the pull requests that it touches.

All of it is safe to repeat, and none of it calls a model.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from bot.analysis.project import is_advisory
from bot.core.errors import GatecrewError
from bot.core.events import BaseMoved, ChecksChanged, Event, Rerun
from bot.core.run import Run
from bot.core.signals import BranchPushed, CheckEnded, GroupQueued, Installed, RerunPressed, Signal
from bot.core.values import Json
from bot.flows.merge_queue import MergeQueue
from bot.github.repository import GitHubRepository
from bot.server.labelling import offer_labels
from bot.server.services import Services
from bot.store.inbox import Inbox
from bot.store.runs import Runs
from bot.workspace.merges import merged
from bot.workspace.repository import Repository


@dataclass(frozen=True)
class Relay:
    services: Services
    pass_on: Callable[[Event | Signal], object]
    patient: bool  # whether an outage, or a review under way, is still worth waiting for

    def answer(self, signal: Signal) -> bool:
        """False if it has to be asked again later."""
        if isinstance(signal, Installed):
            offer_labels(self.services, signal)
            return True
        with self.services.github(signal.origin) as github:
            match signal:
                case GroupQueued(head=head, branch=branch):
                    return self._queue(github).report(head, branch, patient=self.patient)
                case RerunPressed():
                    return self._rerun(github, signal)
                case CheckEnded():
                    self._check_ended(signal)
                    return True
                case BranchPushed():
                    self._branch_pushed(github, signal)
                    return True

    def _rerun(self, github: GitHubRepository, signal: RerunPressed) -> bool:
        if signal.app != github.app.identity.id:
            return True
        head = signal.head
        github.repeat_check(head)
        if not github.may_write(signal.sender):
            return True
        for pull in [pull for pull, commit in github.open_heads().items() if commit == head]:
            self.pass_on(Rerun(**_about(pull, signal), head=head, at=signal.at))
        queue = self._queue(github)
        branch = queue.branches().get(head)
        return not branch or queue.report(head, branch, patient=self.patient)

    def _check_ended(self, signal: CheckEnded) -> None:
        runs = Runs(self.services.database, signal.origin.id).open_at(signal.head)
        for pull in (run.pull for run in runs if run.kind == "feature"):
            if pull and signal.app != self.services.app.identity.id:
                self.pass_on(ChecksChanged(**_about(pull, signal), head=signal.head))

    def _branch_pushed(self, github: GitHubRepository, signal: BranchPushed) -> None:
        """GitHub sends a pull request no event when a push changes its diff, or the mode."""
        origin, branch = signal.origin, signal.branch
        is_default = branch == origin.default_branch
        runs = Runs(self.services.database, origin.id).all_open()
        stacked = [run for run in runs if run.at.base_branch == branch]
        if not (runs if is_default else stacked):
            return
        remote = self.services.remote(origin)
        if not (tip := remote.tips(branch).get(branch)):
            return
        mirror = remote.obtain(tip)
        woken = {run.pull for run in stacked if _is_disturbed(mirror, run, tip)}
        if is_default:
            advisory = is_advisory(mirror, tip)
            if outdated := {run.pull for run in runs if run.at.advisory != advisory}:
                # Groups first: once the runs have caught up, a repeat would see no change.
                for head, name in self._queue(github).branches().items():
                    self.pass_on(
                        GroupQueued(origin=origin, sender=signal.sender, head=head, branch=name)
                    )
                woken |= outdated
        for pull in filter(None, woken):
            self.pass_on(BaseMoved(**_about(pull, signal)))

    def _queue(self, github: GitHubRepository) -> MergeQueue:
        database, origin = self.services.database, github.origin
        announced = partial(Inbox(database).queue_branches, origin.id)
        runs_at = Runs(database, origin.id).open_at
        return MergeQueue(github, self.services.remote(origin), runs_at, announced)


def _is_disturbed(mirror: Repository, run: Run, tip: str) -> bool:
    """Whether it has another diff now or, being a feature, a conflict to resolve."""
    span = run.at.span
    try:
        # One whose head the base now has is merged, and about to be closed.
        if mirror.span(tip, span.head).base not in (span.base, span.head):
            return True
        return run.kind == "feature" and bool(run.at.conflicts or merged(mirror, span.head, tip)[1])
    except GatecrewError:
        return True  # its own turn will say what is wrong


def _about(pull: int, signal: Signal) -> Json:
    return {"origin": signal.origin, "sender": signal.sender, "number": pull, "on_pull": True}
