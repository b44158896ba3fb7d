"""`gatecrew doctor --repo`."""

import json

import pytest

from bot.core.config import CONFIG_PATH
from tests.support.cast import priced
from tests.support.project import Project
from tests.support.registry import Registry


def config(setup="", test="python3 -m unittest", more=""):
    commands = f"[commands]\nsetup = {json.dumps(setup)}\ntest = {json.dumps(test)}\n"
    return {CONFIG_PATH: commands + more}


@pytest.fixture
def clone(tmp_path):
    return Project(tmp_path / "clone")


def test_the_default_branch_is_set_up_and_tested_and_nothing_is_left(doctor, clone, tmp_path):
    clone.commit(config("touch /env/ready", "test -e /env/ready && python3 -m unittest"))
    clone.git("switch", "-c", "topic")
    clone.commit(priced(0))
    before = clone.every_byte()

    report = doctor("--repo", clone.path)

    assert report.status == 0
    assert "on main is valid" in report.said("ok")["Config"]
    assert "were installed" in report.said("ok")["Set-up"]
    assert "The test command passed" in report.said("ok")["Tests"]
    assert clone.every_byte() == before
    assert not (tmp_path / "home").exists()


def test_an_edit_to_the_config_is_tried_before_it_is_merged(doctor, clone):
    clone.commit(config(test="false"))
    assert "`commands.test`" in doctor("--repo", clone.path).failure("Tests")

    clone.write({CONFIG_PATH: "[commands"})
    assert doctor("--repo", clone.path).failure("Config").startswith("In the working tree: ")

    clone.write(config())
    report = doctor("--repo", clone.path)

    assert "the App reads only the default branch" in report.warning("Config")
    assert "Tests" in report.said("ok")


def test_a_failing_test_is_shown_without_its_secrets_or_escapes(doctor, clone, model):
    clone.commit(priced(0) | config(test=f"printf '\\033[2J{model.key}'; python3 -m unittest"))

    report = doctor("--repo", clone.path)

    assert "0 not greater than 0" in report.failure("Tests")
    assert "\033" not in report.output


def test_a_project_with_no_known_test_command(doctor, clone):
    clone.commit({CONFIG_PATH: None, "shop.py": None, "test_shop.py": None, "README": "Hello"})

    report = doctor("--repo", clone.path)

    assert "Set `commands.test`" in report.failure("Tests")
    assert "the defaults hold" in report.said("ok")["Config"]


def test_a_bad_config_skips_the_run(doctor, clone):
    clone.commit({CONFIG_PATH: "[commands]\ntset = 'make'\n"})

    report = doctor("--repo", clone.path)

    assert "tset" in report.failure("Config")
    assert {"Set-up", "Tests"} <= set(report.said("skipped"))


def test_what_is_no_usable_clone(doctor, clone, tmp_path):
    assert "no folder" in doctor("--repo", tmp_path / "absent").failure("Config")
    assert "not a git repository" in doctor("--repo", tmp_path).failure("Config")
    clone.git("branch", "-m", "develop")
    assert "git remote set-head" in doctor("--repo", clone.path).failure("Config")


def test_the_configs_own_models_are_tried(doctor, clone, tmp_path):
    clone.commit(config(more='[models]\ncritic = "claude-gone-1"\n'))
    assert "No price is known" in doctor("--repo", clone.path).failure("Models")

    (prices := tmp_path / "p.toml").write_text("[claude-gone-1]\ninput=1\noutput=2\ncache_read=1")
    report = doctor("--repo", clone.path, GATECREW_PRICES=str(prices))

    assert f"`models.critic` in {CONFIG_PATH}" in report.failure("Models")
    assert "Tests" in report.said("ok")


def test_without_a_sandbox_the_config_is_still_checked(doctor, clone):
    report = doctor("--repo", clone.path, GATECREW_REGISTRIES="not/a:host ???")

    assert "GATECREW_REGISTRIES" in report.failure("Sandbox")
    assert "Config" in report.said("ok")
    assert "needs the sandbox" in report.said("skipped")["Tests"]


def test_a_registry_that_was_refused_is_named_and_listing_it_mends_that(doctor, clone):
    with Registry() as registry, Registry() as other:
        fetch = f"python3 -c 'import urllib.request as web; web.urlopen(\"{registry.url}/a\")'"
        clone.commit(config(fetch))
        refused = doctor("--repo", clone.path, GATECREW_REGISTRIES=other.host)
        allowed = doctor("--repo", clone.path, GATECREW_REGISTRIES=registry.host)
        clone.commit(config(f"{fetch} || true"))
        hidden = doctor("--repo", clone.path, GATECREW_REGISTRIES=other.host)

    assert f"refused `{registry.host}`" in refused.failure("Set-up")
    assert "needs set-up to succeed" in refused.said("skipped")["Tests"]
    assert {"Set-up", "Tests"} <= set(allowed.said("ok"))
    assert f"refused `{registry.host}`" in hidden.warning("Set-up")
