"""`gatecrew review`, in a user's checkout."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from bot.cli.main import app
from bot.simulator.model.replies import http_error
from tests.support.cast import finding, priced

PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\1"


def test_the_working_tree_is_reviewed_and_not_one_byte_of_the_checkout_changes(project, cast):
    project.git("switch", "-c", "topic")
    project.commit({"committed.py": "a = 1\n", ".gitignore": "*.env\n"}, "Add a setting")
    project.write({"staged.py": "b = 2\n"})
    project.git("add", "staged.py")
    project.write({"untracked.py": "c = 3\n", "secret.env": "KEY=canary\n"} | priced(2))
    before = project.every_byte()
    cast.both_approve()

    status, result = project.review()

    assert (status, result["verdict"], result["findings"]) == (0, "approved", [])
    assert {file["path"]: file["status"] for file in result["files"]} == dict.fromkeys(
        [".gitignore", "committed.py", "shop.py", "staged.py", "untracked.py"], "reviewed"
    )
    assert "Add a setting" in cast.critic.briefs[0]
    assert "canary" not in cast.critic.briefs[0]
    assert project.every_byte() == before


def test_it_reviews_from_the_merge_base(project, cast):
    project.git("switch", "-c", "topic")
    head = project.commit(priced(2))
    project.git("switch", "main")
    project.commit({"later.py": "x = 1\n"})
    cast.critic.rejects(finding("Too cheap"))
    cast.reviewer.approves()

    status, result = project.review("--head", "topic")

    assert (status, result["verdict"], result["head"]) == (1, "changes_requested", head)
    assert [file["path"] for file in result["files"]] == ["shop.py"]
    assert result["findings"] == [
        {
            "id": "C1",
            "role": "critic",
            "severity": "blocking",
            "path": "shop.py",
            "line": 2,
            "title": "Too cheap",
            "body": "So: Too cheap",
            "remedy": "Put it right.",
            "also": [],
            "challenge": "The verifier could not refute it. I call it unsure.",
            "reproduction": None,
        }
    ]


def test_usage_is_what_the_service_billed(project, cast):
    project.write(priced(2))
    cast.both_approve()

    usage = project.review()[1]["usage"]

    billed = [exchange.usage for exchange in cast.api.exchanges]
    plain, written, read, output = (
        sum(getattr(call, f"{kind}_tokens") for call in billed)
        for kind in ("input", "cache_creation_input", "cache_read_input", "output")
    )
    assert (usage["input_tokens"], usage["output_tokens"]) == (plain + written + read, output)
    dollars = (plain * 4 + written * 5 + read * 0.2 + output * 20) / 1e6
    assert usage["cost_usd"] == pytest.approx(dollars, abs=1e-6)


def test_text_goes_to_standard_output_and_progress_to_standard_error(project, cast):
    project.write(priced(2))
    cast.critic.rejects(finding("Too [bold]cheap\x1b[2J"))
    cast.reviewer.approves()

    result = project.gatecrew("review")

    assert "Blocking C1 shop.py:2 Too [bold]cheap" in result.stdout
    assert "\x1b" not in result.output
    assert "Not approved: 1 blocking" in result.stdout
    assert re.search(r"\$0\.0\d  critic +thinking", result.stderr)


def test_sarif_has_each_finding_at_its_place(project, cast):
    project.write({"a b.py": "x = 1\n"})
    cast.critic.rejects(finding("Wrong", path="a b.py", line=1, quote="x = 1"))
    cast.reviewer.approves(finding("Vague", "minor", path="a b.py", line=None))

    result = project.gatecrew("review", "--format", "sarif")

    (run,) = json.loads(result.stdout)["runs"]
    place = {"artifactLocation": {"uri": "a%20b.py"}}
    assert [
        (item["level"], item["locations"][0]["physicalLocation"]) for item in run["results"]
    ] == [
        ("error", place | {"region": {"startLine": 1}}),
        ("note", place),
    ]
    assert (result.exit_code, run["invocations"]) == (1, [{"executionSuccessful": True}])


def test_a_change_cannot_pass_its_code_off_as_binary(project, cast):
    project.commit({"was-binary": PNG, "resaved": "same\n"})
    project.write({"resaved": "same\n".encode("utf-16"), "a.ps1": "Write\n".encode("utf-16")})
    project.write(
        {".gitattributes": "*.txt -diff\n", "a.txt": "told\n", "b.js": PNG + b"\nhid()\n"}
    )
    project.write(
        {"logo.png": PNG, "bin/deploy": "#\0\nship\n", "pins.txt2": "a==1\r\n".encode("utf-16")}
    )
    project.write({"was-binary": "now text\n"})
    cast.both_approve()

    files = project.review()[1]["files"]

    assert [file for file in files if file["status"] != "reviewed"] == [
        {"path": "logo.png", "status": "skipped", "reason": "binary file"}
    ]
    for added in (
        "+told",
        "+hid()",
        "+ship",
        "+a==1",
        "+now text",
        "+Write",
        "was UTF-8, now UTF-16",
    ):
        assert added in cast.reviewer.briefs[0]


@pytest.mark.parametrize(
    ("width", "lines", "words"),
    [(1, 200_000, "Its largest file is big.txt"), (999, 1500, "over the cap of $5.00")],
)
def test_a_change_too_large_to_read_or_pay_for_is_refused_before_any_spend(
    project, cast, width, lines, words
):
    project.write({"big.txt": ("x" * width + "\n") * lines} | priced(2))

    status, result = project.review()

    assert (status, result["verdict"], result["files"][0]["status"]) == (2, "incomplete", "unread")
    assert words in result["reason"]
    assert cast.api.exchanges == []


def test_untracked_secrets_and_repositories_are_named_and_not_sent(project, cast):
    project.write({"api/.env": "canary", "deploy.pem": "canary", ".env.example": "KEY=\n"})
    project.git("init", "nested")
    cast.both_approve()

    files = project.review()[1]["files"]

    assert {file["path"]: file["status"] for file in files} == {
        ".env.example": "reviewed",
        **dict.fromkeys(["api/.env", "deploy.pem", "nested/"], "skipped"),
    }
    assert "canary" not in cast.critic.briefs[0]


def test_a_partial_clone_is_reviewed_and_left_partial(project, cast, tmp_path):
    project.commit(priced(2))
    project.git("config", "uploadpack.allowFilter", "true")
    project.git(
        "clone", "--filter=blob:none", "--sparse", project.path.as_uri(), str(tmp_path / "clone")
    )
    project.path = tmp_path / "clone"
    before = project.every_byte()
    cast.both_approve()

    assert project.review("--base", "HEAD~")[0] == 0
    assert "-    return 1" in cast.critic.briefs[0]
    assert "git sparse-checkout disable" in project.gatecrew("build", "Work").stderr
    assert project.every_byte() == before


def clone_behind_its_base(project, folder, *options):
    """The base has since gained rules, which a clone of the topic has no need to fetch."""
    project.git("config", "uploadpack.allowFilter", "true")
    project.commit({"docs/a.md": "A.\n"})
    project.commit({"docs/a.md": "B.\n"})
    project.git("switch", "-c", "topic")
    project.commit(priced(2) | {"made.py": "x = 1\n"})
    project.git("switch", "main")
    rules = {"AGENTS.md": "@docs/rules.md\n", "docs/rules.md": "Prices are in cents.\n"}
    project.commit(rules | {".gitattributes": "made.py linguist-generated\n"})
    project.git("clone", *options, "--branch=topic", project.path.as_uri(), str(folder))
    project.path = folder


@pytest.mark.parametrize("option", ["--filter=blob:none", "--filter=tree:0", "--depth=2"])
def test_an_incomplete_clone_keeps_the_rules_of_its_base(project, cast, tmp_path, option):
    clone_behind_its_base(project, tmp_path / "clone", option, "--no-single-branch")
    before = project.every_byte()
    cast.both_approve()

    status, result = project.review("--base", "origin/main")

    assert (status, [file["status"] for file in result["files"]]) == (0, ["skipped", "reviewed"])
    assert "Prices are in cents." in cast.critic.briefs[0]
    assert project.every_byte() == before


def test_a_partial_clone_that_cannot_fetch_says_so(project, tmp_path):
    clone_behind_its_base(project, tmp_path / "clone", "--filter=tree:0")
    project.git("remote", "set-url", "origin", str(tmp_path / "gone"))

    assert "use a full clone" in project.gatecrew("review", "--base", "origin/main").stderr


def test_a_merge_in_progress_is_not_taken_for_the_users_own_work(project):
    project.git("branch", "topic")
    project.commit(priced(2))
    project.git("switch", "topic")
    project.git("merge", "--no-ff", "--no-commit", "main")

    assert "A merge is in progress" in project.gatecrew("review").stderr


def test_a_reader_that_goes_away_changes_no_exit_status(project, cast):
    project.write(priced(2))
    cast.both_approve()
    reading, writing = os.pipe()
    os.close(reading)

    command = [Path(sys.executable).with_name("gatecrew"), "review"]
    done = subprocess.run(command, cwd=project.path, stdout=writing, stderr=writing, timeout=90)

    os.close(writing)
    assert done.returncode == 0


def test_each_role_has_its_model_and_the_base_branch_chooses(project, cast, monkeypatch):
    monkeypatch.setenv("GATECREW_REVIEWER_MODEL", "claude-fable-5-2")
    project.commit({".github/gatecrew.toml": '\ufeff[models]\r\ncritic = "claude-sonnet-5-6"\r\n'})
    project.write({".github/gatecrew.toml": '[models]\ncritic = "claude-haiku-5-5"\n'})
    cast.both_approve()

    project.review()

    assert cast.critic.script.requests[0]["model"] == "claude-sonnet-5-6"
    assert cast.reviewer.script.requests[0]["model"] == "claude-fable-5-2"


def test_it_works_from_a_hook_in_a_subfolder_of_a_shallow_clones_worktree(
    project, cast, tmp_path, monkeypatch
):
    project.commit({"docs/a.md": "A.\n"})
    project.git("clone", "--depth=1", project.path.as_uri(), str(tmp_path / "clone"))
    project.git("-C", str(tmp_path / "clone"), "worktree", "add", str(tmp_path / "linked"))
    project.path = tmp_path / "linked"
    project.write(priced(2))
    project.path /= "docs"
    monkeypatch.setenv("GIT_INDEX_FILE", str(tmp_path / "nowhere/index"))
    cast.both_approve()

    status, result = project.review()

    assert (status, [file["path"] for file in result["files"]]) == (0, ["shop.py"])


def test_none_of_the_checkouts_hooks_run(project, cast, tmp_path):
    script = f"#!/bin/sh\ntouch {tmp_path}/canary\n"
    project.write({".git/hooks/post-index-change": script} | priced(2))
    hook = project.path / ".git/hooks/post-index-change"
    hook.chmod(0o755)
    project.git("config", "core.fsmonitor", str(hook))
    cast.both_approve()

    assert project.review()[0] == 0
    assert not (tmp_path / "canary").exists()


@pytest.mark.parametrize(
    ("arguments", "environment", "words"),
    [
        ([], {"ANTHROPIC_API_KEY": ""}, "ANTHROPIC_API_KEY is not set"),
        ([], {"GATECREW_CRITIC_MODEL": "gpt"}, "'gpt', which GATECREW_CRITIC_MODEL names"),
        ([], {"GATECREW_REVIEW_BUDGET": "nan"}, "GATECREW_REVIEW_BUDGET"),
        (["--base", "nope"], {}, "'nope' names no commit"),
        (["--head=--output=x"], {}, "names no commit"),
        (["--head", "main"], {}, "Nothing to review"),
    ],
)
def test_bad_input_gets_one_plain_line(project, monkeypatch, arguments, environment, words):
    project.write(priced(2))
    for name, value in environment.items():
        monkeypatch.setenv(name, value)

    result = project.gatecrew("review", *arguments)

    (message,) = result.stderr.splitlines()
    assert words in message
    assert (result.exit_code, result.stdout) == (2, "")


@pytest.mark.parametrize(("name", "words"), [("", "not a git repository"), ("x", "no folder")])
def test_a_folder_that_is_no_repository_is_named(tmp_path, name, words):
    result = CliRunner().invoke(app, ["review", "--repo", str(tmp_path / name)])

    assert result.exit_code == 2
    assert words in result.stderr


def test_a_wrong_key_gives_no_verdict_and_costs_nothing(project, cast):
    project.write(priced(2))
    for judge in (cast.critic, cast.reviewer):
        judge.then(http_error(401, "authentication_error"))

    status, result = project.review()

    assert (status, result["verdict"], result["usage"]["cost_usd"]) == (2, "incomplete", 0)
    assert "Check ANTHROPIC_API_KEY" in result["reason"]


def test_static_analysis_blocks_whatever_the_judges_say(project, cast):
    project.write({"run.py": "import os\n\n\ndef run(name):\n    os.system('ls ' + name)\n"})
    cast.both_approve()

    status, result = project.review()

    (found,) = result["findings"]
    assert (status, found["id"], found["role"], found["line"]) == (1, "S1", "static", 5)
