"""The supervisor's calls, made into delegations. It gets the summaries; the work stays here."""

from pydantic import ValidationError

from bot.agents.loop import ToolResult
from bot.agents.research_roles import DELEGATES, Delegate
from bot.core.delegation import Delegation, Note
from bot.core.durable import Durable
from bot.core.errors import GatecrewError
from bot.core.inquiry import Inquiry
from bot.core.research import MAX_DELEGATIONS, Errand, notes_from, refusal
from bot.core.values import Json, explain


class Team:
    """Its state comes only from recorded replies and reports, so a replay makes it again."""

    def __init__(self, durable: Durable, inquiry: Inquiry) -> None:
        self._durable = durable
        self._inquiry = inquiry
        self.errands: dict[str, Errand] = {}  # by the id of the call that asked for each

    def answer(self, calls: list[Json]) -> dict[str, ToolResult]:
        refused, accepted = {}, {}
        for call in calls:
            try:
                order = self._admit(call)
            except GatecrewError as error:
                refused[call["id"]] = ToolResult(text=str(error), failed=True)
            else:
                accepted[call["id"]] = self._delegation(order)
        reports = self._durable.parallel(list(accepted.values()))
        for call_id, report in zip(accepted, reports, strict=True):
            self.errands[call_id] = self.errands[call_id].after(report)
        return refused | {call_id: self._result(self.errands[call_id]) for call_id in accepted}

    def _admit(self, call: Json) -> Delegate:
        if call["name"] not in DELEGATES:
            raise GatecrewError(f"You have no tool named {call['name']}.")
        try:
            order = DELEGATES[call["name"]].model_validate(call["input"])
        except ValidationError as error:
            raise GatecrewError(explain(error)) from None
        if reason := refusal(order.to.name, order, list(self.errands.values())):
            raise GatecrewError(reason)
        name = f"D{len(self.errands) + 1}"
        self.errands[call["id"]] = Errand(id=name, role=order.to.name, objective=order.objective)
        return order

    def _delegation(self, order: Delegate) -> Delegation:
        notes = notes_from([item for item in self.errands.values() if item.id in order.draws_on])
        if order.leads:
            notes.append(Note(author="the supervisor", text=order.leads))
        usual = order.to.consult(self._inquiry, *notes)
        return usual.but(objective=order.objective, output=order.output)

    def _result(self, errand: Errand) -> ToolResult:
        said = errand.work.summary if errand.work else errand.failure
        left = MAX_DELEGATIONS - len(self.errands)
        text = f"{errand.id}, with {left} of {MAX_DELEGATIONS} delegations left:\n{said}"
        return ToolResult(text=text, failed=not errand.work)
