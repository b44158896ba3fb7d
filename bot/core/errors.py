class GatecrewError(Exception):
    """An expected failure. Its message is for a person, and names the cause and the next step."""


class OutageError(GatecrewError):
    """A failure that waiting is likely to cure."""

    def __init__(self, message: str, wait: float | None = None) -> None:
        super().__init__(message)
        self.wait = wait  # in seconds, if it is known when to come back


class CapError(GatecrewError):
    """A spend cap does not allow the next model call."""


class GoneError(GatecrewError):
    """The App has lost the repository, so there is no one left to tell."""
