"""How the templates put values into words, tones and links."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime
from urllib.parse import quote

from markdown_it import MarkdownIt
from markupsafe import Markup

from bot.core import wording
from bot.core.findings import Finding, in_order
from bot.core.gates import Gate
from bot.core.overview import Listing
from bot.core.run import Cause, Run
from bot.core.score import Score
from bot.core.subjects import CHANGE, QUALITY, is_task
from bot.core.text import counted, dollars
from bot.core.timeline import Stage
from bot.core.twins import as_one
from bot.flows.markdown import NEXT_STEPS
from bot.server.pages.frame import as_text

__all__ = ["counted", "dollars"]

_ONLY_CODE = MarkdownIt("zero").enable(["backticks", "fence"])
_UNITS = (("d", 86400), ("h", 3600), ("min", 60), ("s", 1))

_TONES = {
    "good": ("success", "passed", "fixed", "green", "finished"),
    "bad": ("failure", "refused", "open", "red", "failed"),
    "warn": ("action_required", "timed_out", "incomplete", "dismissed", "amber", "wait"),
    "busy": ("in_progress", "working"),
}
CAUSES: dict[Cause, str] = {
    "draft": "Still a draft",
    "stranger": "From outside the team",
    "cancelled": "Called off",
    "questions": "Open questions",
    "split": "Too big",
    "approval": "Document to approve",
    "permission": "Commit to approve",
    "deadlock": "Blockers remain",
    "no_evidence": "No tests ran",
    "ci": "CI did not end",
    "fault": "No verdict",
    "budget": "Spend cap",
    "outage": "Model unavailable",
}
_OUTCOMES: dict[str, str] = {
    **{str(cause): name[0].lower() + name[1:] for cause, name in CAUSES.items()},
    "ci": CAUSES["ci"],
    "quick": "quick path",
    "full": "full flow",
    "unmeasured": "not measured",
    "ended": "no result",
    "review": "asked for a review",
    "fix": "asked for a fix",
    "approve": "approved",
    "retry": "asked to retry",
    "rerun": "re-ran the check",
    "override": "overrode",
    "dismiss": "dismissed",
}


def prose(text: str) -> Markup:
    """Code is set as code. Nothing else in the text is markup, so it has no link or image."""
    return Markup(_ONLY_CODE.render(str(as_text(text))))


def line(text: str) -> Markup:
    return Markup(_ONLY_CODE.renderInline(str(as_text(text))))


def tone(word: str) -> str:
    return next((name for name, words in _TONES.items() if word in words), "idle")


def role(name: str) -> str:
    return wording.capitalised(wording.name_of(name))


def duration(seconds: float | None) -> str:
    if seconds is None:
        return ""
    if seconds < 10:
        return f"{max(seconds, 0):.1f} s"
    parts: list[str] = []
    left = round(seconds)
    for unit, size in _UNITS:
        count, left = divmod(left, size)
        if count or parts:
            parts.append(f"{count} {unit}" if count else "")
    return " ".join(parts[:2]).strip()


def ago(time: datetime) -> str:
    seconds = (datetime.now(UTC) - in_utc(time)).total_seconds()
    return "just now" if seconds < 60 else f"{' '.join(duration(seconds).split()[:2])} ago"


def in_utc(time: datetime) -> datetime:
    return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)


def next_step(cause: Cause) -> str:
    """Those on GitHub can say "here"."""
    return NEXT_STEPS[cause].replace("comment here", "comment on the issue")


def questions(run: Run) -> list[str]:
    return wording.question_for(run)


def subject(run: Run, name: str) -> str:
    if task := run.task(name):
        return f"{task.id} · {task.title}"
    whole = "The whole change" if run.is_full else "The change"
    return {CHANGE: whole, QUALITY: "Quality report"}.get(name, wording.capitalised(name))


def chapters(run: Run, stages: Iterable[Stage]) -> list[tuple[str, list[Stage]]]:
    """Stages in a row on one subject. A wait or a person's word stays with what led to it."""
    made: list[tuple[str, list[Stage]]] = []
    unjudged: dict[str, list[Stage]] = {}  # a wave's tasks are written at once, and judged in turn
    current: list[Stage] = []
    for stage in stages:
        title = subject(run, stage.subject) if stage.kind in ("work", "gate") else ""
        if stage.kind == "gate" and title in unjudged:
            current = unjudged.pop(title)
        elif not made or (title and (title, current) not in made):
            made.append((title or "Start", current := []))
            if stage.kind == "work" and is_task(stage.subject):
                unjudged[title] = current
        current.append(stage)
    return made


def open_findings(run: Run) -> list[Finding]:
    return in_order(finding for finding in as_one(run.findings) if finding.open)


def actor(stage: Stage) -> str:
    if stage.kind == "decision" and stage.who != "gatecrew":
        return stage.who or "GitHub"
    return "Waiting" if stage.kind == "wait" else role(stage.who or "author")


def outcome(stage: Stage) -> str:
    return _OUTCOMES.get(stage.outcome, stage.outcome)


def gist(stage: Stage) -> str:
    """A judge's own words say more than its verdict, which is shown beside them."""
    said = [agent.summary for agent in stage.agents if agent.role == stage.who and agent.summary]
    text = said[-1] if said and stage.kind == "gate" else stage.text
    return str(as_text(text)).partition("\n")[0][:300]


def standing(run: Run, gate: Gate) -> str:
    if not (run.position and (verdict := run.verdict_on(gate))):
        return "no verdict yet"
    if not run.has_passed(gate):
        return "refused"
    return "passed" if verdict.measured else "not measured"


def score(run: Run) -> Score | None:
    verdict = run.position and run.verdict_on(run.gate(CHANGE, "score"))
    return verdict.score if verdict else None


def spend_by_role(stages: Iterable[Stage]) -> list[tuple[str, float]]:
    spent: dict[str, float] = defaultdict(float)
    for stage in stages:
        for agent in stage.agents:
            spent[role(agent.role)] += agent.spend.cost_usd
    return sorted(spent.items(), key=lambda pair: -pair[1])


def on_github(listing: Listing, *path: object) -> str:
    """Empty unless the repository has a web address."""
    if not listing.repository_url.startswith(("https://", "http://")):
        return ""
    return "/".join([listing.repository_url, *(quote(str(as_text(each))) for each in path)])


def source_of(listing: Listing, finding: Finding) -> str:
    file = finding.path and on_github(listing, "blob", finding.commit, finding.path)
    return f"{file}#L{finding.line}" if file and finding.line else file or ""
