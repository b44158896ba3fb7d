"""What the API and git alike need in order to reach a hosted repository."""

from typing import Protocol


class RepositoryAccess(Protocol):
    @property
    def clone_url(self) -> str: ...

    @property
    def token(self) -> str: ...

    def check_ownership(self) -> None:
        """Ends the calling job if another process has taken it over."""

    def renew(self) -> None:
        """After a refusal. Raises if the repository is gone, or is not where it was looked for."""
