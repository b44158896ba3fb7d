"""Runs as the pages and the metrics show them. Every time here is in UTC, with its zone."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime
from math import ceil
from typing import Literal, NamedTuple, get_args

from bot.core import events
from bot.core.check import Check, State, standing
from bot.core.journal import Fate, fate_of, kept, new_wait, posted_round, pushed_draft
from bot.core.run import Cause, Run
from bot.core.timeline import Stage
from bot.core.twins import as_one
from bot.core.values import Judge, Value

Group = Literal["waiting", "working", "resting"]
GROUPS: tuple[Group, ...] = get_args(Group)  # in the order in which they are listed


class Headline(Value):
    """What a list says of a run that follows from its state alone."""

    kind: Literal["feature", "review"]
    issue: int | None
    pull: int | None
    title: str
    group: Group
    check_state: State
    check_title: str
    wait_cause: Cause | None
    wait_reason: str | None
    wait_since: datetime | None


class Listing(Headline):
    id: str
    repository: str
    repository_url: str
    cost_usd: float
    changed_at: datetime

    @property
    def issue_url(self) -> str | None:
        return f"{self.repository_url}/issues/{self.issue}" if self.issue else None

    @property
    def pull_url(self) -> str | None:
        return f"{self.repository_url}/pull/{self.pull}" if self.pull else None


class Page(Value):
    runs: tuple[Listing, ...]
    number: int  # from 1
    pages: int
    counts: dict[Group, int]  # on all pages


class Timeline(Value):
    listing: Listing
    run: Run
    stages: tuple[Stage, ...]
    other_usd: float  # of the listing's cost, what agents spent that the journal no longer has


class Figures(Value):
    cost_usd: float
    reviews: int
    median_seconds: float | None  # from the event to the posted review
    p90_seconds: float | None
    escalations: dict[Cause, int]  # only the causes that occurred, commonest first
    findings: dict[Fate, int]  # raised in the period, by their fate today; every fate is there


class Summary(Value):
    total: Figures
    days: dict[date, Figures]  # every day of the period, oldest first


class Totals(Value):
    """Of all that is stored, so each can fall when old runs are forgotten."""

    runs: dict[State, int]
    waiting: dict[Cause, int]
    cost_usd: float
    reviews: int
    review_seconds: float  # their sum
    escalations: dict[Cause, int]
    findings: dict[Fate, int]


class Measure(NamedTuple):
    """One thing that the summary counts. Another of the same name replaces its label."""

    name: str
    kind: Literal["review", "escalation", "finding"]
    label: str = ""
    seconds: float = 0


def headline_of(run: Run) -> Headline:
    is_new = not (run.position or run.wait or run.closed)
    check = Check("in_progress", "Starting") if is_new else standing(run)
    busy: Group = "working" if check.state == "in_progress" else "resting"
    wait = None if run.closed or run.is_overridden else run.wait
    return Headline(
        kind=run.kind,
        issue=run.issue,
        pull=run.pull,
        title=kept(run.request.title, 300),
        group="waiting" if run.needs_human else busy,
        check_state=check.state,
        check_title=check.title,
        wait_cause=wait.cause if wait else None,
        wait_reason=kept(wait.reason) if wait else None,
        wait_since=wait.since if wait else None,
    )


def prompts_review(event: events.Event, *, is_due: bool) -> bool:
    """Whether the time to a review is counted from this event. Asking again restarts nothing."""
    event = event.command if isinstance(event, events.Mentioned) else event
    if isinstance(event, events.Commanded):
        return event.verb in ("review", "retry") and not is_due
    if isinstance(event, events.Rerun):
        return not is_due
    return isinstance(event, events.PullChanged | events.BaseMoved)


def review_due_since(
    before: Run, after: Run, since: datetime | None, now: datetime, *, is_working: bool
) -> datetime | None:
    """After a save that takes in no event. Gatecrew's own push starts the clock too."""
    if pushed_draft(before, after):
        return now
    return since if is_working and not posted_round(before, after) else None


def measures_between(before: Run, after: Run, waited: float | None) -> Iterator[Measure]:
    """`waited` is how long a review has been due. A feature's own rounds keep no one waiting."""
    if posted_round(before, after) and waited is not None and not before.is_building:
        yield Measure(f"review {after.rounds}", "review", seconds=waited)
    if (wait := new_wait(before, after)) and after.needs_human:
        name = f"wait {after.requests} {wait.cause} {wait.since.isoformat()}"
        yield Measure(name, "escalation", wait.cause)
    old, new = _fates(before), _fates(after)
    for name, fate in new.items():
        if old.get(name) != fate:
            yield Measure(f"finding {name}", "finding", fate)


def _fates(run: Run) -> dict[str, Fate]:
    """People's comments, failing tests and the like say nothing of how well Gatecrew reviews."""
    roles = (*get_args(Judge), "static")
    return {item.id: fate_of(item) for item in as_one(run.findings) if item.role in roles}


def percentile(ordered: Sequence[float], share: float) -> float | None:
    """By nearest rank, so it is always a time that some review took."""
    return ordered[ceil(share * len(ordered)) - 1] if ordered else None
