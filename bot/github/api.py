"""Requests to GitHub, with its failures turned into ours."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import count
from typing import Any

from github import Auth, Github, GithubException, RateLimitExceededException
from requests import RequestException, Response, Session

from bot.core.errors import GatecrewError, OutageError
from bot.core.values import Json

API_VERSION = "2022-11-28"
DOWNLOAD_TIMEOUT_SECONDS = 15
MAX_DOWNLOAD_BYTES = 64_000_000  # from a store that will not send just the end


class RefusedError(GatecrewError):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class Api:
    """For one thread only: PyGithub's client mixes up the responses of several."""

    def __init__(
        self, url: str, auth: Auth.Auth, on_unauthorised: Callable[[], None] | None = None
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
        self._on_unauthorised = on_unauthorised

    def close(self) -> None:
        self._client.close()

    def get(self, path: str, **query: object) -> Any:
        return self._request("GET", path, parameters=query)[1]

    def send(self, method: str, path: str, **body: object) -> Any:
        return self._request(method, path, input=body or None)[1]

    def pages(self, path: str, within: str | None = None, **query: object) -> Iterator[Json]:
        """Some lists come in an object, `within` one of its fields."""
        for page in count(1):
            headers, items = self._request(
                "GET", path, parameters={**query, "per_page": 100, "page": page}
            )
            yield from items[within] if within else items
            if 'rel="next"' not in headers.get("link", ""):
                return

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
        with self._explained("a GraphQL request"):
            return self._client.requester.graphql_query(document, variables)[1]["data"]

    def _request(self, method: str, path: str, **options: Any) -> tuple[Json, Any]:
        with self._explained(f"{method} {path}"):
            return self._client.requester.requestJsonAndCheck(method, path, **options)

    @contextmanager
    def _explained(self, request: str) -> Iterator[None]:
        try:
            yield
        except RequestException as error:
            raise OutageError(f"GitHub could not be reached ({type(error).__name__}).") from None
        except GithubException as error:
            status = error.status
            detail = error.data.get("message") if isinstance(error.data, dict) else None
            message = f"GitHub answered {request} with {status}" + (
                f": {detail}." if detail else "."
            )
            if status == 401 and self._on_unauthorised:
                self._on_unauthorised()
                raise OutageError(message) from None
            if status >= 500 or status == 429 or isinstance(error, RateLimitExceededException):
                raise OutageError(message) from None
            advice = {401: " Check the App's id and key.", 403: " Check the App's permissions."}
            raise RefusedError(status, message + advice.get(status, "")) from None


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
