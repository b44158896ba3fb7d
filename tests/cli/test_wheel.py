"""The wheel, unpacked elsewhere, runs the demo with no checkout, account or sandbox."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_demo_runs_from_a_wheel_without_bubblewrap(tmp_path):
    build = [
        sys.executable,
        "-m",
        "hatchling",
        "build",
        "--target=wheel",
        f"--directory={tmp_path}",
    ]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    shutil.unpack_archive(next(tmp_path.glob("*.whl")), tmp_path / "site", "zip")
    (tmp_path / "bin").mkdir()
    for program in ("git", "sh"):
        (tmp_path / "bin" / program).symlink_to(shutil.which(program))
    code = "import bot, bot.cli.main; print(bot.__file__); bot.cli.main.app()"
    env = os.environ | {"PATH": str(tmp_path / "bin"), "PYTHONPATH": str(tmp_path / "site")}

    def demo(*options):
        command = [sys.executable, "-c", code, "demo", *options]
        return subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)

    recorded, live = demo("--out", "kept"), demo("--live")

    assert (recorded.returncode, recorded.stderr) == (0, "")
    story = [str(tmp_path / "site"), "recorded", "Blocking C1", "(C1)", "Settled C1", "success"]
    places = [recorded.stdout.index(words) for words in story]
    assert places == sorted(places)
    log = subprocess.check_output(["git", "--git-dir", tmp_path / "kept/repo.git", "log", "--all"])
    assert b"Bill every cent of an uneven split (C1)" in log
    full = demo("--scenario", "feature", "--out", "full")
    assert (full.returncode, full.stderr) == (0, "")
    story = [
        "Blocking C1",
        "task T2 and task T3",
        "Blocking C2",
        "Blocking R1",
        "100 of 100, green",
    ]
    places = [full.stdout.index(words) for words in story]
    assert places == sorted(places)
    for scenario, story in {
        "ask": ["fixed script", "not legal advice", "legal → financial", "agree to it?", "$40"],
        "research": ["fixed script", "/gatecrew research", "Approved by the critic", "Spent $"],
    }.items():
        inquiry = demo("--scenario", scenario, "--out", scenario)
        assert (inquiry.returncode, inquiry.stderr) == (0, "")
        places = [" ".join(inquiry.stdout.split()).index(words) for words in story]
        assert places == sorted(places)
    assert live.returncode == 2
    assert "runs only in the sandbox" in live.stderr
