import json
import os
import subprocess

from typer.testing import CliRunner

from bot.cli.main import app
from tests.support.cast import FILES

_GIT_ENV = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    **{f"GIT_{who}_NAME": "maintainer" for who in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{who}_EMAIL": "maintainer@example.com" for who in ("AUTHOR", "COMMITTER")},
}


class Project:
    def __init__(self, path, files=FILES):
        self.path = path
        path.mkdir()
        self.git("init", "--initial-branch=main")
        self.commit(files)

    def git(self, *args):
        done = subprocess.run(
            ["git", *args],
            cwd=self.path,
            env=os.environ | _GIT_ENV,
            capture_output=True,
            check=True,
        )
        return done.stdout.decode().removesuffix("\n")

    def write(self, files):
        for name, content in files.items():
            file = self.path / name
            file.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                file.unlink()
            else:
                file.write_bytes(content if isinstance(content, bytes) else content.encode())

    def commit(self, files, message="Change some files"):
        self.write(files)
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def gatecrew(self, *args):
        return CliRunner().invoke(app, [*args, "--repo", str(self.path)], catch_exceptions=False)

    def review(self, *args):
        result = self.gatecrew("review", "--format", "json", *args)
        return result.exit_code, json.loads(result.stdout)

    def every_byte(self):
        files = (file for file in self.path.rglob("*") if file.is_file())
        return {str(file.relative_to(self.path)): file.read_bytes() for file in files}
