"""Asking the runner inside a configured command for one file's tests, and for their names."""

import re
import shlex
from posixpath import basename, dirname, splitext

from bot.analysis.qa.files import Folder
from bot.analysis.qa.readers import go
from bot.workspace.sandbox import REPORT_NAME, REPORTS, WORK

_ENDS_IN_UNITTEST = re.compile(r"(-m unittest|manage\.py test)\b[^;&|<>#()\n]*\Z")


def narrowed(command: str, name: str, folder: Folder) -> str:
    """Variables reach a runner even through make or a script. Any other ignores them."""
    if name.endswith(".go"):
        return _with("GOFLAGS", f"-v -run={go_filter(name, folder)}", command)
    if not name.endswith(".py"):
        return command
    if _ENDS_IN_UNITTEST.search(command := command.rstrip()):
        command += f" -k {shlex.quote(splitext(basename(name))[0] + '.')}"
    options = [
        f"--junitxml={REPORTS / REPORT_NAME}",
        f"--rootdir={WORK / folder.path}",
        "--continue-on-collection-errors",
        *("-k", basename(name), str(WORK / folder.path_of(name))),
    ]
    return _with("PYTEST_ADDOPTS", shlex.join(options), command)


def go_filter(name: str, folder: Folder) -> str:
    """Go reports tests by name alone, so one that another file has too is left out."""
    tests = set(go.FUNCTION.findall(folder.read(name)))
    for other in folder.names:
        if other != name and other.endswith("_test.go") and dirname(other) == dirname(name):
            tests -= set(go.FUNCTION.findall(folder.read(other)))
    return f"^({'|'.join(sorted(tests))})$"


def _with(variable: str, value: str, command: str) -> str:
    return f"export {variable}={shlex.quote(value)}; {command}"
