"""A run's journal and its agents' work, laid out in the order in which things happened."""

from collections.abc import Sequence
from datetime import datetime
from typing import get_args

from bot.core.budget import Spend
from bot.core.findings import Finding
from bot.core.journal import Entry, Fate, Kind, fate_of
from bot.core.run import Run
from bot.core.stints import Stint
from bot.core.values import Judge, Value


class Agent(Stint):
    started_at: datetime
    ended_at: datetime | None
    spend: Spend  # a call that is under way counts at its worst case, as in the ledger
    at_work: bool = False

    @property
    def seconds(self) -> float | None:
        return (self.ended_at - self.started_at).total_seconds() if self.ended_at else None


class Raised(Value):
    finding: Finding  # as it stands today
    fate: Fate


class Stage(Entry):
    """An entry and the agents that led to it. Agents with no entry are "working" or "ended"."""

    started_at: datetime
    ended_at: datetime | None
    agents: tuple[Agent, ...] = ()
    findings: tuple[Raised, ...] = ()

    @property
    def cost_usd(self) -> float:
        return sum(agent.spend.cost_usd for agent in self.agents)

    @property
    def seconds(self) -> float | None:
        return (self.ended_at - self.started_at).total_seconds() if self.ended_at else None


def stages_of(
    run: Run,
    entries: Sequence[tuple[datetime, Entry]],
    agents: Sequence[Agent],
    *,
    is_working: bool,
) -> list[Stage]:
    """Entries are made only between moves, so no agent from before one is still at work."""
    latest = max((at for at, _ in entries), default=None)
    agents = [
        agent.but(
            at_work=is_working and not agent.ended_at and not (latest and latest > agent.started_at)
        )
        for agent in agents
    ]
    stages: list[Stage] = []
    awaiting: dict[tuple[Kind, str, str], int] = {}  # the stages that have agents and no entry yet
    happenings = [*entries, *((agent.started_at, agent) for agent in agents)]
    for at, item in sorted(happenings, key=lambda pair: pair[0]):
        if isinstance(item, Agent):
            stage = _begun(run, item)
            place = awaiting.get(_name(stage))
            if place is not None and stages[place].commit == stage.commit:
                stages[place] = _with_agents(stages[place], *stages[place].agents, item)
            else:
                awaiting[_name(stage)] = len(stages)
                stages.append(stage)
            continue
        stage = Stage(**dict(item), started_at=at, ended_at=at, findings=_raised(run, item))
        if (place := awaiting.pop(_name(item), None)) is not None:
            begun = stages[place]
            stages[place] = stage.but(started_at=begun.started_at, agents=begun.agents)
        else:
            stages.append(stage)
        if item.kind == "wait" and item.outcome != "permission":  # that one holds a commit back
            awaiting.clear()
        elif item.kind == "gate":  # so whoever was to mend it has pushed nothing
            awaiting = {n: p for n, p in awaiting.items() if n[:2] != ("work", item.subject)}
    return stages


def _name(entry: Entry) -> tuple[Kind, str, str]:
    return entry.kind, entry.subject, entry.who


def _begun(run: Run, agent: Agent) -> Stage:
    kind: Kind = "gate" if agent.serves in get_args(Judge) else "work"
    stage = Stage(
        kind="sizing" if agent.is_sizing else kind,
        who=agent.serves,
        outcome="",
        subject=agent.subject,
        commit=agent.commit,
        started_at=agent.started_at,
        ended_at=None,
    )
    if agent.at_work:
        gates = (
            g for g in run.reached if (g.subject, g.validator) == (agent.subject, agent.serves)
        )
        stage = stage.but(cycle=next((gate.cycles for gate in gates), 0))
    return _with_agents(stage, agent)


def _with_agents(stage: Stage, *agents: Agent) -> Stage:
    if any(agent.at_work for agent in agents):
        return stage.but(agents=agents, outcome="working", ended_at=None)
    end = max(agent.ended_at or agent.started_at for agent in agents)
    return stage.but(agents=agents, outcome="ended", ended_at=end)


def _raised(run: Run, entry: Entry) -> tuple[Raised, ...]:
    findings = (run.findings[place] for place in entry.raised if place < len(run.findings))
    return tuple(Raised(finding=item, fate=fate_of(item)) for item in findings)
