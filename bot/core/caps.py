"""How much a sandboxed command may use, with all the processes that it starts."""

from dataclasses import dataclass
from typing import Literal

GB = 1024**3
Resource = Literal["time", "memory", "processes", "disk", "files", "output"]
_WORDING: dict[Resource, str] = {
    "time": "{count} seconds",
    "memory": "{size} of memory (GATECREW_SANDBOX_MEMORY_GB)",
    "processes": "{count} processes and threads",
    "disk": "{size} of disk (GATECREW_SANDBOX_DISK_GB)",
    "files": "{count} files",
    "output": "{size} of output",
}


@dataclass(frozen=True)
class Stop:
    """The cap that a command ran into."""

    resource: Resource
    cap: int

    @property
    def is_the_operators(self) -> bool:
        """Whether a setting can raise it."""
        return self.resource in ("memory", "disk")

    def __str__(self) -> str:
        cap = _WORDING[self.resource].format(count=self.cap, size=f"{self.cap / GB:.4g} GB")
        return f"stopped at the cap of {cap}"


@dataclass(frozen=True)
class Caps:
    memory: int = 4 * GB
    processes: int = 2048
    disk: int = 10 * GB
    files: int = 1_000_000
    output: int = GB // 4

    def passed_by(self, resource: Resource, used: int) -> Stop | None:
        cap = getattr(self, resource)
        return Stop(resource, cap) if used > cap else None
