"""Traffic for a command that has no database."""

from bot.core.pacing import RequestKind


class Unpaced:
    """It makes a handful of requests, and repeats none that a limit refuses."""

    def admit(self, installation: int, kind: RequestKind) -> float:
        return 0

    def hold_off(self, installation: int, seconds: float) -> None:
        pass

    def held_for(self, installation: int) -> float:
        return 0
