"""Steps and parallel agents, kept by DBOS."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

from dbos import DBOS, WorkflowHandle
from dbos import error as dbos_error
from pydantic import TypeAdapter, ValidationError

from bot.core.delegation import Delegation, Report
from bot.core.disk import DISK_IS_FULL, is_full_disk
from bot.core.durable import Durable
from bot.core.errors import CapError, GatecrewError, GoneError, OutageError
from bot.core.estimate import in_waves
from bot.core.values import MAX_AGENTS_AT_ONCE, Json
from bot.server.draining import STEPS
from bot.server.pause import BRAKE, WAS_HELD
from bot.store.database import DATABASE_FAULTS, cause_of

log = logging.getLogger(__name__)

T = TypeVar("T")
_KINDS = {"outage": OutageError, "cap": CapError, "gone": GoneError, "other": GatecrewError}
# Results that the database has yet to take, by job and step. One may have been paid for.
_unsaved: dict[tuple[str | None, int | None], Json] = {}

# The step in which a turn looks at the head, and those that publish on the strength of it.
_LOOK, _PUBLISHING = "locate", ("send", "post", "push", "finish")
# A finished call must not stay booked at its worst case, nor a write that is on record wait.
_DESPITE_A_PAUSE = ("settle", "post", "push")


class Outgrown(BaseException):
    """The job's recorded steps are another release's, and are not those that this one takes."""


class Checkpoints(Durable):
    def __init__(self, start_agent: Callable[[Delegation], WorkflowHandle[Json | None]]) -> None:
        self._start_agent = start_agent
        self._has_looked = False  # stays so if the look is only replayed

    def step(self, name: str, shape: object, action: Callable[[], T]) -> T:
        def on_a_fresh_look() -> T:
            if name == _LOOK:
                self._has_looked = True
            elif name in _PUBLISHING and (WAS_HELD.get() or not self._has_looked):
                raise OutageError("This turn was interrupted, so a new one looks again.", wait=0)
            return action()

        return step(name, shape, on_a_fresh_look)

    def sleep(self, seconds: float) -> None:
        with _recording():
            DBOS.sleep(seconds)

    def parallel(self, delegations: Sequence[Delegation]) -> list[Report]:
        reports = []
        for wave in in_waves(delegations, MAX_AGENTS_AT_ONCE):
            with _recording():
                agents = list(map(self._start_agent, wave))
                results = [agent.get_result() for agent in agents]
            reports += [_read(Report, result) for result in results]
        return reports


def step(name: str, shape: object, action: Callable[[], T]) -> T:
    place = None

    def attempt() -> Json:
        nonlocal place
        place = (DBOS.workflow_id, DBOS.step_id)
        if place not in _unsaved:
            with _recording():
                _unsaved[place] = _outcome(shape, action)
        return _unsaved[place]

    if name not in _DESPITE_A_PAUSE:
        with _recording():
            BRAKE.get().wait()
    with STEPS.entered(), _recording():
        outcome = DBOS.run_step({"name": name}, attempt)
    if place:
        del _unsaved[place]
    if "error" in outcome:
        raise _KINDS[outcome["error"]](*outcome["arguments"])
    value: T = _read(shape, outcome["value"])
    return value


def _outcome(shape: object, action: Callable[[], object]) -> Json:
    """Expected errors are stored as values, since JSON would not bring back their types."""
    try:
        return {"value": _adapter(shape).dump_python(action(), mode="json")}
    except GatecrewError as error:
        kind = next(name for name, kind in _KINDS.items() if isinstance(error, kind))
        details = [error.wait] if isinstance(error, OutageError) else []
        return {"error": kind, "arguments": [str(error), *details]}
    except OSError as error:
        if not is_full_disk(error):
            raise
        return {"error": "outage", "arguments": [DISK_IS_FULL]}


def _read(shape: object, stored: object) -> Any:
    try:
        return _adapter(shape).validate_python(stored)
    except ValidationError as error:
        raise Outgrown from error


@cache
def _adapter(shape: Any) -> TypeAdapter[Any]:
    return TypeAdapter(shape)


@contextmanager
def _recording() -> Iterator[None]:
    """A job that loses the database waits for it, and is then replayed as after a crash."""
    try:
        yield
    except dbos_error.DBOSUnexpectedStepError as error:
        raise Outgrown from error
    except DATABASE_FAULTS as error:
        log.warning("A job waits for the database (%s).", cause_of(error))
        # Thus DBOS records no failure, and the heartbeat finds the job pending and resumes it.
        raise dbos_error.DBOSWorkflowConflictIDError(str(DBOS.workflow_id)) from None
