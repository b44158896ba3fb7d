"""Times each way of calling Gatecrew, against the stand-ins. Prints a Markdown table."""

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

from bot.simulator.demo import Scenario
from bot.simulator.github import GitHub, Repository
from bot.simulator.model import MessagesApi
from bot.simulator.model.replies import call, together

GATECREW = str(Path(sys.executable).with_name("gatecrew"))
SIZES = (3, 30, 300, 3000)
REPEATS = 3
GITHUB_SECONDS = 0.05


def sources(files: int) -> dict[str, str]:
    """Real code that every machine has: the first lines of the standard library's modules."""
    modules = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    texts = cycle("".join(path.read_text("utf-8").splitlines(True)[:200]) for path in modules)
    return {f"pkg{number // 50}/module{number}.py": next(texts) for number in range(files)}


def edited(files: dict[str, str], seed: int) -> dict[str, str]:
    pick = random.Random(seed)

    def with_a_new_line(text: str) -> str:
        lines = text.splitlines(True)
        lines.insert(pick.randrange(len(lines)), f"limit = {pick.random()}\n")
        return "".join(lines)

    return {path: with_a_new_line(text) for path, text in files.items()}


def script(api: MessagesApi) -> None:
    for judge in ("critic", "reviewer"):
        api.script(f"You are the {judge}").always(call("submit", verdict="approved", summary="Ok."))
    api.script("You are the developer").always(
        together(
            call("write_file", path="new.py", content="value = 1\n"),
            call("run", command="python3 -m unittest"),
            call("submit", status="done", title="Add a value", summary="Added."),
        )
    )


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


def measure(hub: GitHub, repo: Repository, files: dict[str, str], seed: int) -> dict[str, float]:
    person, branch = repo.person("maintainer"), f"topic{seed}"
    person.pushes(branch, edited(files, seed))
    requests = len(hub.exchanges)
    pull = person.opens_pull(branch)
    review = seconds_until(lambda: pull.reviews)
    seconds_until(lambda: pull.check.conclusion == "success")
    requests = len(hub.exchanges) - requests

    person.labels(person.opens_issue("Add a value"), "gatecrew")
    feature = seconds_until(lambda: repo.pulls[-1] is not pull and not repo.pulls[-1].draft)
    with tempfile.TemporaryDirectory() as clone:
        subprocess.run(["git", "clone", "-q", repo.path, clone], check=True)
        return {
            "Webhook to posted review, s": review,
            "API requests for it, with the check": requests,
            "Label to ready pull request, s": feature,
            "`gatecrew review`, s": command("review", f"--repo={clone}", f"--head=origin/{branch}"),
            "`gatecrew build`, s": command("build", "Add a value", f"--repo={clone}"),
        }


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        GitHub(Path(folder, "github")) as hub,
        MessagesApi() as api,
    ):
        script(api)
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
        )
        print(f"`gatecrew --help`: {statistics.median(command('--help') for _ in range(3)):.1f} s")
        seeds, results = count(), {}
        with server(hub):
            for size in SIZES:
                files = sources(size)
                repo = hub.create_repository(f"bench/size{size}", Scenario("quick").files | files)
                results[size] = [measure(hub, repo, files, next(seeds)) for _ in range(REPEATS)]
    print("| Files |", " | ".join(map(str, SIZES)), "|\n" + "|---" * (len(SIZES) + 1) + "|")
    for row in results[SIZES[0]][0]:
        medians = (statistics.median(run[row] for run in results[size]) for size in SIZES)
        print(f"| {row} |", " | ".join(f"{round(value, 1):g}" for value in medians), "|")


if __name__ == "__main__":
    main()
