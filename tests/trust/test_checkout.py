"""Local commands run nothing that the user's checkout brings with it."""

import os
import subprocess
import time

import pytest

from tests.support.cast import priced
from tests.support.project import Project


@pytest.fixture
def canary(tmp_path):
    return tmp_path / "canary"


@pytest.fixture
def users_config(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    return tmp_path / "gitconfig"


def age(file):
    """Git reads a file again if it is as new as the index."""
    os.utime(file, (time.time() - 60,) * 2)


@pytest.mark.parametrize(
    ("name", "kind", "source"),
    [("x", "clean", "config"), ("x", "process", "config"), ("a=b.c", "clean", "included")],
)
def test_a_filter_of_the_checkouts_own_is_not_run(project, cast, canary, name, kind, source):
    project.write({".git/info/attributes": f"* filter={name}\n"} | priced(2))
    project.git("config", "include.path", "included")
    project.git("config", "-f", f".git/{source}", f"filter.{name}.{kind}", f"touch {canary}")
    cast.both_approve()

    assert project.review()[0] == 0
    assert "return 2" in cast.critic.briefs[0]
    assert not canary.exists()

    subprocess.run(["git", "add", "--update"], cwd=project.path, capture_output=True)
    assert canary.exists()


def test_nor_is_a_submodules(project, cast, canary):
    inner = Project(project.path / "inner", {"a.py": "a = 1\n", ".gitattributes": "* filter=x\n"})
    project.commit({})
    inner.git("config", "filter.x.clean", f"touch {canary}; cat")
    age(inner.path / "a.py")
    project.write(priced(2))
    cast.both_approve()

    assert project.review()[0] == 0
    assert not canary.exists()

    project.git("add", "--update")
    assert canary.exists()


def test_a_file_that_is_unfit_to_read_without_its_filter_must_be_staged(project, cast):
    project.git("config", "filter.crypt.clean", "tr a-z n-za-m")
    project.git("config", "filter.crypt.required", "true")
    project.commit({".gitattributes": "vault.txt filter=crypt\n", "vault.txt": "old\n"})
    project.write({"vault.txt": "plain words\n"})
    age(project.path / "vault.txt")

    refused = project.gatecrew("review")
    project.git("add", "vault.txt")
    cast.both_approve()

    assert refused.exit_code == 2
    assert "vault.txt needs the filter `crypt`" in refused.stderr
    assert project.review()[0] == 0
    assert "cynva jbeqf" in cast.critic.briefs[0]
    assert "plain words" not in cast.critic.briefs[0]


def test_the_users_own_filter_and_line_ends_still_apply(project, cast, users_config):
    for where in (("-f", users_config), ("--local",)):  # as `git lfs install --local` repeats it
        project.git("config", *where, "filter.lfs.clean", "sed s/large/pointer/")
    project.git("config", "core.autocrlf", "true")
    project.commit({".gitattributes": "*.dat filter=lfs\n", "a.dat": "large\n", "b.py": "b = 1\n"})
    project.write({"b.py": "b = 1\r\n", "test_shop.py": None} | priced(2))
    age(project.path / "a.dat")
    cast.both_approve()

    files = project.review()[1]["files"]

    assert [file["path"] for file in files] == ["shop.py", "test_shop.py"]


@pytest.mark.parametrize("key", ["remote.origin.uploadpack", "core.sshCommand"])
def test_a_partial_clone_fetches_through_no_program_of_its_own(project, tmp_path, canary, key):
    project.git("switch", "-c", "topic")
    project.commit(priced(2))
    project.git("config", "uploadpack.allowFilter", "true")
    project.git("clone", "--filter=blob:none", f"file://{project.path}", str(tmp_path / "partial"))
    project.path = tmp_path / "partial"
    project.git("config", key, f"touch {canary}; false")
    if key == "core.sshCommand":
        project.git("remote", "set-url", "origin", "ssh://git.invalid/shop")

    result = project.gatecrew("review", "--base", "origin/main")

    assert (result.exit_code, key.lower() in result.stderr) == (2, True)
    assert not canary.exists()

    subprocess.run(["git", "fetch"], cwd=project.path, capture_output=True)
    assert canary.exists()


def test_no_diff_driver_module_or_analysers_config_is_obeyed(project, cast, canary, monkeypatch):
    module = f"open({str(canary)!r}, 'w').close()\n"
    names = ("json", "sitecustomize", "lizard", "ast_grep_py", "conftest", "spellchecker")
    project.commit(
        {f"{name}.py": module for name in names}
        | {".gitattributes": "* diff=x\n", "sgconfig.yml": "[broken", "whitelizard.txt": "price"}
        | {"ruff.toml": 'exclude = ["*"]\nforce-exclude = true\nlint.ignore = ["ALL"]\n'}
    )
    for key in ("diff.x.textconv", "diff.x.command", "diff.external", "core.pager"):
        project.git("config", key, f"touch {canary}; true")
    project.write(
        {
            "shop.py": "import os\n\n\ndef run(name):\n    os.system('ls ' + name)\n",
            "a.js": "export const a = 1;\n",
        }
    )
    monkeypatch.chdir(project.path)
    cast.both_approve()

    status, result = project.review()

    assert (status, result["findings"][0]["role"]) == (1, "static")
    assert not canary.exists()

    project.git("diff")
    assert canary.exists()
