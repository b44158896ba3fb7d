"""One model call: held to the caps, paid for once, and made again after a passing fault."""

from collections.abc import Callable
from functools import partial
from math import ceil

from bot.agents.bench import Bench
from bot.core.budget import Spend, worst_case
from bot.core.delegation import Delegation
from bot.core.errors import GatecrewError, OutageError
from bot.core.patience import Fault
from bot.core.shelf import shelf_name
from bot.core.values import Value
from bot.model.messages import BrokenReplyError, Prompt, Reply

SECONDS_BETWEEN_LOOKS = 2  # at whether the work is called off, or there is room under a cap
_FIRST_WAIT_FOR_ROOM = 0.1


class _Answered(Value):
    reply: Reply
    entry: int
    cost: Spend


class ModelCall:
    def __init__(
        self,
        bench: Bench,
        delegation: Delegation,
        prompt: Prompt,
        progress: Callable[[str], None],
        write_up: Callable[[], None],
    ) -> None:
        self._bench, self._delegation, self._prompt = bench, delegation, prompt
        self._progress, self._write_up = progress, write_up
        self._step = bench.durable.step
        self._faults: list[Fault] = []

    def reply(self) -> Reply:
        try:
            answered = self._patiently()
        except GatecrewError:
            self._tell(is_delayed=False)
            raise
        # A step of its own, so that a failure of the database cannot lose the reply.
        self._step("settle", None, lambda: self._bench.ledger.settle(answered.entry, answered.cost))
        self._tell(is_delayed=False)
        return answered.reply

    def _patiently(self) -> _Answered:
        while isinstance(outcome := self._when_there_is_room(), Fault):
            self._faults.append(outcome)
            seconds = self._bench.patience.wait_after(self._faults)
            if len(self._faults) == 1:
                self._tell(is_delayed=True)
            self._progress(f"waiting {ceil(seconds)} s for the model. {outcome.reason}")
            self._sleep(seconds)
        return outcome

    def _when_there_is_room(self) -> _Answered | Fault:
        seconds = _FIRST_WAIT_FOR_ROOM
        while not (outcome := self._step("model", _Answered | Fault | None, self._attempt)):
            if seconds == _FIRST_WAIT_FOR_ROOM:
                self._progress("waiting for other calls to leave room under the spend cap")
            self._bench.durable.sleep(seconds)
            seconds = min(seconds * 2, SECONDS_BETWEEN_LOOKS)
        return outcome

    def _sleep(self, seconds: float) -> None:
        naps = ceil(seconds / SECONDS_BETWEEN_LOOKS)
        for _ in range(naps):
            self._step("halted", None, self._mind_halt)
            self._bench.durable.sleep(seconds / naps)

    def _mind_halt(self) -> None:
        if self._bench.is_halted():
            raise GatecrewError("The work was called off.")

    def _tell(self, *, is_delayed: bool) -> None:
        if self._faults:
            agent = shelf_name(self._delegation)
            self._step("tell", None, partial(self._bench.tell_of_delay, agent, is_delayed))

    def _attempt(self) -> _Answered | Fault | None:
        """None if calls that are under way hold the room that this one needs."""
        self._mind_halt()
        self._write_up()
        try:
            return self._metered()
        except BrokenReplyError as error:
            return Fault(reason=str(error), is_billed=True)
        except OutageError as error:
            return Fault(reason=str(error), retry_after=error.wait or 0)

    def _metered(self) -> _Answered | None:
        """Reserve the worst case first. A call whose cost is never learnt stays booked at that."""
        ledger, model, prompt = self._bench.ledger, self._bench.model, self._prompt
        price = self._bench.prices.of(prompt.model)
        worst = worst_case(price, model.input_ceiling(prompt), prompt.max_tokens)
        entry = ledger.reserve(self._delegation.limits.account, self._delegation.role, worst)
        if entry is None:
            return None
        self._progress("thinking")
        try:
            reply = model.reply(prompt)
        except GatecrewError as error:
            ledger.settle(entry, Spend(cost_usd=worst * isinstance(error, BrokenReplyError)))
            raise
        return _Answered(reply=reply, entry=entry, cost=Spend.of(reply.usage, price))
