"""An agent's account of its work, for the journal."""

from contextlib import suppress

from pydantic import ValidationError

from bot.agents.bench import Bench
from bot.agents.roles import TOOLS
from bot.core.delegation import Delegation, Report
from bot.core.stints import ToolCall, stint_for
from bot.core.values import Json


class Diary:
    """It is made from steps' results and written whole, so a replay writes the same again."""

    def __init__(self, bench: Bench, delegation: Delegation, *, resumed: bool) -> None:
        self._journal, self._step = bench.journal, bench.durable.step
        self._run = delegation.limits.account.run
        self._stint = stint_for(delegation, resumed=resumed)

    def add(self, call: Json, result: str, *, failed: bool) -> None:
        if self._journal:
            made = ToolCall.of(call["name"], _subject(call), result, failed=failed)
            self._stint = self._stint.calling(made)

    def write_up(self) -> None:
        """Within a step: that of each model call, so tool calls cost no write of their own."""
        if self._journal:
            self._journal(self._run, self._stint)

    def close(self, report: Report) -> None:
        if self._journal:
            self._stint = self._stint.ended(report)
            self._step("journal", None, self.write_up)


def _subject(call: Json) -> str:
    with suppress(KeyError, ValidationError):  # the call's result says what was wrong with it
        return TOOLS[call["name"]].model_validate(call["input"]).subject
    return ""
