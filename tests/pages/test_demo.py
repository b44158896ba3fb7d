import re
import signal
import subprocess
import sys
from itertools import takewhile
from types import SimpleNamespace

from tests.support.visitor import Visitor


def test_the_demo_keeps_its_pages_up_until_it_is_interrupted(tmp_path, monkeypatch):
    monkeypatch.setenv("GATECREW_PASSWORD", "that of the real server")
    command = [sys.executable, "-c", "from bot.cli.main import app; app()", "demo", "--keep"]
    with subprocess.Popen([*command, "--out", tmp_path], stdout=subprocess.PIPE, text=True) as demo:
        try:
            said = "".join(takewhile(lambda line: "Ctrl-C" not in line, demo.stdout))
            url, password = re.search(r"pages are at (\S+)\nPassword: (\w{32})\n", said).groups()
            with Visitor(SimpleNamespace(server=SimpleNamespace(url=url))) as visitor:
                visitor.logs_in(password)
                assert "blocking fixed" in visitor.reads(*visitor.runs)
        finally:
            demo.send_signal(signal.SIGINT)
    assert demo.returncode == 0
