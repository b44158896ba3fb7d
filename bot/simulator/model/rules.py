"""What a well-formed request can still get wrong. Each rule raises the service's error."""

from collections import Counter
from collections.abc import Iterable

from bot.simulator.model.catalog import limits_of
from bot.simulator.model.errors import invalid
from bot.simulator.model.prompt import Prompt, thinking_after
from bot.simulator.model.schema import Conversation, Message, Thinking, ToolResult, ToolUse

MAX_BREAKPOINTS = 4


def check_conversation(prompt: Prompt) -> None:
    conversation = prompt.conversation
    limits_of(conversation.model)
    if names := _repeated(tool.name for tool in conversation.tools):
        raise invalid(f"tools: names must be unique, but these repeat: {names}")
    if (marks := len(prompt.breakpoints)) > MAX_BREAKPOINTS:
        raise invalid(f"At most {MAX_BREAKPOINTS} blocks may have cache_control; found {marks}.")
    if conversation.messages[-1].role == "assistant":
        raise invalid("Assistant prefill is not supported: the last message must be the user's.")
    _check_tool_results(conversation)
    _check_history(prompt)


def check_size(prompt: Prompt, max_tokens: int) -> None:
    limits = limits_of(prompt.conversation.model)
    if max_tokens > limits.output:
        raise invalid(f"max_tokens: {max_tokens} > {limits.output}, the most this model can write")
    if prompt.tokens > limits.context:
        raise invalid(f"prompt is too long: {prompt.tokens} tokens > {limits.context} maximum")


def _check_tool_results(conversation: Conversation) -> None:
    asked: set[str] = set()
    for index, message in enumerate(conversation.messages):
        if problem := _problem_with_results(message, asked):
            raise invalid(f"messages.{index}: {problem}")
        asked = {block.id for block in message.content if isinstance(block, ToolUse)}


def _problem_with_results(message: Message, asked: set[str]) -> str | None:
    answered = [block.tool_use_id for block in message.content if isinstance(block, ToolResult)]
    if ids := _repeated(answered):
        return f"more than one tool_result for {ids}"
    if ids := sorted(set(answered) - asked):
        return f"tool_result without a tool_use in the previous message: {ids}"
    if ids := sorted(asked - set(answered)):
        return f"tool_use without a tool_result in the very next message: {ids}"
    if any(isinstance(block, ToolResult) for block in message.content[len(answered) :]):
        return "tool_result blocks must come ahead of any text"
    return None


def _check_history(prompt: Prompt) -> None:
    for index, message in enumerate(prompt.conversation.messages):
        if message.role != "assistant":
            continue
        first, *rest = message.content
        if not isinstance(first, Thinking) or any(isinstance(block, Thinking) for block in rest):
            raise invalid(f"messages.{index}: a reply must keep its one thinking block, in front")
        if first.model_dump() != thinking_after(prompt.digest_before_message[index]):
            raise invalid(
                f"messages.{index}.content.0: invalid signature. The thinking block, or the "
                "system, tools or messages before it, changed after it was written."
            )


def _repeated(values: Iterable[str]) -> list[str]:
    return [value for value, count in Counter(values).items() if count > 1]
