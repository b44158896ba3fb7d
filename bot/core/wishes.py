"""People's review comments on Gatecrew's own pull request. They are fixed, but block nothing."""

from collections.abc import Sequence

from bot.core.events import Remarked
from bot.core.findings import Finding, next_id
from bot.core.hidden import visible
from bot.core.moves import subject_in_hand
from bot.core.people import Remark
from bot.core.run import Run
from bot.core.subjects import CHANGE
from bot.core.submissions import Answer
from bot.core.text import clip, one_line

MAX_CHARACTERS = 10_000


def wished(run: Run, remark: Remark, event: Remarked) -> Run:
    text = visible(remark.text)
    # A review's body is about whatever is in hand.
    about = event.path or run.documents.get(str(run.position and subject_in_hand(run)))
    subject = next((name for name, path in run.documents.items() if path == about), CHANGE)
    key = str(event.thread or event.comment)
    thread = [item for item in run.findings if item.key == key or item.id == event.finding]
    before = "".join(
        f"Earlier in this thread: {item.body}\n\n{item.answer}\n\n" for item in thread[-1:]
    )
    wish = Finding(
        id=next_id(run.findings, "person"),
        key=key,
        role="person",
        subject=subject,
        severity="minor",
        commit=event.commit,
        path=event.path,
        line=event.line,
        title=f"{remark.by} asks: {one_line(text)[:100]}",
        body=clip(before + text, MAX_CHARACTERS),
        remedy="Do as they ask. If it asks for no change, or should not be done, dispute it and "
        "say why: they will read your note.",
        remarks=(remark,),
    )
    # A finished feature is taken up again, until its gates have passed once more.
    return run.but(findings=(*run.findings, wish), leave=run.leave.but(by_command="under_way"))


def granted(run: Run, answers: Sequence[Answer], commit: str | None) -> Run:
    """Each that the producer has answered is closed, and its writer told."""
    by_id = {answer.id: answer for answer in answers}
    done = [wish for wish in run.wishes if wish.id in by_id]
    for wish in done:
        answer = by_id[wish.id]
        is_fixed = commit and answer.outcome == "fixed"
        opening = f"Dealt with in {commit}." if is_fixed else "Left as it is."
        run = run.responding(
            wish.remarks, f"{opening} {answer.note}\n\nIf more is needed, say so in a review."
        )
    closed = {"remarks": (), "settled_at": commit or run.at.span.head}
    return run.with_each(lambda item: item.but(**closed) if item in done else item)
