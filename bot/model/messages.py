"""A call to the model and its reply, as plain data that can be stored and replayed unchanged."""

import json
from dataclasses import dataclass

from bot.core.budget import Usage
from bot.core.config import Effort
from bot.core.errors import GatecrewError
from bot.core.values import Json, Value


class BrokenReplyError(GatecrewError):
    """A reply began, and so is billed, but never ended. Any other failed call costs nothing."""


@dataclass(frozen=True)
class Prompt:
    model: str
    effort: Effort
    max_tokens: int
    system: str
    tools: list[Json]
    messages: list[Json]

    @property
    def shared_prefix(self) -> str | None:
        """The opening that another agent may be about to send too, if it is marked for caching."""
        first = self.messages[0]["content"][0]
        if len(self.messages) > 1 or "cache_control" not in first:
            return None
        return json.dumps([self.model, self.effort, self.system, self.tools, first])


class Reply(Value):
    content: list[Json]
    stop_reason: str | None
    usage: Usage

    @property
    def calls(self) -> list[Json]:
        return [block for block in self.content if block["type"] == "tool_use"]
