"""Steps and parallel agents, kept by DBOS."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, TypeVar

from dbos import DBOS, WorkflowHandle
from pydantic import TypeAdapter

from bot.core.delegation import Delegation, Report
from bot.core.durable import Durable
from bot.core.errors import CapError, GatecrewError, GoneError, OutageError
from bot.core.estimate import in_waves
from bot.core.values import MAX_AGENTS_AT_ONCE, Json

T = TypeVar("T")
_KINDS = {"outage": OutageError, "cap": CapError, "gone": GoneError, "other": GatecrewError}


@cache
def _adapter(shape: Any) -> TypeAdapter[Any]:
    return TypeAdapter(shape)


class Checkpoints(Durable):
    def __init__(self, start_agent: Callable[[Delegation], WorkflowHandle[Json]]) -> None:
        self._start_agent = start_agent

    def step(self, name: str, shape: object, action: Callable[[], T]) -> T:
        return step(name, shape, action)

    def sleep(self, seconds: float) -> None:
        DBOS.sleep(seconds)

    def parallel(self, delegations: Sequence[Delegation]) -> list[Report]:
        reports = []
        for wave in in_waves(delegations, MAX_AGENTS_AT_ONCE):
            agents = list(map(self._start_agent, wave))
            reports += [Report.model_validate(agent.get_result()) for agent in agents]
        return reports


def step(name: str, shape: object, action: Callable[[], T]) -> T:
    """Expected errors are stored as values, since JSON would not bring back their types."""

    def attempt() -> Json:
        try:
            return {"value": _adapter(shape).dump_python(action(), mode="json")}
        except GatecrewError as error:
            kind = next(name for name, kind in _KINDS.items() if isinstance(error, kind))
            details = [error.wait] if isinstance(error, OutageError) else []
            return {"error": kind, "arguments": [str(error), *details]}

    outcome = DBOS.run_step({"name": name}, attempt)
    if "error" in outcome:
        raise _KINDS[outcome["error"]](*outcome["arguments"])
    value: T = _adapter(shape).validate_python(outcome["value"])
    return value
