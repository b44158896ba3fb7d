"""The HTTP front: routes each request, applies a test's interference, and keeps the record."""

from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from flask import Flask, Response, g, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

from bot.simulator.github import log_store, smart_http
from bot.simulator.github.api import access, checks, ci, graph, issues, pulls, reviews, threads
from bot.simulator.github.interference import Interference
from bot.simulator.github.refusal import Refusal
from bot.simulator.github.site import Site

BESIDE_THE_API = (log_store, smart_http)


@dataclass(frozen=True)
class Exchange:
    """One API request and its answer. Git's and the log store's traffic is not recorded."""

    method: str
    path: str
    """As sent, so still percent-encoded."""
    query: dict[str, str]
    request: Any
    status: int
    response: Any
    endpoint: str | None
    """The view that the path leads to. None if the stand-in has no such route."""


class Web(Flask):
    def __init__(self, site: Site, interference: Interference) -> None:
        super().__init__(__name__, static_folder=None)
        self.site = site
        self.interference = interference
        self.exchanges: list[Exchange] = []
        for module in (access, checks, ci, graph, issues, pulls, reviews, threads, *BESIDE_THE_API):
            self.register_blueprint(module.routes)
        self.register_error_handler(Refusal, _refuse)
        self.register_error_handler(HTTPException, _refuse_as_json)
        self.after_request(self._record)

    def dispatch_request(self) -> ResponseReturnValue:
        g.site = self.site
        request.get_data()  # A slow client must not hold the lock.
        self.interference.run_callback(request.method, request.path)
        failure = self.interference.failures.spring(request.method, request.path)
        if failure is None:
            return self._take_effect()
        if failure.after_effect:
            self._take_effect()
        raise Refusal(failure.status, "This failure was arranged by the test")

    def _take_effect(self) -> ResponseReturnValue:
        with nullcontext() if _is_git() else self.site.lock:
            return super().dispatch_request()

    def _record(self, response: Response) -> Response:
        if request.blueprint not in [module.routes.name for module in BESIDE_THE_API]:
            exchange = Exchange(
                method=request.method,
                path=urlsplit(request.environ["RAW_URI"]).path,
                query=request.args.to_dict(),
                request=request.get_json(force=True, silent=True),
                status=response.status_code,
                response=response.get_json(silent=True),
                endpoint=request.endpoint,
            )
            self.exchanges.append(exchange)
        return response


def _is_git() -> bool:
    return request.blueprint == smart_http.routes.name


def _refuse(refusal: Refusal) -> ResponseReturnValue:
    body: dict[str, object] = {"message": refusal.message, "status": str(refusal.status)}
    if refusal.errors:
        body["errors"] = [{"code": "custom", "message": error} for error in refusal.errors]
    # Git offers its credentials only once it has been asked for them.
    challenge = {"WWW-Authenticate": 'Basic realm="GitHub"'} if refusal.status == 401 else {}
    return body, refusal.status, challenge


def _refuse_as_json(error: HTTPException) -> ResponseReturnValue:
    return _refuse(Refusal(error.code or 500, error.name))
