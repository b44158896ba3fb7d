"""The HTTP front: routes each request, applies a test's interference, and keeps the record."""

import re
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from flask import Flask, Response, g, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

from bot.simulator.github import app_pages, log_store, smart_http
from bot.simulator.github.api import (
    access,
    checks,
    ci,
    deliveries,
    graph,
    issues,
    labels,
    pulls,
    reviews,
    threads,
)
from bot.simulator.github.interference import Interference
from bot.simulator.github.refusal import Refusal
from bot.simulator.github.site import Site

API = (access, checks, ci, deliveries, graph, issues, labels, pulls, reviews, threads)
BESIDE_THE_API = (app_pages, log_store, smart_http)
NOT_CONTENT = re.compile(r"/graphql|.*/issues/\d+/labels")
REPOSITORY_NAME = re.compile(r"^/repos/([^/]+/[^/]+)|^/([^/]+/[^/]+)\.git/")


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
        for module in (*API, *BESIDE_THE_API):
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
        if _is_metered():
            is_query = request.path == "/graphql" and b"mutation" not in request.get_data()
            is_content = request.method == "POST" and not NOT_CONTENT.fullmatch(request.path)
            is_write = request.method != "GET" and not is_query
            self.site.meter.charge(is_write=is_write, is_content=is_content)
        with nullcontext() if _is_git() else self.site.lock:
            return self._redirection() or super().dispatch_request()

    def _redirection(self) -> ResponseReturnValue | None:
        """GitHub's own leads to the repository's id, and this one to its new name."""
        match = REPOSITORY_NAME.match(request.path)
        name = (match[1] or match[2]) if match else ""
        if name in self.site.repositories or not (repo := self.site.former_names.get(name)):
            return None
        url = self.site.url + request.environ["RAW_URI"].replace(name, repo.full_name, 1)
        status = 301 if request.method == "GET" else 307
        return {"message": "Moved Permanently", "url": url}, status, {"Location": url}

    def _record(self, response: Response) -> Response:
        if _is_metered():
            response.headers.update(self.site.meter.headers)
        if _is_api():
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


def _is_api() -> bool:
    return request.blueprint not in [module.routes.name for module in BESIDE_THE_API]


def _is_metered() -> bool:
    """What the App asks in its own name does not count against the installation."""
    return _is_api() and not request.path.startswith("/app")


def _is_git() -> bool:
    return request.blueprint == smart_http.routes.name


def _refuse(refusal: Refusal) -> ResponseReturnValue:
    body: dict[str, object] = {"message": refusal.message, "status": str(refusal.status)}
    if refusal.errors:
        body["errors"] = [{"code": "custom", "message": error} for error in refusal.errors]
    # Git offers its credentials only once it has been asked for them.
    challenge = {"WWW-Authenticate": 'Basic realm="GitHub"'} if refusal.status == 401 else {}
    return body, refusal.status, challenge | refusal.headers


def _refuse_as_json(error: HTTPException) -> ResponseReturnValue:
    return _refuse(Refusal(error.code or 500, error.name))
