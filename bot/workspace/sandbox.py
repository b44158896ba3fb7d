"""The bubblewrap sandbox: the only place where a repository's code runs."""

import os
import shutil
import sys
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Protocol

from bot.core.caps import GB, Caps
from bot.core.registries import Registries
from bot.workspace.network import NO_NETWORK, Network, to_registries
from bot.workspace.supervision import Outcome, supervise
from bot.workspace.watchdog import Watchdog

WORK = Path("/work")
ENVIRONMENT = Path("/env")
REPORTS = Path("/reports")
CACHE = Path("/cache")
REPORT_NAME = "junit.xml"
COVERAGE_NAME = "coverage"

_ISOLATION = """--unshare-all --unshare-user --disable-userns --die-with-parent --new-session
--cap-drop ALL --clearenv --proc /proc --dev /dev"""
_SYSTEM = """/usr /bin /sbin /lib /lib32 /lib64 /etc/alternatives /etc/ld.so.cache /etc/localtime
/etc/passwd /etc/group /etc/hosts /etc/nsswitch.conf /etc/mime.types /etc/ssl/certs
/etc/ssl/openssl.cnf /etc/pki/tls/certs /etc/pki/ca-trust"""
# These tools keep dependencies in the home folder, which does not outlast set-up.
_DOWNLOADS = {"GOMODCACHE": str(ENVIRONMENT / "go"), "CARGO_HOME": str(ENVIRONMENT / "cargo")}


@dataclass(frozen=True)
class Job:
    command: str
    files: Path
    seconds: int
    environment: Path | None = None
    reports: Path | None = None
    read_only: Mapping[Path, Path] = field(default_factory=dict)  # place in `files` to source
    caches: Sequence[Path] = ()  # places in `files` that start empty and are thrown away
    setting_up: bool = False  # grants the registries, and a writable environment
    scratch: Path | None = None  # for build output, which may be too large for /tmp

    @property
    def writable(self) -> dict[Path, Path]:
        """The host's folders that it can write to, by their place inside."""
        environment = self.environment if self.setting_up else None
        folders = {ENVIRONMENT: environment, REPORTS: self.reports, CACHE: self.scratch}
        return {WORK: self.files} | {place: folder for place, folder in folders.items() if folder}

    @property
    def in_memory(self) -> dict[Path, int]:
        """The places that are thrown away, and their sizes."""
        places = [Path("/tmp"), *(WORK / place for place in self.caches)]
        places += [] if self.scratch else [CACHE]
        return dict.fromkeys(places, GB) | {Path("/dev/shm"): GB // 4}


class Sandbox(Protocol):
    @property
    def unavailable(self) -> str | None:
        """Why nothing can be run here, if that is so."""

    def run(self, job: Job) -> Outcome: ...


class Bubblewrap:
    def __init__(
        self,
        toolchains: Sequence[Path] = (),
        secrets: Sequence[Path] = (),
        registries: Registries | None = None,
        caps: Caps | None = None,
    ) -> None:
        self._registries = registries
        self._caps = caps or Caps()
        self._toolchains = [*toolchains, Path(sys.base_prefix)]
        own_path = [*(str(root / "bin") for root in toolchains), *os.get_exec_path()]
        self._host_path = os.pathsep.join([*own_path, f"{sys.base_prefix}/bin"])
        self._secrets = [path.resolve() for path in secrets]
        self._program = shutil.which("bwrap")

    @cached_property
    def unavailable(self) -> str | None:
        if not self._program:
            return "This host has no sandbox. Install bubblewrap 0.8 or later."
        with tempfile.TemporaryDirectory() as folder:
            outcome = self.run(Job("true", Path(folder), seconds=30))
        if outcome.status == 0:
            return None
        return (
            f"The sandbox does not start on this host ({outcome.output.strip()}). "
            "It needs bubblewrap 0.8 or later, and user namespaces."
        )

    def run(self, job: Job) -> Outcome:
        watchdog = Watchdog(self._caps, list(job.writable.values()), list(job.in_memory))
        way_out = to_registries(self._registries, self._host_path)
        with way_out if job.setting_up else nullcontext(NO_NETWORK) as network:
            arguments = self._arguments(job, network)
            # bwrap is process 1 inside, where its own environment can be read.
            outcome = supervise(arguments, job.files, {}, job.seconds, self._caps, watchdog.check)
        if not outcome.stop:
            outcome = outcome.stopped(watchdog.last_check())
        return replace(outcome, refused=frozenset(network.refused))

    def _arguments(self, job: Job, network: Network) -> list[str]:
        variables = self._variables(job) | dict(network.variables)
        return [
            str(self._program),
            *_ISOLATION.split(),
            *self._mounts(job, network),
            *(word for pair in variables.items() for word in ("--setenv", *pair)),
            # The kernel's own limits, for what happens between two of the watchdog's samples.
            *("prlimit", f"--fsize={GB}", f"--nproc={2 * self._caps.processes}", "--core=0"),
            *("choom", "--adjust=1000", "--"),
            *network.launcher,
            *("/bin/sh", "-c", job.command),
        ]

    def _mounts(self, job: Job, network: Network) -> list[str]:
        visible = [*map(Path, _SYSTEM.split()), *self._toolchains]
        tmpfs = {place: ("--size", size, "--tmpfs", place) for place, size in job.in_memory.items()}
        mounts: list[tuple[object, ...]] = [
            tmpfs.pop(Path("/tmp")),  # first, since a toolchain may lie under it
            *(("--ro-bind-try", path, path) for path in visible),
            *(("--ro-bind-try", source, place) for place, source in network.mounts.items()),
            *(
                ("--tmpfs", secret, "--remount-ro", secret)
                if secret.is_dir()
                else ("--ro-bind", os.devnull, secret)
                for secret in self._secrets
                if secret.exists() and any(map(secret.is_relative_to, [*visible, *network.mounts]))
            ),
            *(("--bind", folder, place) for place, folder in job.writable.items()),
            *(("--ro-bind", source, WORK / place) for place, source in job.read_only.items()),
            *tmpfs.values(),
        ]
        if job.environment and not job.setting_up:
            mounts.append(("--ro-bind", job.environment, ENVIRONMENT))
        mounts.append(("--remount-ro", "/dev", "--remount-ro", "/", "--chdir", WORK))
        return [str(word) for mount in mounts for word in mount]

    def _variables(self, job: Job) -> dict[str, str]:
        roots = [ENVIRONMENT, *self._toolchains, Path("/usr/local"), Path("/usr"), Path("/")]
        reports = REPORTS if job.reports else Path("/tmp")
        return {
            "PATH": os.pathsep.join(str(root / "bin") for root in roots),
            "HOME": "/tmp",
            "LANG": "C.UTF-8",
            "CI": "true",
            "npm_config_update_notifier": "false",
            # An edit within the same second would otherwise run as its stale bytecode.
            "PYTHONDONTWRITEBYTECODE": "1",
            "GATECREW_JUNIT": str(reports / REPORT_NAME),
            "GATECREW_COVERAGE": str(reports / COVERAGE_NAME),
            "GOCACHE": str(CACHE / "go"),
            **(_DOWNLOADS if job.environment else {}),
        }
