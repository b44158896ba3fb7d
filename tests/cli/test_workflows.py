"""The action and the workflows, as their linters see them."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    "command", [["actionlint"], ["zizmor", "--offline", "--strict-collection", "."]]
)
def test_they_pass(command, tmp_path):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed.")
    workflows = shutil.copytree(ROOT / ".github/workflows", tmp_path / ".github/workflows")
    example = Path(shutil.copy(ROOT / "docs/examples/gatecrew.yml", workflows)).read_text()
    if command[0] == "actionlint":  # it reads an action, and checks its inputs, only if it is local
        (workflows / "local.yml").write_text(re.sub(r"OWNER/gatecrew@0+", "./", example))
    shutil.copy(ROOT / "action.yml", tmp_path)
    subprocess.run(["git", "init", "--quiet", tmp_path], check=True)

    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)

    assert done.returncode == 0, done.stdout + done.stderr


def test_the_example_runs_again_on_another_base_and_skips_nothing():
    example = (ROOT / "docs/examples/gatecrew.yml").read_text()

    assert re.search(r"^ +types: \[.*\bedited\b", example, re.MULTILINE)
    assert not re.search(r"^[ -]+if:", example, re.MULTILINE)
