"""What Gatecrew says where there is no run to speak for."""

from bot.core import events
from bot.core.events import Commanded
from bot.core.labels import FOR_PEOPLE
from bot.flows.paging import joined

_COMMANDS = {
    "review": "Review the pull request now.",
    "fix": "Push fixes for the open findings.",
    "approve": "Let a document or a commit that awaits approval through.",
    "dismiss C2 REASON": "Close a finding for good. In its thread, leave out the id.",
    "override REASON": "Pass the check, for this commit only.",
    "retry [GUIDANCE]": "Go on from the last gate passed.",
    "cancel": "Stop the work and the spend.",
    "status": "Show where the work stands, and its cost.",
    "ask QUESTION": "Answer a question about this repository.",
    "research TOPIC": "Write a report, with its sources.",
    "help": "Show this table.",
}


def marker(event: Commanded) -> str:
    return f"<!-- gatecrew reply {event.comment} -->"


def table(own_login: str) -> str:
    rows = (
        "| Comment or label | What it does |",
        "|---|---|",
        *(f"| `/gatecrew {usage}` | {effect} |" for usage, effect in _COMMANDS.items()),
        *(f"| label `{label}` | {effect} |" for label, _, effect in FOR_PEOPLE),
    )
    return joined(
        f"Open a comment with one of these commands; `@{own_login.removesuffix('[bot]')}` works in "
        "place of `/gatecrew`. To dispute a finding, reply in its thread. All need write access.",
        "\n".join(rows),
    )


def about_to_start(event: Commanded) -> str:
    return f"@{event.sender} The work here is just starting. Ask again in a minute."


def nothing_runs(event: Commanded) -> str:
    if event.on_pull:
        state, start = "Nothing runs on this pull request", "comment `/gatecrew review`"
    else:
        state, start = "Nothing is being built here", f"add the label `{events.FEATURE_LABEL}`"
    outcome = {
        "status": ". Any `ask` or `research` replies by itself, with its cost.",
        "cancel": ", and any `ask` or `research` that was under way is stopped.",
    }.get(event.verb, f", so `{event.verb}` did nothing.")
    return (
        f"@{event.sender} {state}{outcome} To start, {start}. `/gatecrew help` lists the commands."
    )
