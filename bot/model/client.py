"""One streamed call to the Messages API. Waiting out its faults is left to the caller."""

import json
import re
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from email.utils import parsedate_to_datetime
from typing import Any

import anthropic
from anthropic.lib.streaming import MessageStream
from anthropic.types import Message

from bot.core.budget import Usage
from bot.core.errors import CapError, GatecrewError, OutageError
from bot.model.messages import BrokenReplyError, Prompt, Reply
from bot.model.turnstile import Turnstile

# A token is at least a byte. For a small prompt that bound is close enough, and saves a request.
_SMALL_PROMPT_BYTES = 100_000
_FRAMING_TOKENS = 1_000
_PASSING = (200, 408, 409, 429)  # an error inside a stream comes with 200
_PROBE_SECONDS = 20
_NO_API = "What answered is no Messages API. Check ANTHROPIC_BASE_URL."


class Model:
    def __init__(self, api_key: str, base_url: str | None = None) -> None:
        self._client = anthropic.Anthropic(api_key=api_key, base_url=base_url, max_retries=0)
        self._turnstile = Turnstile()

    def input_ceiling(self, prompt: Prompt) -> int:
        """The most input tokens that the call could be billed for."""
        request = _request(prompt)
        size = len(json.dumps(request))
        if size > _SMALL_PROMPT_BYTES:
            with _explained(prompt.model):
                size = self._client.messages.count_tokens(**request).input_tokens
        return size + _FRAMING_TOKENS

    def objection_to(self, model: str) -> str | None:
        """Why the service refuses this model, if it does. Counting tokens costs nothing."""
        with _explained(model):
            try:
                count = self._client.messages.count_tokens(
                    model=model,
                    messages=[{"role": "user", "content": "Hello."}],
                    output_config={"effort": "high"},
                    timeout=_PROBE_SECONDS,
                )
            except (anthropic.BadRequestError, anthropic.NotFoundError) as error:
                reason = error.api_message
                if not reason or (error.status_code == 404 and model not in reason):
                    raise GatecrewError(_NO_API) from None
                return reason
        if not getattr(count, "input_tokens", None):
            raise GatecrewError(_NO_API)
        return None

    def reply(self, prompt: Prompt) -> Reply:
        request = _request(prompt)
        request.update(max_tokens=prompt.max_tokens, cache_control={"type": "ephemeral"})
        with ExitStack() as opened:
            with self._turnstile.entered(prompt.shared_prefix), _explained(prompt.model):
                stream = opened.enter_context(self._client.messages.stream(**request))
                _await_start(stream)
            message = _rest_of(stream, prompt.model)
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


def _await_start(stream: MessageStream) -> None:
    """From its first event a reply is billed, and its cache entry can be read."""
    if next(iter(stream), None) is not None:
        return
    if "event-stream" in stream.response.headers.get("content-type", ""):
        raise OutageError("The model's reply ended before it began.")
    raise GatecrewError(_NO_API)


def _rest_of(stream: MessageStream, model: str) -> Message:
    try:
        with _explained(model):
            message = stream.get_final_message()
    except GatecrewError as error:
        raise BrokenReplyError(str(error)) from None
    if not message.stop_reason:
        raise BrokenReplyError("The model's reply broke off.")
    return message


@contextmanager
def _explained(model: str) -> Iterator[None]:
    try:
        yield
    except anthropic.APIStatusError as error:
        raise _refusal(error, model) from None
    except anthropic.APIConnectionError:
        raise OutageError(
            "The connection to the model failed. Check the network and ANTHROPIC_BASE_URL."
        ) from None
    except ValueError:
        raise GatecrewError("The model's reply was malformed.") from None


def _refusal(error: anthropic.APIStatusError, model: str) -> GatecrewError:
    status = error.status_code
    what = f"The model call failed ({error.api_message or f'status {status}'})."
    if "spend_limit" in (error.error_code or ""):
        return CapError(f"{what} Raise the Anthropic account's spend limit.")
    if status in _PASSING or status >= 500:
        return OutageError(what, _retry_after(error.response.headers))
    if status in (401, 403):
        return GatecrewError(f"{what} Check ANTHROPIC_API_KEY.")
    if status == 404:
        return GatecrewError(
            f"{what} Check ANTHROPIC_BASE_URL, and that the account may use {model}."
        )
    return GatecrewError(f"{what} Deal with that cause, then try again.")


def _retry_after(headers: Mapping[str, str]) -> float | None:
    with suppress(KeyError, ValueError, OverflowError):
        text = headers["retry-after"]
        if re.fullmatch(r"[0-9]{1,12}(\.[0-9]+)?", text):
            return float(text)
        return max(parsedate_to_datetime(text).timestamp() - time.time(), 0)
    return None
