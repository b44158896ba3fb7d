"""The roles that answer a question, or hand it on."""

from dataclasses import replace
from functools import partial

from bot.agents.bench import Desk
from bot.agents.citing import miscited
from bot.agents.role import READING, Role
from bot.core.handoff import TITLES, Answer, Handoff, Specialist, Transfer, open_to, senders_of

TRANSFER = "transfer"


def _objections(holder: Specialist, ending: Answer | Transfer, desk: Desk) -> list[str]:
    facts = (fact.value for fact in ending.facts)
    if isinstance(ending, Answer):
        return miscited(desk, ending.text, *facts)
    allowed = open_to([*senders_of(desk.inputs.notes), holder])
    if ending.to not in allowed:
        return [f"It cannot go to {ending.to}. Answer it, or transfer to {' or '.join(allowed)}."]
    return miscited(desk, ending.reason, ending.findings, *facts)


_ROLES = {
    name: Role(
        name=name,
        brief=f"{name}.md",
        system="advising.md",
        objective="Answer the question.",
        tools=READING,
        output=Answer,
        ending="answer",
        other_endings={TRANSFER: Transfer},
        objections=partial(_objections, name),
        turns=15,
        tokens_per_turn=16_000,
        effort="medium" if name == "generalist" else "high",
    )
    for name in TITLES
}
_LAST_WORD = replace(
    _ROLES["generalist"],
    brief="last_word.md",
    objective="Answer the question with what is known. It can be handed on no further.",
    other_endings={},
)
SPECIALISTS = (*_ROLES.values(), _LAST_WORD)


def holder_of(handoff: Handoff) -> Role:
    """When the transfers have run out, the holder is not offered the tool."""
    name, allowed = handoff.route[-1], open_to(handoff.route)
    if not allowed:
        return replace(_LAST_WORD, name=name)
    objective = f"Answer the question, or transfer it to one of these: {', '.join(allowed)}."
    return replace(_ROLES[name], objective=objective)
