"""Who has let in the present head of a pull request that a stranger can push to.

It is worked out from all the pull request's events, in the order in which they happened, so a
late or lost webhook can withhold an admission but never widen one.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from bot.core.events import Commanded, Event, FixLabelled, Proposal, PullChanged, Rerun
from bot.core.run import Run


@dataclass(frozen=True)
class Sighting:
    """Gatecrew's own knowledge of a head, which makes up for a lost webhook."""

    proposal: Proposal
    at: datetime


def sightings(run: Run | None) -> list[Sighting]:
    if run and run.wait and (proposal := proposal_of(run)):
        return [Sighting(proposal, run.wait.since)]
    return []


def proposal_of(run: Run) -> Proposal | None:
    return run.at.proposal if run.position else None


def branch_owners(history: Sequence[Event | Sighting]) -> frozenset[str]:
    """Whose it is, if a webhook has said so. Never for a fork, which can change hands."""
    changes = (entry for entry in reversed(history) if isinstance(entry, PullChanged))
    return next((change.owners for change in changes if not change.from_fork), frozenset())


def sponsors(
    proposal: Proposal, history: Sequence[Event | Sighting], unchanged_since: datetime
) -> list[str]:
    """Those who asked for exactly this, since it last was anything else. Any may be a stranger."""
    timed = Commanded | FixLabelled | PullChanged | Rerun | Sighting
    people: list[str] = []
    on_show: Proposal | None = None
    for entry in sorted((e for e in history if isinstance(e, timed)), key=lambda e: e.at):
        match entry:
            case Commanded():
                # A comment names no commit, so it is about the one that was there before it.
                saw_it = on_show == proposal if on_show else unchanged_since <= entry.at
                asks = saw_it and entry.verb in ("review", "fix", "retry")
            case Rerun():
                asks = entry.head == proposal.head
            case _:
                if entry.proposal != on_show:
                    on_show, people = entry.proposal, []
                is_closing = isinstance(entry, PullChanged) and entry.action == "closed"
                asks = on_show == proposal and not is_closing
        if asks and not isinstance(entry, Sighting):
            people.append(entry.sender)
    return list(dict.fromkeys(people))
