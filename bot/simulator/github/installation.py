"""The App, its one installation, and the credentials that stand for them."""

import secrets
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cache
from typing import Literal

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from bot.simulator.github.records import now
from bot.simulator.github.refusal import Refusal

APP_ID = 4242
APP_SLUG = "gatecrew"
APP_LOGIN = f"{APP_SLUG}[bot]"
ACTIONS_LOGIN = "github-actions[bot]"
INSTALLATION_ID = 77001

LEVELS = {"read": 1, "write": 2}
LONGEST_JWT = timedelta(minutes=10)
TOKEN_LIFETIME = timedelta(hours=1)


@cache
def _key() -> rsa.RSAPrivateKey:
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


def private_key_pem() -> str:
    pem = _key().private_bytes(Encoding.PEM, PrivateFormat.TraditionalOpenSSL, NoEncryption())
    return pem.decode()


def verify_app_jwt(text: str) -> None:
    try:
        claims = jwt.decode(
            text, _key().public_key(), ["RS256"], options={"require": ["iss", "iat", "exp"]}
        )
    except jwt.InvalidTokenError as error:
        raise Refusal(401, f"The JSON web token is not valid: {error}") from error
    if str(claims["iss"]) != str(APP_ID):
        raise Refusal(401, "The JSON web token was issued by no known App")
    if claims["exp"] > (now() + LONGEST_JWT).timestamp():
        raise Refusal(401, "The JSON web token expires too far in the future")


def _grants(permissions: dict[str, str], name: str, level: str) -> bool:
    return name in permissions and LEVELS[permissions[name]] >= LEVELS[level]


@dataclass(eq=False)
class Token:
    value: str = field(repr=False)
    repositories: list[int] | None
    """Ids. None if the token was not narrowed."""
    permissions: dict[str, str]
    expires_at: datetime
    login: str = APP_LOGIN


class Installation:
    def __init__(self) -> None:
        self.permissions = {
            "checks": "write",
            "contents": "write",
            "issues": "write",
            "pull_requests": "write",
            "actions": "read",
            "merge_queues": "read",
            "metadata": "read",
            "statuses": "read",
        }
        self.tokens: list[Token] = []
        self.other_tokens: list[Token] = []
        """People's and workflows'. They owe nothing to the installation."""
        self.id = INSTALLATION_ID
        self.state: Literal["active", "suspended", "deleted"] = "active"

    def require_active(self) -> None:
        if self.state == "suspended":
            raise Refusal(403, "This installation has been suspended")

    def mint(self, repositories: list[int] | None, permissions: dict[str, str]) -> Token:
        if not all(_grants(self.permissions, *wanted) for wanted in permissions.items()):
            raise Refusal(422, "The installation does not have the permissions requested")
        jwt_like = ".".join(secrets.token_urlsafe(size) for size in (27, 290, 64))
        token = Token(
            value=f"ghs_{APP_ID}_{jwt_like}",
            repositories=repositories,
            permissions={"metadata": "read", **(permissions or self.permissions)},
            expires_at=now() + TOKEN_LIFETIME,
        )
        self.tokens.append(token)
        return token

    def issue_to(self, login: str, prefix: str, permissions: dict[str, str]) -> Token:
        value = f"{prefix}_{secrets.token_hex(18)}"
        token = Token(value, None, permissions, now() + TOKEN_LIFETIME, login)
        self.other_tokens.append(token)
        return token

    def authenticate(self, value: str | None) -> Token:
        for token in self.other_tokens:
            if token.value == value:
                return token
        for token in self.tokens:
            if token.value == value and token.expires_at > now():
                self.require_active()
                return token
        raise Refusal(401, "Bad credentials")

    def allows(self, token: Token, name: str, level: str) -> bool:
        ceiling = self.permissions if token.login == APP_LOGIN else token.permissions
        return _grants(token.permissions, name, level) and _grants(ceiling, name, level)

    def require(self, token: Token, name: str, level: str) -> None:
        if not self.allows(token, name, level):
            holder = "integration" if token.login.endswith("[bot]") else "personal access token"
            raise Refusal(403, f"Resource not accessible by {holder}")
