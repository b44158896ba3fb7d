"""This process, as one of those that share the database."""

from contextlib import AbstractContextManager

from bot.store.database import Engine
from bot.store.locks import locked


class Worker:
    def __init__(self, database: Engine) -> None:
        self._database = database

    def lock(self, name: str) -> AbstractContextManager[object]:
        return locked(self._database, name)

    def check_ownership(self) -> None:
        pass
