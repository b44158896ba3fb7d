"""A real PostgreSQL server of the tests' own, on loopback."""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path

import psycopg

# Debian keeps the server's programs off the PATH.
_DEBIAN = sorted(Path("/usr/lib/postgresql").glob("*/bin"))
PG_CTL = shutil.which("pg_ctl", path=os.pathsep.join([*map(str, _DEBIAN), *os.get_exec_path()]))


class Postgres(ExitStack):
    def __init__(self):
        super().__init__()
        self._folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        self._user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
        if self._user:
            shutil.chown(self._folder, self._user)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self._port = free.getsockname()[1]
        self.password = secrets.token_hex(12)
        (self._folder / "password").write_text(self.password)
        self._control("initdb", "-o", "-U gatecrew -A scram-sha-256 --pwfile password -E UTF8 -N")
        self.start()
        self.callback(self.stop)

    def start(self):
        settings = f"-h 127.0.0.1 -p {self._port} -k '' -c fsync=off -c timezone=Asia/Tokyo"
        self._control("start", "-l", "log", "-o", settings)

    def stop(self):
        self._control("stop", "-m", "immediate")

    def new_database(self):
        name = f"test_{secrets.token_hex(6)}"
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self._url(name)

    def _url(self, name):
        return f"postgresql://gatecrew:{self.password}@127.0.0.1:{self._port}/{name}"

    def _control(self, *arguments):
        command = [PG_CTL, "--silent", "-D", "data", *arguments]
        subprocess.run(
            command, cwd=self._folder, user=self._user, stdout=subprocess.DEVNULL, check=True
        )


def dump(url):
    """All that the database holds. With no URL, it is a file in the data folder."""
    return subprocess.check_output([Path(PG_CTL).with_name("pg_dump"), url]) if url else b""
