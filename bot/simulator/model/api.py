"""The server: admits a request, finds its scripted reply and keeps the record."""

import json
import secrets
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Self

from flask import Flask, Response, g, request
from pydantic_core import from_json
from werkzeug.exceptions import HTTPException, MethodNotAllowed, NotFound

from bot.simulator.loopback import serving
from bot.simulator.model.cache import PromptCache, Usage
from bot.simulator.model.errors import ApiError, invalid
from bot.simulator.model.exchange import Exchange, events_after_start
from bot.simulator.model.prompt import Prompt
from bot.simulator.model.reading import opening_text
from bot.simulator.model.replies import HttpError, Streamed, StreamError
from bot.simulator.model.rules import check_conversation, check_size
from bot.simulator.model.schema import Conversation, Json, MessageRequest
from bot.simulator.model.script import Answer, Reply, Script

MAX_REQUEST_BYTES = 32_000_000
FAULT_MESSAGE = "The script asked for this failure."


@dataclass(frozen=True)
class Refused:
    status: int
    reason: str
    request: Json | None
    """None when the refusal came before the body was read."""


class MessagesApi:
    """Serves the Messages API on loopback for the length of a `with` block.

    `clock` ages the prompt cache. `before_start` runs between a request's arrival and the start
    of its response, the time in which the cache entries it writes cannot yet be read.
    """

    url: str

    def __init__(
        self,
        *,
        clock: Callable[[], float] = time.monotonic,
        before_start: Callable[[], object] = lambda: None,
    ) -> None:
        self.key = f"sk-ant-simulated-{secrets.token_hex(16)}"
        self.exchanges: list[Exchange] = []
        self.refused: list[Refused] = []
        self._before_start = before_start
        self._cache = PromptCache(clock)
        self._scripts: dict[tuple[str, ...], Script] = {}
        self._lock = threading.Lock()
        self._running = ExitStack()

    def __enter__(self) -> Self:
        self.url = self._running.enter_context(serving(self._app()))
        return self

    def __exit__(self, *exc_info: object) -> None:
        self._running.close()

    def script(self, *cues: str) -> Script:
        """The replies for conversations whose opening contains all of `cues`.

        Where several scripts match, the newest one that has a reply gives it.
        """
        with self._lock:
            return self._scripts.setdefault(cues, Script())

    def _app(self) -> Flask:
        app = Flask(__name__)
        app.add_url_rule("/v1/messages", view_func=self._create, methods=["POST"])
        app.add_url_rule("/v1/messages/count_tokens", view_func=self._count, methods=["POST"])
        app.register_error_handler(ApiError, self._refuse)
        app.register_error_handler(NotFound, self._refuse_route)
        app.register_error_handler(MethodNotAllowed, self._refuse_route)
        return app

    def _count(self) -> Response:
        prompt = Prompt(Conversation.parse(self._admit()))
        check_conversation(prompt)
        return _json_response({"input_tokens": prompt.tokens})

    def _create(self) -> Response:
        body = self._admit()
        asked = MessageRequest.parse(body)
        prompt = Prompt(asked)
        check_conversation(prompt)
        check_size(prompt, asked.max_tokens)

        reply = self._next_reply(body)
        if isinstance(reply, HttpError):
            self._record(body, Usage())
            fault = ApiError(reply.status, reply.type, FAULT_MESSAGE, reply.error_code)
            return _error_response(fault, reply.retry_after)

        usage = self._cache.read(prompt)
        self._before_start()
        self._cache.write(prompt)
        exchange = self._record(body, usage)
        if asked.stream:
            events = self._events(exchange, reply, prompt)
            return Response(map(_server_sent, events), mimetype="text/event-stream")
        outcome = self._outcome(exchange, reply, prompt)
        if isinstance(outcome, ApiError):
            return _error_response(outcome)
        return _json_response(outcome)

    def _admit(self) -> Json:
        # Read first: answering while the client is still sending would break its connection.
        data = request.get_data()
        bearer = request.authorization.token if request.authorization else None
        if request.headers.get("x-api-key", bearer) != self.key:
            raise ApiError(401, "authentication_error", "The API key is missing or invalid.")
        if len(data) > MAX_REQUEST_BYTES:
            raise ApiError(413, "request_too_large", "The request is larger than 32 MB.")
        try:
            body = from_json(data, allow_inf_nan=False)
        except ValueError as error:
            raise invalid(f"The request body is not valid JSON: {error}") from None
        if not isinstance(body, dict):
            raise invalid("The request body must be a JSON object.")
        g.body = body
        return body

    def _next_reply(self, body: Json) -> Reply:
        opening = opening_text(body)
        with self._lock:
            spent = [cues for cues in self._scripts if all(cue in opening for cue in cues)]
            for cues in reversed(spent):
                if (reply := self._scripts[cues].take(body)) is not None:
                    return reply
        reason = f"{spent} ran out" if spent else f"no script matches {opening[:200]!r}"
        raise invalid(f"No scripted reply: {reason}.")

    def _record(self, body: Json, usage: Usage) -> Exchange:
        with self._lock:
            self.exchanges.append(Exchange(body, usage, order=len(self.exchanges)))
            return self.exchanges[-1]

    def _events(self, exchange: Exchange, answer: Answer, prompt: Prompt) -> Iterator[Json]:
        yield {"type": "message_start", "message": exchange.opening()}
        yield {"type": "ping"}
        outcome = self._outcome(exchange, answer, prompt)
        if isinstance(outcome, ApiError):
            yield outcome.body()
        else:
            yield from events_after_start(outcome)

    def _outcome(self, exchange: Exchange, answer: Answer, prompt: Prompt) -> Json | ApiError:
        try:
            reply = _resolve(answer, exchange.request)
        except Exception as error:
            # On a server thread, a failed assertion in a callable would otherwise go unseen.
            broken = invalid(f"The scripted reply failed: {error!r}")
            self.refused.append(Refused(broken.status, broken.message, exchange.request))
            return broken
        if isinstance(reply, StreamError):
            status = 529 if reply.type == "overloaded_error" else 500
            return ApiError(status, reply.type, FAULT_MESSAGE)
        return exchange.finish(reply, prompt.digest)

    def _refuse(self, error: ApiError) -> Response:
        self.refused.append(Refused(error.status, error.message, g.get("body")))
        return _error_response(error)

    def _refuse_route(self, _: HTTPException) -> Response:
        return self._refuse(ApiError(404, "not_found_error", f"{request.method} {request.path}"))


def _resolve(answer: Answer, body: Json) -> Streamed:
    reply = answer(body) if callable(answer) else answer
    if not isinstance(reply, Streamed):
        raise TypeError(f"expected content or a stream fault, got {reply!r}")
    return reply


def _json_response(body: Json, status: int = 200) -> Response:
    # Not jsonify, which sorts keys and so would reorder a tool's input.
    return Response(json.dumps(body), status, mimetype="application/json")


def _error_response(error: ApiError, retry_after: str | None = None) -> Response:
    response = _json_response(error.body(), error.status)
    response.headers.update({"retry-after": retry_after} if retry_after else {"retry-after-ms": 1})
    return response


def _server_sent(event: Json) -> bytes:
    return f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode()
