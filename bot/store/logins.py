"""Logins to the pages, as marks of when each ends. Retention sweeps them with the other marks."""

import hmac
import secrets
from datetime import timedelta
from typing import Literal

from bot.store.database import Engine, now
from bot.store.marks import Marks

LOGIN_LASTS = timedelta(days=14)


class Logins:
    """A token is random, so it tells nothing of the password. Under another it is unknown."""

    def __init__(self, engine: Engine, password: str) -> None:
        self._marks = Marks(engine)
        self._password = password

    def begin(self) -> str:
        token = secrets.token_urlsafe(32)
        self._marks.set(self._name(token), now() + LOGIN_LASTS)
        return token

    def end(self, token: str) -> None:
        self._marks.set(self._name(token), now() - timedelta(hours=1))  # by any server's clock

    def state(self, token: str) -> Literal["open", "ended", "unknown"]:
        if not (end := token and self._marks.get(self._name(token))):
            return "unknown"
        return "open" if now() < end else "ended"

    def _name(self, token: str) -> str:
        return f"login {hmac.new(token.encode(), self._password.encode(), 'sha256').hexdigest()}"
