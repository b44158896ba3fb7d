"""A run's journal and its agents' work, laid out in the order in which things happened."""

from collections.abc import Sequence
from datetime import datetime
from typing import get_args

from bot.core.budget import Spend
from bot.core.findings import Finding
from bot.core.journal import Entry, Fate, Kind, fate_of
from bot.core.run import Run
from bot.core.stints import Stint
from bot.core.subjects import producer_of
from bot.core.values import Judge, Value

_Name = tuple[Kind, str, str]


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
    happenings: list[tuple[datetime, Entry | Agent]] = [*entries]
    happenings += [(agent.started_at, agent) for agent in agents]
    layout = _Layout(run)
    for at, item in sorted(happenings, key=lambda pair: pair[0]):
        if isinstance(item, Agent):
            layout.add_agent(item)
        else:
            layout.add_entry(item, at)
    return sorted(layout.stages, key=lambda stage: (stage.started_at, bool(stage.agents)))


class _Layout:
    def __init__(self, run: Run) -> None:
        self._run = run
        self.stages: list[Stage] = []
        self._awaiting: dict[_Name, int] = {}  # the stages that have agents and no entry yet

    def add_agent(self, agent: Agent) -> None:
        stage = _begun(self._run, agent)
        place = self._awaiting.get(_name(stage))
        if place is not None and (begun := self.stages[place]).commit == stage.commit:
            self.stages[place] = _with_agents(begun, *begun.agents, agent)
        else:
            self._awaiting[_name(stage)] = len(self.stages)
            self.stages.append(stage)

    def add_entry(self, entry: Entry, at: datetime) -> None:
        if entry.who == "static" and entry.kind == "gate":
            at = self._start_of_round(entry) or at
        findings = _raised(self._run, entry)
        stage = Stage(**dict(entry), started_at=at, ended_at=at, findings=findings)
        if (place := self._awaiting.pop(_name(entry), None)) is None:
            self.stages.append(stage)
        else:
            begun = self.stages[place]
            self.stages[place] = stage.but(started_at=begun.started_at, agents=begun.agents)
        if entry.kind == "wait" and entry.outcome != "permission":  # that one holds a commit back
            self._awaiting.clear()
        elif entry.kind == "gate":  # so whoever was to mend the subject has pushed nothing
            self._awaiting.pop(("work", entry.subject, producer_of(entry.subject)), None)

    def _start_of_round(self, entry: Entry) -> datetime | None:
        """Static analysis runs before a round's judges, though it is posted with them."""
        begun = (self.stages[place] for place in self._awaiting.values())
        judges = (each for each in begun if (each.kind, each.commit) == ("gate", entry.commit))
        return min((each.started_at for each in judges), default=None)


def _name(entry: Entry) -> _Name:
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
