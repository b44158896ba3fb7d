"""`gatecrew demo`: the real server against the stand-ins, with the timeline as it grows."""

import json
import os
import re
import shutil
import signal
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import groupby
from pathlib import Path
from urllib.request import getproxies

from pydantic import SecretStr
from rich.console import Console
from rich.markdown import Markdown
from rich.padding import Padding
from rich.text import Text

from bot.cli.password import password_of
from bot.cli.serve import started
from bot.cli.settings import Settings
from bot.cli.wiring import connect_model, make_sandbox
from bot.core.errors import GatecrewError
from bot.core.events import FEATURE_LABEL
from bot.core.text import one_line
from bot.server.serving import Server
from bot.simulator.demo import Recorder, SampleOnly, Scenario
from bot.simulator.github import GitHub, timeline
from bot.simulator.github.person import Person
from bot.simulator.model import MessagesApi
from bot.workspace.sandbox import Sandbox

_RECORDED = (
    "The model's replies are recorded: no model is called and nothing is spent.\n"
    "The faults in the first drafts were put there, to give the gates something to catch.\n"
    "The server, git and the test runs are real. GitHub is a local stand-in.\n"
)
_SCRIPTED = (
    "The model's replies are a fixed script: no model is called and nothing is spent.\n"
    "The server, git and the checks on citations are real. GitHub is a local stand-in.\n"
)
_LIVE = "The model is real, and so is the spend. GitHub is a local stand-in.\n"
_FAILED = re.compile(r"^\*\*(No answer|No report|Not approved)", re.MULTILINE)
_CHECK_STYLES = {None: "yellow", "success": "bold green"}


def show_demo(settings: Settings, name: str, out: Path | None, *, live: bool, keep: bool) -> int:
    if out and (out / "repo.git").exists():
        raise GatecrewError(f"{out / 'repo.git'} is already there. Choose another --out.")
    scenario = Scenario(name)
    console = Console(highlight=False)
    # A question or a report runs no code, so it needs no sandbox.
    sandbox = make_sandbox(settings) if scenario.comments else _sandbox(settings, live=live)
    os.environ["no_proxy"] = f"127.0.0.1,{getproxies().get('no', '')}"
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="gatecrew-")))
        hub = stack.enter_context(GitHub(scratch / "github"))
        if not live:
            api = stack.enter_context(MessagesApi())
            scenario.load_replies(api)
            settings = Settings.model_construct(
                anthropic_api_key=SecretStr(api.key), anthropic_base_url=api.url
            )
        settings = installed_on(hub, settings, scratch / "home")
        model = Recorder(connect_model(settings))
        server = stack.enter_context(started(settings, sandbox, "127.0.0.1", 0, model))
        hub.webhook_url = f"{server.url}/webhook"

        banner = _SCRIPTED if scenario.comments else _RECORDED
        console.print(_LIVE if live else banner, style="bold")
        repo = hub.create_repository("sample/project", scenario.files)
        entries = _played(scenario, repo.person("maintainer"), hub, server)
        for (_, headline), alike in groupby(entries, lambda each: (each.actor, _headline(each))):
            if headline:
                _show(console, headline, next(alike))

        for pull in repo.pulls:
            _show_text(console, f"## Pull request #{pull.number}: {pull.title}\n\n{pull.body}", 0)

        kept = (out or Path(tempfile.mkdtemp(prefix="gatecrew-demo-"))) / "repo.git"
        shutil.copytree(repo.path, kept)
        if live:
            replies = json.dumps(model.turns, indent=1, ensure_ascii=False)
            kept.with_name("replies.json").write_text(f"{replies}\n", encoding="utf-8")
        console.print(
            f"\nTo see the commits: git --git-dir {kept} log -p --all", markup=False, soft_wrap=True
        )
        if keep:
            _keep_up(console, server, password_of(settings))
    if scenario.comments:
        return 1 if any(_FAILED.search(each.body) for each in repo.issues[1].comments) else 0
    green = any(pull.check and pull.check.conclusion == "success" for pull in repo.pulls)
    return 0 if green else 1


def _keep_up(console: Console, server: Server, password: str) -> None:
    stopping = threading.Event()
    for signal_number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(signal_number, lambda *_: stopping.set())
    console.print(
        f"\nThe pages are at {server.url}\nPassword: {password}\nCtrl-C ends the demo.",
        style="bold",
    )
    stopping.wait()


def _sandbox(settings: Settings, *, live: bool) -> Sandbox:
    sandbox = make_sandbox(settings)
    if sandbox.unavailable and live:
        raise GatecrewError(f"A real model's code runs only in the sandbox. {sandbox.unavailable}")
    return SampleOnly() if sandbox.unavailable else sandbox


def installed_on(hub: GitHub, settings: Settings, home: Path) -> Settings:
    credentials = {
        "github_url": hub.url,
        "app_id": str(hub.app_id),
        "private_key": SecretStr(hub.private_key),
        "webhook_secret": SecretStr(hub.webhook_secret),
    }
    local = {"home": home, "database_url": None, "url": None, "password": None, "quiet_seconds": 0}
    return settings.model_copy(update=credentials | local)


def is_at_rest(hub: GitHub, server: Server) -> bool:
    """Whether no webhook is on its way and no job is left."""
    deliveries = len(hub.deliveries)
    hub.flush()
    return server.jobs.is_idle() and len(hub.deliveries) == deliveries


def _played(
    scenario: Scenario, maintainer: Person, hub: GitHub, server: Server
) -> Iterator[timeline.Entry]:
    issue, seen = maintainer.opens_issue(**dict(scenario.issue)), 0
    if not scenario.comments:
        maintainer.labels(issue, FEATURE_LABEL)
        yield from _follow(hub, server, seen)
    for text in scenario.comments:
        maintainer.comments(issue, text)
        yield from _follow(hub, server, seen)
        seen = len(hub.timeline)


def _follow(hub: GitHub, server: Server, seen: int) -> Iterator[timeline.Entry]:
    ended = False
    while not ended:
        time.sleep(0.05)
        ended = is_at_rest(hub, server)
        fresh = hub.timeline[seen:]
        seen += len(fresh)
        yield from fresh


def _show(console: Console, headline: str, entry: timeline.Entry) -> None:
    style = (
        _CHECK_STYLES.get(entry.conclusion, "bold red")
        if isinstance(entry, timeline.CheckReported)
        else ""
    )
    console.print(
        Text.assemble((f"{entry.actor:<15}", "cyan"), (one_line(headline), style)), soft_wrap=True
    )
    if isinstance(entry, timeline.Reviewed | timeline.IssueOpened | timeline.Commented):
        bodies = [entry.body, *(item.body for item in getattr(entry, "comments", ()))]
        _show_text(console, "\n\n".join(bodies), indent=15)


def _show_text(console: Console, markdown: str, indent: int) -> None:
    text = re.sub(r"^<!--.*-->$", "", markdown, flags=re.MULTILINE)
    console.print(Padding(Markdown(text), (0, 0, 1, indent)))


def _headline(entry: timeline.Entry) -> str | None:  # noqa: C901 (a flat table)
    match entry:
        case timeline.IssueOpened(number=number, title=title):
            return f"opened issue #{number}: {title}"
        case timeline.Labelled(number=number, label=label):
            return f"put the label {label} on #{number}"
        case timeline.Reacted(number=number):
            return f"reacted to #{number} with 👀"
        case timeline.Commented(body=body) if body.partition("\n")[0].endswith("status -->"):
            return None
        case timeline.Commented(number=number):
            return f"commented on #{number}"
        case timeline.Pushed(after=str(commit), subjects=subjects):
            return f"pushed {commit[:7]}: {'; '.join(subjects)}"
        case timeline.PullOpened(number=number, branch=branch):
            return f"opened draft pull request #{number} from {branch}"
        case timeline.Reviewed(commit_id=commit):
            return f"reviewed {commit[:7]}"
        case timeline.ThreadResolved(path=path, line=line):
            return f"resolved the thread on {path}:{line}"
        case timeline.CheckReported(head_sha=commit, title=title) if (
            entry.conclusion != "cancelled"
        ):
            return f"check on {commit[:7]}: {entry.conclusion or 'running'}. {title}"
        case timeline.MarkedReady(number=number):
            return f"marked #{number} ready for review"
    return None
