"""Reaching GitHub with a plain token, or with none, from a command that works alone."""

from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import dataclass, field
from functools import cached_property

from github import Auth

from bot.core.errors import GatecrewError
from bot.core.events import Origin
from bot.github.api import Api, RefusedError
from bot.github.app import Identity
from bot.github.limits import Throttle
from bot.github.unpaced import Unpaced

_NO_INSTALLATION = _NO_APP = 0


@dataclass(frozen=True)
class TokenAccess:
    origin: Origin
    token: str = field(repr=False)

    @property
    def clone_url(self) -> str:
        return self.origin.clone_url

    def check_ownership(self) -> None:
        """No other process can take a command's work over."""

    def renew(self) -> None:
        """There is no other token to be had."""


@dataclass(frozen=True)
class TokenHolder:
    url: str
    token: str = field(repr=False)  # empty for none

    @cached_property
    def identity(self) -> Identity:
        """Unlike `GET /user`, this answers a runner's token and an App's too."""
        with closing(self._api()) as api:
            return Identity(_NO_APP, api.graphql("query { viewer { login } }")["viewer"]["login"])

    def lock(self, name: str) -> AbstractContextManager[object]:
        return nullcontext()

    def reach(self, origin: Origin) -> tuple[TokenAccess, Api]:
        return TokenAccess(origin, self.token), self._api()

    def origin_of(self, name: str, pull: int) -> Origin:
        try:
            with closing(self._api()) as api:
                home = api.get(f"/repos/{name}/pulls/{pull}")["base"]["repo"]
        except RefusedError as error:
            advice = (
                "Check the address, and that the token is valid and may read the repository."
                if self.token
                else "If the repository is private, set GITHUB_TOKEN to a token that may read it."
            )
            raise GatecrewError(
                f"GitHub would not show {name}#{pull} (status {error.status}). {advice}"
            ) from None
        return Origin(
            installation=_NO_INSTALLATION,
            id=home["id"],
            name=home["full_name"],
            clone_url=home["clone_url"],
            default_branch=home["default_branch"],
        )

    def _api(self) -> Api:
        auth = Auth.Token(self.token) if self.token else None
        return Api(self.url, auth, Throttle(Unpaced(), _NO_INSTALLATION))
