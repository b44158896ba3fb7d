"""The checks and the statuses of a commit, which GitHub keeps apart, as one list."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from bot.core.values import Json
from bot.github.api import Api, RefusedError

State = Literal["passed", "failed", "pending", "skipped"]

_ACTIONS = "github-actions"
_STATES: dict[str | None, State] = {
    None: "pending",
    "pending": "pending",
    "action_required": "pending",  # it waits for a person
    "success": "passed",
    "neutral": "skipped",
    "skipped": "skipped",
}


@dataclass(frozen=True)
class Result:
    source: str  # the workflow or the app
    name: str
    outcome: str | None  # in GitHub's words
    description: str = ""
    check_run: int | None = None
    has_annotations: bool = False
    has_log: bool = False

    @property
    def key(self) -> tuple[str, str]:
        return self.source, self.name

    @property
    def state(self) -> State:
        return _STATES.get(self.outcome, "failed")


@dataclass(frozen=True)
class Results:
    api: Api
    root: str
    own_app: int

    def exist(self, commit: str) -> bool:
        return any(self._check_runs(commit)) or any(self._statuses(commit))

    def latest(self, commit: str) -> list[Result]:
        return [*self._checks(commit), *self._statuses(commit)]

    def _checks(self, commit: str) -> Iterator[Result]:
        runs = sorted(self._check_runs(commit), key=lambda run: run["id"])
        workflows = self._workflows(commit) if any(map(_is_job, runs)) else []
        # A workflow that is triggered again leaves its old jobs, often cancelled, on the commit.
        current = {(each["workflow_id"], each["event"]): each for each in workflows}.values()
        names = {each["check_suite_id"]: each["name"] or "A workflow" for each in current}
        superseded = {each["check_suite_id"] for each in workflows} - names.keys()
        latest = {(_suite(run), run["name"]): run for run in runs if _suite(run) not in superseded}
        results = [_result(run, names.get(_suite(run))) for run in latest.values()]
        yield from results

        # A job has no check run until those that it needs have ended.
        busy = {result.source for result in results if result.state == "pending"}
        for each in current:
            name = names[each["check_suite_id"]]
            is_over = each["status"] == "completed" and each.get("conclusion") != "action_required"
            if not is_over and name not in busy:
                yield Result("workflow", name, "pending")

    def _check_runs(self, commit: str) -> Iterator[Json]:
        runs = self.api.pages(f"{self.root}/commits/{commit}/check-runs", within="check_runs")
        return (run for run in runs if (run["app"] or {}).get("id") != self.own_app)

    def _workflows(self, commit: str) -> list[Json]:
        runs = self.api.pages(f"{self.root}/actions/runs", within="workflow_runs", head_sha=commit)
        try:
            return sorted(runs, key=lambda run: (run.get("run_started_at") or "", run["id"]))
        except RefusedError:
            return []  # every check suite then counts

    def _statuses(self, commit: str) -> Iterator[Result]:
        for each in self.api.pages(f"{self.root}/commits/{commit}/status", within="statuses"):
            yield Result("status", each["context"], each["state"], each["description"] or "")


def _result(run: Json, workflow: str | None) -> Result:
    output = run["output"]
    return Result(
        source=workflow or (run["app"] or {}).get("name", "check"),
        name=run["name"],
        outcome=run["conclusion"] if run["status"] == "completed" else None,
        description="\n".join(filter(None, (output["title"], output["summary"], output["text"]))),
        check_run=run["id"],
        has_annotations=output["annotations_count"] > 0,
        has_log=_is_job(run),
    )


def _is_job(run: Json) -> bool:
    return bool((run["app"] or {}).get("slug") == _ACTIONS)


def _suite(run: Json) -> int | None:
    return run["check_suite"]["id"] if run["check_suite"] else None
