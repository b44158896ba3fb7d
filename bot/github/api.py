"""Requests to GitHub, with its failures turned into ours."""

import json
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import count
from typing import Any
from urllib.parse import parse_qs, urlsplit

from github import Auth, Github, GithubException
from requests import RequestException, Response, Session
from requests.exceptions import ProxyError, SSLError
from requests.utils import parse_header_links

from bot.core.access import RepositoryAccess
from bot.core.errors import GatecrewError, OutageError
from bot.core.pacing import RequestKind
from bot.core.values import Json
from bot.github.limits import Throttle, kind_of

log = logging.getLogger(__name__)

API_VERSION = "2022-11-28"
DOWNLOAD_TIMEOUT_SECONDS = 15
MAX_DOWNLOAD_BYTES = 64_000_000  # from a store that will not send just the end
# GitHub redirects a write to a renamed repository, and PyGithub would take that for success.
_MOVED = 307


class RefusedError(GatecrewError):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class Api:
    """For one thread only: PyGithub's client mixes up the responses of several."""

    def __init__(
        self,
        url: str,
        auth: Auth.Auth | None,
        throttle: Throttle,
        access: RepositoryAccess | None = None,
    ) -> None:
        # PyGithub's own retry would send a POST again that may already have landed.
        self._client = Github(
            auth=auth,
            base_url=url,
            retry=None,
            seconds_between_requests=None,
            seconds_between_writes=None,
            api_version=API_VERSION,
        )
        self._throttle = throttle
        self._access = access
        self._is_mending = False

    def close(self) -> None:
        self._client.close()

    def get(self, path: str, **query: object) -> Any:
        return self._request("GET", path, parameters=query)[1]

    def send(self, method: str, path: str, **body: object) -> Any:
        return self._request(method, path, input=body or None)[1]

    def create_at_leisure(self, path: str, **body: object) -> Any:
        """For what can wait, and so must leave most of the rate limit to all else."""
        return self._request("POST", path, kind="spare", input=body)[1]

    def pages(self, path: str, within: str | None = None, **query: object) -> Iterator[Json]:
        """Some lists come in an object, `within` one of its fields."""
        for page in count(1):
            headers, items = self._request(
                "GET", path, parameters={**query, "per_page": 100, "page": page}
            )
            yield from items[within] if within else items
            if 'rel="next"' not in headers.get("link", ""):
                return

    def cursor_pages(self, path: str) -> Iterator[Json]:
        cursor: Json = {}
        while True:
            headers, items = self._request("GET", path, parameters={**cursor, "per_page": 100})
            yield from items
            links = {each.get("rel"): each for each in parse_header_links(headers.get("link", ""))}
            if "next" not in links:
                return
            cursor = {"cursor": parse_qs(urlsplit(links["next"]["url"]).query)["cursor"][0]}

    def download_end(self, path: str, limit: int) -> str:
        """The last `limit` bytes of the text that `path` redirects to."""
        address = self._request("GET", path)[0].get("location")
        if not address:
            raise RefusedError(404, f"GitHub gave no address for {path}.")
        # The address is signed, and another company's: it must not be sent the token.
        with self._explained(f"GET {path}"), Session() as session:
            session.headers["Accept-Encoding"] = "identity"
            get = partial(session.get, address, stream=True, timeout=DOWNLOAD_TIMEOUT_SECONDS)
            with get() as whole:
                size = int(whole.headers.get("Content-Length", 0))
                if size <= limit or not whole.ok:
                    return _end_of(whole, limit)
            with get(headers={"Range": f"bytes={size - limit}-"}) as end:
                return _end_of(end, limit)

    def graphql(self, document: str, **variables: object) -> Any:
        self._admit("edit" if document.lstrip().startswith("mutation") else "read")
        with self._explained("a GraphQL request"):
            return self._client.requester.graphql_query(document, variables)[1]["data"]

    @contextmanager
    def mended_by(self, mend: Callable[[], object]) -> Iterator[None]:
        """Around a write. If the job turns out to have been lost meanwhile, `mend` is its last act.

        A process can freeze between its check and its write, for longer than another takes to
        finish the job. Only the one that wakes knows that its write may have come too late.
        """
        try:
            yield
        except Exception:
            self._mend_if_ousted(mend)  # a write that failed may have landed all the same
            raise
        self._mend_if_ousted(mend)

    def _mend_if_ousted(self, mend: Callable[[], object]) -> None:
        try:
            self._check_ownership()
        except BaseException:
            self._is_mending = True
            try:
                mend()
            except GatecrewError as error:
                log.warning("A late write was not tidied away: %s", error)
            finally:
                self._is_mending = False
            raise

    def _check_ownership(self) -> None:
        if self._access and not self._is_mending:
            self._access.check_ownership()

    def _admit(self, kind: RequestKind) -> None:
        self._throttle.admit(kind)
        if kind != "read":
            self._check_ownership()

    def _request(
        self, method: str, path: str, kind: RequestKind | None = None, **options: Any
    ) -> tuple[Json, Any]:
        self._admit(kind or kind_of(method, path))
        requester, data = self._client.requester, None
        with self._explained(f"{method} {path}"):
            status, headers, text = requester.requestJson(method, path, **options)
            with suppress(ValueError):
                data = json.loads(text)
            if status >= 400 or status == _MOVED:
                details = data if isinstance(data, dict) else {}
                raise requester.createException(status, headers, details)
        if status == 200 and data is None:
            raise OutageError(f"GitHub's answer to {method} {path} was not JSON.")
        self._throttle.note_answer(headers)
        return headers, data

    @contextmanager
    def _explained(self, request: str) -> Iterator[None]:
        try:
            yield
        except RequestException as error:
            raise OutageError(_unreachable(error)) from None
        except GithubException as error:
            self._throttle.note_refusal(error)
            status = error.status
            detail = error.data.get("message") if isinstance(error.data, dict) else None
            message = f"GitHub answered {request} with {status}" + (
                f": {detail}." if detail else "."
            )
            if self._access and status in (_MOVED, 401, 403, 404):
                self._access.renew()
            if status >= 500 or (status == 401 and self._access):
                raise OutageError(message) from None
            advice = {401: " Check the App's id and key.", 403: " Check the App's permissions."}
            raise RefusedError(status, message + advice.get(status, "")) from None


def _unreachable(error: RequestException) -> str:
    """The error's own words are left out, as they may hold a signed address."""
    advice: dict[type, str] = {
        SSLError: " If a private CA signs its certificate, set SSL_CERT_FILE.",
        ProxyError: " Check HTTPS_PROXY and NO_PROXY.",
    }
    return f"GitHub could not be reached ({type(error).__name__}).{advice.get(type(error), '')}"


def _end_of(download: Response, limit: int) -> str:
    if not download.ok:
        raise GithubException(download.status_code)
    end, size = bytearray(), 0
    for chunk in download.iter_content(2**16):
        end += chunk
        del end[:-limit]
        if (size := size + len(chunk)) > MAX_DOWNLOAD_BYTES:
            raise RefusedError(413, f"it is longer than {MAX_DOWNLOAD_BYTES:,} bytes")
    return end.decode(errors="replace")
