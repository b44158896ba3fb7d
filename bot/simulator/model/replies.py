"""What a script can answer with: turns of the model, and the ways a call goes wrong."""

from dataclasses import dataclass, replace
from typing import Any, TypeAlias

from bot.simulator.model.schema import Json


@dataclass(frozen=True)
class ToolCall:
    name: str
    input: Json


@dataclass(frozen=True)
class Turn:
    content: tuple[str | ToolCall, ...] = ()
    stop_reason: str | None = "end_turn"
    thinks: bool = True
    output_tokens: int | None = None


@dataclass(frozen=True)
class StreamError:
    type: str


@dataclass(frozen=True)
class HttpError:
    status: int
    type: str
    error_code: str | None
    retry_after: str | None = None


Streamed: TypeAlias = Turn | StreamError


def call(name: str, /, **input: Any) -> Turn:
    return Turn((ToolCall(name, input),), stop_reason="tool_use")


def say(text: str) -> Turn:
    return Turn((text,))


def together(*calls: Turn) -> Turn:
    """Several calls in one turn. A `say` may be among them."""
    content = tuple(part for turn in calls for part in turn.content)
    uses_tools = any(isinstance(part, ToolCall) for part in content)
    return Turn(content, stop_reason="tool_use" if uses_tools else "end_turn")


def thinking_only() -> Turn:
    return Turn()


def empty() -> Turn:
    """No content at all, not even thinking, so the turn cannot be sent back."""
    return Turn(thinks=False)


def refusal() -> Turn:
    return Turn(stop_reason="refusal")


def cut_off(reply: Turn) -> Turn:
    """The reply runs into `max_tokens`, and is billed for all of them."""
    return replace(reply, stop_reason="max_tokens")


def ends_early(reply: Turn) -> Turn:
    """The stream closes cleanly inside the last block, with no stop reason."""
    return replace(reply, stop_reason=None)


def costing(reply: Turn, *, output_tokens: int) -> Turn:
    return replace(reply, output_tokens=output_tokens)


def stream_error(type: str = "overloaded_error") -> StreamError:
    """An error event inside a response that began with status 200."""
    return StreamError(type)


def http_error(
    status: int, type: str, error_code: str | None = None, *, retry_after: str | None = None
) -> HttpError:
    return HttpError(status, type, error_code, retry_after)
