"""One accepted request, and its answer as a whole message or as a stream of events."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

from bot.simulator.model.cache import Usage
from bot.simulator.model.prompt import thinking_after, tokens_in
from bot.simulator.model.replies import ToolCall, Turn
from bot.simulator.model.schema import Json

DELTAS_PER_BLOCK = 3


@dataclass(frozen=True)
class Exchange:
    request: Json
    usage: Usage
    """What the client has been told so far; all zero after an HTTP error."""
    order: int
    """Its place among the responses, by when they started, from 0."""

    def opening(self) -> Json:
        """The message as `message_start` carries it."""
        return {
            "id": f"msg_{self.order:06}",
            "type": "message",
            "role": "assistant",
            "model": self.request["model"],
            "content": [],
            **_ending(None),
            "usage": _usage(self.usage),
        }

    def finish(self, turn: Turn, prompt_digest: str) -> Json:
        """The whole message. Its output is billed only if the turn reaches a stop reason."""
        thinking = [thinking_after(prompt_digest)] if turn.thinks else []
        content = [self._block(part, index) for index, part in enumerate(turn.content)]
        if turn.stop_reason:
            self.usage.output_tokens = self._output_tokens(turn, content)
        return self.opening() | {"content": thinking + content} | _ending(turn.stop_reason)

    def _block(self, part: str | ToolCall, index: int) -> Json:
        if isinstance(part, str):
            return {"type": "text", "text": part}
        return {
            "type": "tool_use",
            "id": f"toolu_{self.order:06}_{index}",
            "name": part.name,
            "input": part.input,
            "caller": {"type": "direct"},
        }

    def _output_tokens(self, turn: Turn, content: list[Json]) -> int:
        if turn.output_tokens is not None:
            return turn.output_tokens
        if turn.stop_reason == "max_tokens":
            return int(self.request["max_tokens"])
        return tokens_in(sum(len(block.get("text") or json.dumps(block)) for block in content))


def events_after_start(message: Json) -> Iterator[Json]:
    stop_reason, blocks = message["stop_reason"], message["content"]
    for index, block in enumerate(blocks):
        is_last = index == len(blocks) - 1
        start, deltas = _split(block, unfinished=is_last and stop_reason in ("max_tokens", None))
        yield {"type": "content_block_start", "index": index, "content_block": start}
        for delta in deltas:
            yield {"type": "content_block_delta", "index": index, "delta": delta}
        if stop_reason or not is_last:
            yield {"type": "content_block_stop", "index": index}
    if stop_reason:
        usage = {"output_tokens": message["usage"]["output_tokens"]}
        yield {"type": "message_delta", "delta": _ending(stop_reason), "usage": usage}
        yield {"type": "message_stop"}


def _split(block: Json, *, unfinished: bool) -> tuple[Json, list[Json]]:
    """A block as it starts, and the deltas that fill it."""
    if block["type"] == "thinking":
        signature = {"type": "signature_delta", "signature": block["signature"]}
        return block | {"signature": ""}, [signature]
    if block["type"] == "text":
        deltas = [{"type": "text_delta", "text": piece} for piece in _pieces(block["text"])]
        return block | {"text": ""}, deltas
    text = json.dumps(block["input"])
    if unfinished:
        # The cut most likely to fool a client: a lenient parser still finds every field.
        text = text.removesuffix("}")
    deltas = [{"type": "input_json_delta", "partial_json": piece} for piece in _pieces(text)]
    return block | {"input": {}}, deltas


def _pieces(text: str) -> list[str]:
    size = len(text) // DELTAS_PER_BLOCK + 1
    return [text[at : at + size] for at in range(0, len(text), size)]


def _ending(stop_reason: str | None) -> Json:
    refusal = {"type": "refusal", "category": "cyber", "explanation": None}
    return {
        "stop_reason": stop_reason,
        "stop_sequence": None,
        "stop_details": refusal if stop_reason == "refusal" else None,
    }


def _usage(usage: Usage) -> Json:
    return {
        "input_tokens": usage.input_tokens,
        "cache_read_input_tokens": usage.cache_read_input_tokens,
        "cache_creation_input_tokens": usage.cache_creation_input_tokens,
        "cache_creation": {
            "ephemeral_5m_input_tokens": usage.ephemeral_5m_input_tokens,
            "ephemeral_1h_input_tokens": usage.ephemeral_1h_input_tokens,
        },
        "output_tokens": usage.output_tokens,
        "service_tier": "standard",
    }
