"""The bubblewrap sandbox: the only place where a repository's code runs."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import IO, Protocol

from bot.core.diff import decode

WORK = Path("/work")
ENVIRONMENT = Path("/env")
REPORTS = Path("/reports")
CACHE = Path("/cache")
REPORT_NAME = "junit.xml"
COVERAGE_NAME = "coverage"

MAX_OUTPUT_BYTES = 16_000
_GIB = 1024**3
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_ISOLATION = """--unshare-all --unshare-user --disable-userns --die-with-parent --new-session
--cap-drop ALL --clearenv --proc /proc --dev /dev"""
_SYSTEM = """/usr /bin /sbin /lib /lib32 /lib64 /etc/alternatives /etc/ld.so.cache /etc/localtime
/etc/passwd /etc/group /etc/hosts /etc/nsswitch.conf /etc/mime.types /etc/ssl/certs
/etc/ssl/openssl.cnf /etc/pki/tls/certs /etc/pki/ca-trust"""
_TRUST_STORES = ("SSL_CERT_FILE", "PIP_CERT", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS")
# These tools keep dependencies in the home folder, which does not outlast set-up.
_DOWNLOADS = {"GOMODCACHE": str(ENVIRONMENT / "go"), "CARGO_HOME": str(ENVIRONMENT / "cargo")}
# Told that there is no network, they make do with those.
_OFFLINE = {
    "GOPROXY": "off",
    "GONOSUMDB": "*",
    "CARGO_NET_OFFLINE": "true",
    "npm_config_update_notifier": "false",
}


@dataclass(frozen=True)
class Job:
    command: str
    files: Path
    seconds: int
    environment: Path | None = None
    reports: Path | None = None
    read_only: Mapping[Path, Path] = field(default_factory=dict)  # place in `files` to source
    caches: Sequence[Path] = ()  # places in `files` that start empty and are thrown away
    setting_up: bool = False  # grants the network, and a writable environment
    scratch: Path | None = None  # for build output, which may be too large for /tmp


@dataclass(frozen=True)
class Outcome:
    status: int | None  # None if time ran out
    output: str


class Sandbox(Protocol):
    @property
    def unavailable(self) -> str | None:
        """Why nothing can be run here, if that is so."""

    def run(self, job: Job) -> Outcome: ...


class Bubblewrap:
    def __init__(self, toolchains: Sequence[Path] = (), secrets: Sequence[Path] = ()) -> None:
        self._toolchains = [*toolchains, Path(sys.base_prefix)]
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
        variables = [word for pair in self._variables(job).items() for word in ("--setenv", *pair)]
        limits = ["prlimit", f"--fsize={_GIB}", "--nproc=2048", "--core=0"]
        isolation = [*_ISOLATION.split(), *(["--share-net"] if job.setting_up else [])]
        command = [*limits, "/bin/sh", "-c", job.command]
        # bwrap is process 1 inside, where its own environment can be read.
        return capture(
            [str(self._program), *isolation, *self._mounts(job), *variables, *command], job, env={}
        )

    def _mounts(self, job: Job) -> list[str]:
        visible = [*map(Path, _SYSTEM.split()), *self._toolchains]
        if job.setting_up:
            visible += [Path("/etc/resolv.conf"), *map(Path, _trust_stores().values())]
        mounts: list[tuple[object, ...]] = [
            ("--size", _GIB, "--tmpfs", "/tmp", "--size", _GIB // 4, "--tmpfs", "/dev/shm"),
            *(("--ro-bind-try", path, path) for path in visible),
            *(
                ("--tmpfs", secret) if secret.is_dir() else ("--ro-bind", os.devnull, secret)
                for secret in self._secrets
                if secret.exists() and any(map(secret.is_relative_to, visible))
            ),
            ("--bind", job.files, WORK),
            *(("--ro-bind", source, WORK / place) for place, source in job.read_only.items()),
            *(("--size", _GIB, "--tmpfs", WORK / place) for place in job.caches),
        ]
        if job.environment:
            mounts.append(
                ("--bind" if job.setting_up else "--ro-bind", job.environment, ENVIRONMENT)
            )
        if job.reports:
            mounts.append(("--bind", job.reports, REPORTS))
        mounts.append(
            ("--bind", job.scratch, CACHE) if job.scratch else ("--size", _GIB, "--tmpfs", CACHE)
        )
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
            # An edit within the same second would otherwise run as its stale bytecode.
            "PYTHONDONTWRITEBYTECODE": "1",
            "GATECREW_JUNIT": str(reports / REPORT_NAME),
            "GATECREW_COVERAGE": str(reports / COVERAGE_NAME),
            "GOCACHE": str(CACHE / "go"),
            **(_DOWNLOADS if job.environment else {}),
            **(_trust_stores() if job.setting_up else _OFFLINE),
        }


def _trust_stores() -> dict[str, str]:
    return {name: os.environ[name] for name in _TRUST_STORES if os.environ.get(name)}


def capture(arguments: Sequence[str], job: Job, env: Mapping[str, str]) -> Outcome:
    with tempfile.TemporaryFile() as log:
        try:
            status = subprocess.run(
                arguments,
                cwd=job.files,
                env=env,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                timeout=job.seconds,
            ).returncode
        except subprocess.TimeoutExpired:
            return Outcome(None, f"{_both_ends(log)}\n[stopped after {job.seconds} seconds]")
        return Outcome(status, _COLOUR.sub("", _both_ends(log)))


def _both_ends(log: IO[bytes]) -> str:
    size = log.seek(0, os.SEEK_END)
    log.seek(0)
    if size <= MAX_OUTPUT_BYTES:
        return decode(log.read())
    start = decode(log.read(MAX_OUTPUT_BYTES // 4))
    log.seek(-MAX_OUTPUT_BYTES * 3 // 4, os.SEEK_END)
    return f"{start}\n[{size - MAX_OUTPUT_BYTES} bytes left out]\n{decode(log.read())}"
