"""The sandbox, against canaries and a server that these tests set up."""

import socket
import time

import pytest

from bot.workspace.sandbox import Bubblewrap, Job
from bot.workspace.supervision import MAX_OUTPUT_BYTES


@pytest.fixture
def run(sandbox, tmp_path):
    (files := tmp_path / "files").mkdir()
    return lambda command, seconds=60, **options: sandbox.run(
        Job(command, files, seconds, **options)
    )


def test_it_holds_no_credential(run, tmp_path, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "canary-value")
    (tmp_path / "key.pem").write_text("canary-value")

    for setting_up in (False, True):
        outcome = run(f"env; cat /proc/*/environ {tmp_path}/key.pem", setting_up=setting_up)

        assert "PATH=" in outcome.output
        assert "canary-value" not in outcome.output


def test_a_secret_inside_a_visible_folder_is_masked(sandbox, tmp_path):
    (tools := tmp_path / "tools/home").mkdir(parents=True)
    for name in ("key.pem", "home/gatecrew.db", "public"):
        (tools.parent / name).write_text(f"content of {name}\n")
    masked = Bubblewrap([tools.parent], secrets=[tools, tools.parent / "key.pem"])

    outcome = masked.run(Job(f"grep -rhs content {tools.parent}", tools, 60))

    assert outcome.output == "content of public\n"


def test_no_command_shares_the_hosts_network(run):
    with socket.create_server(("127.0.0.1", 0)) as server:
        connect = f'python3 -c "import socket; socket.create_connection({server.getsockname()})"'

        assert "ConnectionRefusedError" in run(connect).output
        assert "ConnectionRefusedError" in run(connect, setting_up=True).output


def test_only_the_work_folder_and_tmp_can_be_written(run, tmp_path):
    (environment := tmp_path / "env").mkdir()
    probe = "for d in / /usr /env /tmp /work; do touch $d/probe 2>/dev/null && echo $d; done"

    assert run(probe, environment=environment).output.split() == ["/tmp", "/work"]


def test_a_command_and_its_children_end_when_time_is_up(run, tmp_path):
    outcome = run("(while :; do echo >> beat; sleep 0.05; done) & echo begun; sleep 60", seconds=2)

    assert outcome.status is None
    assert outcome.output.startswith("begun")
    time.sleep(0.3)
    beats = (tmp_path / "files/beat").read_text()
    time.sleep(0.3)
    assert (tmp_path / "files/beat").read_text() == beats


def test_long_output_keeps_both_ends(run):
    output = run("seq 1000000").output

    assert output.startswith("1\n2\n")
    assert output.endswith("1000000\n")
    assert len(output) < MAX_OUTPUT_BYTES + 100
