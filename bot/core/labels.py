"""How each label looks in a repository's menu."""

from typing import NamedTuple

from bot.core import events


class Label(NamedTuple):
    name: str
    colour: str
    effect: str


FOR_PEOPLE = (
    Label(events.FEATURE_LABEL, "3559c7", "Build the issue. Take it off to stop."),
    Label(events.QUICK_LABEL, "c5d3fb", "Build it with no spec or design."),
    Label(events.FULL_LABEL, "c5d3fb", "Build it with a spec, a design and tasks."),
    Label(events.PLAN_LABEL, "c5d3fb", "Wait for approval of the documents."),
    Label(events.FIX_LABEL, "17733a", "Push fixes to the pull request."),
    Label(events.SKIP_LABEL, "5b6573", "Pass the check, for this commit only."),
)
_NEEDS_HUMAN = Label(events.NEEDS_HUMAN_LABEL, "e5b454", "Gatecrew is waiting for a person.")
LABELS = {label.name: label for label in (*FOR_PEOPLE, _NEEDS_HUMAN)}
