"""Times each way of calling Gatecrew, against the stand-ins. Prints a Markdown table."""

import ast
import os
import random
import re
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count, cycle
from pathlib import Path

from bot.simulator.github import GitHub, Repository
from bot.simulator.model import MessagesApi
from tests.support.advisers import with_advisers
from tests.support.cast import FILES, Cast, verdict
from tests.support.feature import PROJECT, Stages, spec, task, unit

GATECREW = str(Path(sys.executable).with_name("gatecrew"))
SIZES = (3, 30, 300, 3000)
REPEATS = 3
GITHUB_SECONDS = 0.05
# Coverage is of the top folder alone, so that the project's own tests take the same at each size.
SAMPLE = PROJECT | {
    "shop.py": FILES["shop.py"],
    "check.py": PROJECT["check.py"].replace(b"rglob", b"glob"),
}


def sources(files: int) -> dict[str, str]:
    """Real code that every machine has: the start of each of the standard library's modules."""
    modules = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    texts = cycle(filter(None, (opening_of(path.read_text("utf-8")) for path in modules)))
    return {f"pkg{number // 50}/module{number}.py": next(texts) for number in range(files)}


def opening_of(module: str) -> str:
    """Whole statements only, or the analysers would be spared a file that does not parse."""
    ends = (node.end_lineno for node in ast.parse(module).body if node.end_lineno <= 300)
    return "".join(module.splitlines(True)[: max(ends, default=0)])


def edited(files: dict[str, str], seed: int) -> dict[str, str]:
    pick = random.Random(seed)

    def with_a_new_line(text: str) -> str:
        lines = text.splitlines(True)
        lines.insert(pick.choice(ast.parse(text).body).end_lineno, f"limit = {pick.random()}\n")
        return "".join(lines)

    return {path: with_a_new_line(text) for path, text in files.items()}


def quick_path(cast: Cast) -> None:
    cast.developer.writes(unit("fee"))
    Stages(cast).passed()


def full_flow(cast: Cast, folder: str) -> None:
    """A contract, then two stacks side by side."""
    stages = Stages(cast, f".specs/features/{folder}").spec(spec("It works.")).design()
    stages.tasks(
        task("T1", "fee", defines="Fee"),
        task("T2", "store", uses="Fee"),
        task("T3", "page", stack="frontend", uses="Fee"),
    )
    stages.built().built("T2", "store").built("T3", "page").notes().passed()


def handoff(cast: Cast) -> None:
    cast.generalist.transfers("legal")
    cast.legal.answers()


def report(cast: Cast) -> None:
    cast.supervisor.has_written(cast.writer, "Every price is one [shop.py:2].")


def slow_down(hub: GitHub) -> None:
    answer = hub.web.wsgi_app
    hub.web.wsgi_app = lambda *request: (time.sleep(GITHUB_SECONDS), answer(*request))[1]


def seconds_until(condition: Callable[[], object]) -> float:
    start = time.perf_counter()
    while not condition():
        if time.perf_counter() - start > 300:
            raise TimeoutError
        time.sleep(0.005)
    return time.perf_counter() - start


def command(*arguments: str) -> float:
    start = time.perf_counter()
    subprocess.run([GATECREW, *arguments], check=True, capture_output=True)
    return time.perf_counter() - start


@contextmanager
def server(hub: GitHub) -> Iterator[None]:
    start = time.perf_counter()
    arguments = [GATECREW, "serve", "--port=0"]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True) as process:
        urls = (re.search(r"http://\S+", line) for line in process.stderr)
        hub.webhook_url = next(filter(None, urls))[0]
        print(f"Launch to ready: {time.perf_counter() - start:.1f} s\n")
        try:
            yield
        finally:
            process.terminate()


def measure(
    hub: GitHub, repo: Repository, cast: Cast, files: dict[str, str], seed: int
) -> Iterator[tuple[str, float]]:
    person, branch = repo.person("maintainer"), f"topic{seed}"

    def until_ready() -> float:
        pulls = len(repo.pulls)
        person.labels(person.opens_issue("Fee"), "gatecrew")
        return seconds_until(lambda: repo.pulls[pulls:] and not repo.pulls[-1].draft)

    def until_green_after(*push: object, **options: object) -> float:
        person.pushes(*push, **options)
        return seconds_until(lambda: pull.check and pull.check.conclusion == "success")

    def until_answered(command: str) -> float:
        asked = person.comments(pull, f"/gatecrew {command}")
        return seconds_until(lambda: pull.comments[-1] is not asked)

    person.pushes(branch, change := edited(files, seed))
    requests, pull = len(hub.exchanges), person.opens_pull(branch)
    yield "Webhook to posted review, s", seconds_until(lambda: pull.reviews)
    seconds_until(lambda: pull.check.conclusion == "success")
    yield "API requests for it, with the check", len(hub.exchanges) - requests
    change |= (one := edited(dict([next(iter(change.items()))]), seed))
    yield "A one-file push to green, s", until_green_after(branch, one)
    person.pushes("main", {"news.txt": f"{seed}\n"})
    rebase = {"start": "main", "force": True}
    yield "A rebase to green, s", until_green_after(branch, change, **rebase)
    yield "`status` to its reply, s", until_answered("status")
    handoff(cast)
    yield "`ask` to its answer, one transfer, s", until_answered("ask Which licence?")
    report(cast)
    yield "`research` to its report, s", until_answered("research Prices")
    quick_path(cast)
    yield "Label to ready, quick path, s", until_ready()
    if seed % REPEATS == REPEATS - 1:  # the longest by far, and so timed once
        full_flow(cast, f"{len(repo.issues) + 1}-fee")
        requests = len(hub.exchanges)
        yield "Label to ready, full flow, s", until_ready()
        yield "API requests for it", len(hub.exchanges) - requests
    with tempfile.TemporaryDirectory() as clone:
        subprocess.run(["git", "clone", "-q", repo.path, clone], check=True)
        here = f"--repo={clone}"
        yield "`gatecrew review`, s", command("review", here, f"--head=origin/{branch}")
        handoff(cast)
        yield "`gatecrew ask`, s", command("ask", "Which licence?", here)
        report(cast)
        yield "`gatecrew research`, s", command("research", "Prices", here)
        quick_path(cast)
        yield "`gatecrew build`, quick path, s", command("build", "Small", here)
        full_flow(cast, "large")
        yield "`gatecrew build`, full flow, s", command("build", "Large", here)


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        GitHub(Path(folder, "github")) as hub,
        MessagesApi() as api,
    ):
        cast = with_advisers(Cast(api))
        for judge in (cast.critic, cast.reviewer):
            judge.script.always(verdict("approved"))
        slow_down(hub)
        os.environ.update(
            ANTHROPIC_API_KEY=api.key,
            ANTHROPIC_BASE_URL=api.url,
            GATECREW_APP_ID=str(hub.app_id),
            GATECREW_PRIVATE_KEY=hub.private_key,
            GATECREW_WEBHOOK_SECRET=hub.webhook_secret,
            GATECREW_GITHUB_URL=hub.url,
            GATECREW_HOME=str(Path(folder, "home")),
            GATECREW_REVIEW_BUDGET="50",
            GATECREW_QUIET_SECONDS="0",
        )
        print(f"`gatecrew --help`: {statistics.median(command('--help') for _ in range(3)):.1f} s")
        seeds, results = count(), {}
        with server(hub):
            for size in SIZES:
                files = sources(size)
                repo = hub.create_repository(f"bench/size{size}", SAMPLE | files)
                results[size] = [
                    dict(measure(hub, repo, cast, files, next(seeds))) for _ in range(REPEATS)
                ]
    print("| Files |", " | ".join(map(str, SIZES)), "|\n" + "|---" * (len(SIZES) + 1) + "|")
    for row in results[SIZES[0]][-1]:
        medians = (
            statistics.median(run[row] for run in results[size] if row in run) for size in SIZES
        )
        print(f"| {row} |", " | ".join(f"{round(value, 1):g}" for value in medians), "|")


if __name__ == "__main__":
    main()
