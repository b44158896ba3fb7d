"""What each installation has lately asked of GitHub, and been told by it."""

from bot.store.database import Engine


class StoredTraffic:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
