"""One streamed call to the Messages API."""

import json
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import anthropic

from bot.core.budget import Usage
from bot.core.errors import GatecrewError, OutageError
from bot.model.messages import Prompt, Reply, UnbilledError
from bot.model.turnstile import Turnstile

# A token is at least a byte. For a small prompt that bound is close enough, and saves a request.
_SMALL_PROMPT_BYTES = 100_000
_FRAMING_TOKENS = 1_000


class Model:
    def __init__(self, api_key: str, base_url: str | None = None) -> None:
        self._client = anthropic.Anthropic(api_key=api_key, base_url=base_url)
        self._turnstile = Turnstile()

    def input_ceiling(self, prompt: Prompt) -> int:
        """The most input tokens that the call could be billed for."""
        request = _request(prompt)
        size = len(json.dumps(request))
        if size > _SMALL_PROMPT_BYTES:
            with _explained(prompt.model, UnbilledError):
                size = self._client.messages.count_tokens(**request).input_tokens
        return size + _FRAMING_TOKENS

    def reply(self, prompt: Prompt) -> Reply:
        request = _request(prompt)
        request.update(max_tokens=prompt.max_tokens, cache_control={"type": "ephemeral"})
        with ExitStack() as opened:
            with (
                self._turnstile.entered(prompt.shared_prefix),
                _explained(prompt.model, UnbilledError),
            ):
                stream = opened.enter_context(self._client.messages.stream(**request))
                # From its first event a reply is billed, and its cache entry can be read.
                if next(iter(stream), None) is None:
                    raise UnbilledError(
                        "What answered is no Messages API. Check ANTHROPIC_BASE_URL."
                    )
            with _explained(prompt.model, OutageError):
                message = stream.get_final_message()
        return Reply(
            content=[block.to_dict(mode="json", exclude_none=True) for block in message.content],
            stop_reason=message.stop_reason,
            usage=Usage(
                uncached_tokens=message.usage.input_tokens,
                cache_write_tokens=message.usage.cache_creation_input_tokens or 0,
                cache_read_tokens=message.usage.cache_read_input_tokens or 0,
                output_tokens=message.usage.output_tokens,
            ),
        )


def _request(prompt: Prompt) -> dict[str, Any]:
    request = {key: getattr(prompt, key) for key in ("model", "system", "tools", "messages")}
    return {**request, "output_config": {"effort": prompt.effort}}


@contextmanager
def _explained(model: str, kind: type[GatecrewError]) -> Iterator[None]:
    try:
        yield
    except anthropic.APIStatusError as error:
        detail = error.api_message or f"status {error.status_code}"
        raise kind(f"The model call failed ({detail}). {_next_step(error, model)}") from None
    except anthropic.APIConnectionError:
        raise kind(
            "The connection to the model failed. Check the network and ANTHROPIC_BASE_URL."
        ) from None
    except ValueError:
        raise kind("The model's reply was malformed. Try again.") from None


def _next_step(error: anthropic.APIStatusError, model: str) -> str:
    if error.status_code in (401, 403):
        return "Check ANTHROPIC_API_KEY."
    if error.status_code == 404:
        return f"Check ANTHROPIC_BASE_URL, and that the account may use {model}."
    if "spend_limit" in (error.error_code or ""):
        return "Raise the Anthropic account's spend limit."
    if error.status_code in (400, 413):
        return "Deal with that cause, then try again."
    return "Try again in a few minutes."
