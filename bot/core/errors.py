class GatecrewError(Exception):
    """An expected failure. Its message is for a person, and names the cause and the next step."""


class OutageError(GatecrewError):
    """A failure that waiting is likely to cure."""
