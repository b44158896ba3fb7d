"""Reading a request body as the model would."""

from typing import Any

from bot.simulator.model.schema import Json, as_blocks


def opening_text(request: Json) -> str:
    """The system text and the first user message."""
    parts = _text_of(request.get("system", "")), _text_of(request["messages"][0]["content"])
    return "\n".join(filter(None, parts))


def last_results(request: Json) -> list[tuple[str, bool]]:
    """The text of each tool result in the last message, and whether it is an error."""
    return [
        (_text_of(block.get("content", "")), block.get("is_error", False))
        for block in as_blocks(request["messages"][-1]["content"])
        if block["type"] == "tool_result"
    ]


def _text_of(content: Any) -> str:
    return "\n".join(block["text"] for block in as_blocks(content) if block["type"] == "text")
