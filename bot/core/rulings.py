"""People overruling a gate, or putting it to the role behind it that it is wrong."""

import re
from collections.abc import Iterable
from typing import get_args

from bot.core.events import Commanded, Proposal
from bot.core.findings import Finding
from bot.core.gates import MAX_CYCLES
from bot.core.outbox import Draft
from bot.core.people import Decision, Override, Remark
from bot.core.run import Run
from bot.core.submissions import Assessment, Confirmation
from bot.core.text import clip, counted
from bot.core.transitions import resumed
from bot.core.values import Judge
from bot.core.wording import capitalised, who

MAX_REASON = 1_000
# The others are facts, such as a test that fails, and so for an override.
_DISMISSIBLE = (*get_args(Judge), "static")
_ID = r"`?[a-z]{1,2}\d+\b`?"
_IDS = re.compile(rf"(?:{_ID}(?:\s*,\s*{_ID})*)?[\s,:]*", re.IGNORECASE)


def dismissed(run: Run, remark: Remark, in_thread_of: str | None) -> Run:
    """`dismiss C2, R1 why`. In a finding's thread it is that one, whatever the reason names."""
    listed = _IDS.match(remark.text)
    assert listed
    ids, reason = re.findall(r"\w+", listed[0].upper()), remark.text[listed.end() :]
    if in_thread_of and ids != [in_thread_of]:
        ids, reason = [in_thread_of], remark.text
    reason = clip(reason.strip(), MAX_REASON)
    if objection := _why_not_dismissed(run, ids, reason):
        return run.responding([remark], f"Nothing was dismissed. {objection}")
    closing = {"dismissal": Decision(by=remark.by, reason=reason), "settled_at": run.at.span.head}
    after = run.with_each(
        lambda item: item.but(**closing, remarks=()) if item.id in ids and item.open else item
    )
    if isinstance(draft := run.outbox, Draft) and not draft.sent:
        answered = {answer.id for commit in draft.commits for answer in commit.answers}
        if answered & {*ids}:  # no one wants that fix now
            is_held = run.wait and run.wait.cause == "permission"
            after = after.but(outbox=None, wait=None if is_held else run.wait)
    after = _cleared(run, after, f"Its last blocker was dismissed by {remark.by}.")
    return after.responding([remark], f"Dismissed {', '.join(ids)}, for good. {_left(after)}")


def _why_not_dismissed(run: Run, ids: Iterable[str], reason: str) -> str | None:
    standing = {item.id: item for item in run.findings if item.open}
    if not ids or not reason:
        return "Give the finding and your reason, as in `/gatecrew dismiss C2 it is intended`."
    for name in ids:
        if name not in standing:
            return (
                f"{name} is not an open finding. Those open are: {', '.join(standing) or 'none'}."
            )
        if standing[name].role not in _DISMISSIBLE:
            return f"{name} is no opinion. Mend it, or comment `/gatecrew override` and a reason."
    return None


def overridden(run: Run, remark: Remark, event: Commanded) -> Run:
    """A comment names no commit, so it is about the one that was on show when it was written."""
    shown = run.announced
    if not remark.text:
        objection = "Give your reason, as in `/gatecrew override an urgent fix`."
    elif not run.pull or not (shown or run.position):
        objection = "There is no commit here yet that Gatecrew knows of. Try again once there is."
    elif shown and event.at < shown.at:
        objection = "The pull request changed after you wrote. Look at it, then ask again."
    else:
        proposal = shown.proposal if shown else run.at.proposal
        return override(run, remark.by, remark.text, proposal).responding(
            [remark],
            f"The check is overridden for `{proposal.head[:7]}` alone, and says by whom and why. "
            "A new commit is judged as usual; `/gatecrew review` ends the override sooner.",
        )
    return run.responding([remark], f"Nothing was overridden. {objection}")


def override(run: Run, person: str, reason: str, proposal: Proposal) -> Run:
    return run.but(override=Override(by=person, reason=clip(reason, MAX_REASON), proposal=proposal))


def questioned(run: Run, name: str, remark: Remark) -> Run:
    """A reply in a finding's thread. One on a closed finding needs no answer."""
    twins = [item for item in run.findings if item.id == name and item.open]
    if twins and twins[0].role not in get_args(Judge):
        return run.responding(
            [remark],
            f"{name} comes from {who(twins[0].role)}, which cannot weigh an argument. "
            "To close it, reply `/gatecrew dismiss` and your reason.",
        )
    return run.with_each(
        lambda item: item.but(remarks=(*item.remarks, remark)) if item in twins else item
    )


def reconsidered(run: Run, role: Judge, said: Assessment | str) -> Run:
    """The role's answer to each remark on its findings, or why it gave none."""
    rulings = {} if isinstance(said, str) else {item.id: item for item in said.confirmations}

    def ruled(item: Finding) -> Finding:
        if item.role != role or not item.remarks:
            return item
        if not (ruling := rulings.get(item.id)):
            return item.but(remarks=())
        closed = {"settled_at": run.at.span.head, "withdrawn": ruling.status == "withdrawn"}
        item = item.but(remarks=(), reply=ruling.note, reconsidered_in=run.rounds)
        return item if ruling.status == "open" else item.but(**closed)

    after = _cleared(run, run.with_each(ruled), "Approved, on a second look.")
    for finding in run.questioned(role):
        remark, ruling = finding.remarks[-1], rulings.get(finding.id)
        no_answer = f"{finding.id} stands for now. {said} Reply again, or `/gatecrew dismiss` it."
        text = _answer(role, ruling, after) if ruling else no_answer
        after = after.responding([remark.but(id=f"{remark.id} {role}")], text)  # each role answers
    return after


def _answer(role: Judge, ruling: Confirmation, run: Run) -> str:
    verb = {"open": "holds", "withdrawn": "withdraws", "settled": "settles"}[ruling.status]
    way_out = "To overrule it, reply `/gatecrew dismiss` and your reason."
    what_next = way_out if ruling.status == "open" else _left(run)
    return f"**{capitalised(who(role))} {verb} {ruling.id}.** {ruling.note}\n\n{what_next}"


def _cleared(before: Run, run: Run, note: str) -> Run:
    """A gate that refused this very version, only for what has now been let go, has passed."""
    for gate in before.gates:
        if len(run.open_findings(gate)) == len(before.open_findings(gate)):
            continue
        run = run.with_gate(run.gate(gate.subject, "score"), verdict=None)  # it counts findings
        if gate.verdict and before.has_refused(gate) and not run.is_blocked(gate):
            run = run.with_gate(gate, verdict=gate.verdict.but(approved=True, note=note))
    is_stuck = any(gate.cycles >= MAX_CYCLES and run.is_blocked(gate) for gate in run.gates)
    return resumed(run) if run.wait and run.wait.cause == "deadlock" and not is_stuck else run


def _left(run: Run) -> str:
    if not run.blockers:
        return "No blocking finding is left."
    names = ", ".join(finding.id for finding in run.blockers)
    return f"Still open: {counted(len(run.blockers), 'blocking finding')}, {names}."
