"""Authenticating as a GitHub App. Tokens live in memory, and reach one repository each."""

from contextlib import AbstractContextManager, closing
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import cache, cached_property, partial
from typing import Protocol

from github import Auth
from jwt import PyJWTError

from bot.core.access import RepositoryAccess
from bot.core.errors import GatecrewError, GoneError, OutageError
from bot.core.events import Origin
from bot.core.pacing import Traffic
from bot.core.peers import Peers
from bot.github.api import Api, RefusedError
from bot.github.limits import Throttle

# Time enough for the longest fetch or push that starts with the token.
RENEW_BEFORE_EXPIRY = timedelta(minutes=20)
# How old the last proof of access may be, while agents spend and make no request.
RECHECK_AFTER = timedelta(minutes=2)
_NO_INSTALLATION = 0  # what the App asks in its own name has limits of its own
# Suspended, uninstalled, and no longer given this repository.
_NO_ACCESS = (403, 404, 422)


@dataclass(frozen=True)
class Identity:
    id: int
    login: str


@dataclass(frozen=True)
class Grant:
    token: str = field(repr=False)
    expiry: datetime
    origin: Origin  # under the name that the repository had at the time
    made_at: datetime = field(default_factory=partial(datetime.now, UTC))


class KnownAccess(RepositoryAccess, Protocol):
    @property
    def origin(self) -> Origin: ...


class Caller(Protocol):
    """In whose name requests are made: the App's, or that of a plain token's holder."""

    @property
    def identity(self) -> Identity: ...

    def lock(self, name: str) -> AbstractContextManager[object]: ...

    def reach(self, origin: Origin) -> tuple[KnownAccess, Api]: ...


class App:
    def __init__(
        self, url: str, app_id: str, private_key: str, traffic: Traffic, peers: Peers
    ) -> None:
        self.peers = peers
        self._url = url
        self._auth = Auth.AppAuth(app_id, private_key)
        self._throttle = cache(partial(Throttle, traffic))
        self._grants: dict[Origin, Grant] = {}
        try:
            self._auth.create_jwt()
        except (PyJWTError, ValueError, TypeError, AttributeError):
            raise GatecrewError(
                "GATECREW_PRIVATE_KEY is not an RSA private key. "
                "Give the .pem file from the App's settings page, or its text."
            ) from None

    @cached_property
    def identity(self) -> Identity:
        with self.own_api() as api:
            app = api.get("/app")
        return Identity(app["id"], f"{app['slug']}[bot]")

    def own_api(self) -> closing[Api]:
        return closing(Api(self._url, self._auth, self._throttle(_NO_INSTALLATION)))

    def lock(self, name: str) -> AbstractContextManager[object]:
        return self.peers.lock(name)

    def reach(self, origin: Origin) -> tuple["Access", Api]:
        access, throttle = self.access(origin), self._throttle(origin.installation)
        return access, Api(self._url, _InstallationAuth(access), throttle, access)

    def access(self, origin: Origin) -> "Access":
        return Access(self, origin)

    def grant(self, origin: Origin) -> Grant:
        grant = self._grants.get(origin)
        if not grant or grant.expiry - datetime.now(UTC) < RENEW_BEFORE_EXPIRY:
            grant = self._grants[origin] = self._mint(origin)
        return grant

    def has_lost(self, origin: Origin) -> bool:
        try:
            if datetime.now(UTC) - self.grant(origin).made_at >= RECHECK_AFTER:
                self._grants[origin] = self._mint(origin)
        except GoneError:
            self.forget(origin)
            return True
        except GatecrewError:
            pass  # an outage is no reason to throw away work under way
        return False

    def forget(self, origin: Origin) -> None:
        self._grants.pop(origin, None)

    def _mint(self, origin: Origin) -> Grant:
        path = f"/app/installations/{origin.installation}/access_tokens"
        try:
            with self.own_api() as api:
                answer = api.send("POST", path, repository_ids=[origin.id])
        except RefusedError as error:
            if error.status not in _NO_ACCESS:
                raise
            raise GoneError(f"The App has lost its access to {origin.name}. {error}") from None
        for repository in answer.get("repositories", ()):
            if repository["full_name"] != origin.name:
                origin = origin.but(name=repository["full_name"], clone_url=repository["clone_url"])
        return Grant(answer["token"], datetime.fromisoformat(answer["expires_at"]), origin)


@dataclass
class Access:
    """One job's way into a repository, which is known by its id, whatever its name is by now."""

    app: App
    known_as: Origin

    @cached_property
    def origin(self) -> Origin:
        return self.app.grant(self.known_as).origin

    @property
    def clone_url(self) -> str:
        return self.origin.clone_url

    @property
    def token(self) -> str:
        return self.app.grant(self.known_as).token

    def check_ownership(self) -> None:
        self.app.peers.check_ownership()

    def renew(self) -> None:
        """After a refusal. Raises if the repository is gone, or is not where it was looked for."""
        before = self.origin
        self.app.forget(self.known_as)
        self.origin = self.app.grant(self.known_as).origin
        if self.origin != before:
            raise OutageError(f"{before.name} is now {self.origin.name}.", wait=0)


class _InstallationAuth(Auth.Auth):
    """PyGithub's own cannot narrow a token to one repository."""

    token_type = "Bearer"

    def __init__(self, access: Access) -> None:
        self._access = access

    @property
    def token(self) -> str:
        return self._access.token
