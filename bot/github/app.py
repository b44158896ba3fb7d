"""Authenticating as a GitHub App. Tokens live in memory, and reach one repository each."""

from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property

from github import Auth
from jwt import PyJWTError

from bot.core.errors import GatecrewError
from bot.core.events import Origin
from bot.core.peers import Peers
from bot.github.api import Api

# Time enough for the longest fetch or push that starts with the token.
RENEW_BEFORE_EXPIRY = timedelta(minutes=20)


@dataclass(frozen=True)
class Identity:
    id: int
    login: str


class App:
    def __init__(
        self, url: str, app_id: str, private_key: str, traffic: object, peers: Peers
    ) -> None:
        self.peers = peers
        self._url = url
        self._auth = Auth.AppAuth(app_id, private_key)
        self._tokens: dict[tuple[int, int], tuple[str, datetime]] = {}
        try:
            self._auth.create_jwt()
        except (PyJWTError, ValueError, TypeError, AttributeError):
            raise GatecrewError(
                "GATECREW_PRIVATE_KEY is not an RSA private key. "
                "Give the .pem file from the App's settings page, or its text."
            ) from None

    @cached_property
    def identity(self) -> Identity:
        with closing(Api(self._url, self._auth)) as api:
            app = api.get("/app")
        return Identity(app["id"], f"{app['slug']}[bot]")

    def token(self, origin: Origin) -> str:
        key = (origin.installation, origin.id)
        token, expiry = self._tokens.get(key, ("", datetime.now(UTC)))
        if expiry - datetime.now(UTC) < RENEW_BEFORE_EXPIRY:
            with closing(Api(self._url, self._auth)) as api:
                path = f"/app/installations/{origin.installation}/access_tokens"
                grant = api.send("POST", path, repository_ids=[origin.id])
            token = grant["token"]
            self._tokens[key] = (token, datetime.fromisoformat(grant["expires_at"]))
        return token

    def api(self, origin: Origin) -> Api:
        def forget_token() -> None:
            self._tokens.pop((origin.installation, origin.id), None)

        return Api(self._url, _InstallationAuth(self, origin), forget_token)


class _InstallationAuth(Auth.Auth):
    """PyGithub's own cannot narrow a token to one repository."""

    token_type = "Bearer"

    def __init__(self, app: App, origin: Origin) -> None:
        self._app = app
        self._origin = origin

    @property
    def token(self) -> str:
        return self._app.token(self._origin)
