"""A question passing between specialists: what travels with it, and where it may go next."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints

from bot.core.delegation import Note
from bot.core.events import command_in
from bot.core.hidden import visible
from bot.core.text import clip, one_line
from bot.core.values import Request, Value

Specialist = Literal["generalist", "legal", "financial", "technical"]
TITLES: dict[Specialist, str] = {
    "generalist": "the generalist",
    "legal": "the legal specialist",
    "financial": "the financial specialist",
    "technical": "the technical specialist",
}
# Where it was asked: among an issue's comments, or in a person's or a finding's review thread.
Venue = Literal["conversation", "finding"]

MAX_TRANSFERS = 5
MAX_FACTS = 40
MAX_EXCHANGES = 6
_KEPT_OF_A_QUESTION, _KEPT_OF_AN_ANSWER = 2_000, 4_000  # characters
_WORDS_IN_A_QUOTATION = 3

_Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class Fact(Value):
    name: _Text = Field(max_length=60, description="Reuse a name to correct that fact.")
    value: _Text = Field(max_length=400, description="One sentence, with its source.")


_Facts = Annotated[
    tuple[Fact, ...],
    Field(max_length=10, description="What you learnt that no one should have to find again."),
]


class Answer(Value):
    """Answer the whole question, for the person who asked it. This ends your work."""

    text: _Text = Field(max_length=12_000, description="Markdown, with its sources.")
    facts: _Facts = ()


class Transfer(Value):
    """Hand the question to a colleague, who answers in your place. This ends your work."""

    to: Specialist
    reason: _Text = Field(max_length=300, description="What they must settle, in one sentence.")
    findings: str = Field(
        default="", max_length=4_000, description="Your part of the answer, with its sources."
    )
    facts: _Facts = ()


class Exchange(Value):
    question: str
    answer: str


class Memory(Value):
    """What one conversation keeps from question to question. Its size is bounded."""

    exchanges: tuple[Exchange, ...] = ()
    facts: tuple[Fact, ...] = ()

    def learning(self, facts: Iterable[Fact]) -> Self:
        by_name = {fact.name.casefold(): fact for fact in self.facts}
        for fact in facts:
            by_name.pop(fact.name.casefold(), None)
            by_name[fact.name.casefold()] = fact
        return self.but(facts=tuple(by_name.values())[-MAX_FACTS:])

    def after(self, question: str, answer: Answer) -> Self:
        """The first exchange is always kept, as it says what the rest are about."""
        asked = Request.from_text(question)
        seen = f"{asked.title}\n{visible(asked.body)}".strip()
        latest = Exchange(
            question=clip(seen, _KEPT_OF_A_QUESTION), answer=clip(answer.text, _KEPT_OF_AN_ANSWER)
        )
        first, *later = (*self.exchanges, latest)
        return self.learning(answer.facts).but(exchanges=(first, *later[1 - MAX_EXCHANGES :]))


class Handoff(Value):
    """One question, from the generalist to whoever holds it now."""

    memory: Memory = Memory()
    transfers: tuple[Transfer, ...] = ()

    @property
    def route(self) -> tuple[Specialist, ...]:
        return ("generalist", *(transfer.to for transfer in self.transfers))

    def after(self, transfer: Transfer) -> Self:
        memory = self.memory.learning(transfer.facts)
        return self.but(memory=memory, transfers=(*self.transfers, transfer))

    @property
    def notes(self) -> list[Note]:
        """All that the holder is told, besides the question."""
        notes = [
            Note(author="earlier in this conversation", text=f"Q: {e.question}\n\nA: {e.answer}")
            for e in self.memory.exchanges
        ]
        notes += [
            Note(author=TITLES[sender], text=f"{transfer.reason}\n\n{transfer.findings}".strip())
            for sender, transfer in zip(self.route, self.transfers, strict=False)
        ]
        if facts := [one_line(f"- {fact.name}: {fact.value}") for fact in self.memory.facts]:
            notes.append(Note(author="the store of key facts", text="\n".join(facts)))
        return notes


def senders_of(notes: Iterable[Note]) -> list[Specialist]:
    """Those who held the question before its holder. Each left one note."""
    return [name for note in notes for name, title in TITLES.items() if note.author == title]


def open_to(route: Sequence[Specialist]) -> list[Specialist]:
    """Who may have the question next: not straight back, and never the same way twice."""
    if len(route) > MAX_TRANSFERS:
        return []
    taken = set(pairwise(route))
    return [name for name in TITLES if name not in route[-2:] and (route[-1], name) not in taken]


def takes_up(comment: str, answer: str, app_name: str, venue: Venue) -> bool:
    """Whether a later comment is meant for whoever gave the answer. Mere talk costs nothing."""
    if venue == "finding":
        return False  # a plain reply there disputes the finding
    lines = comment.splitlines()
    quoted = [line for line in lines if line.lstrip().startswith(">")]
    said = "\n".join(line for line in lines if line not in quoted).strip()
    if (command := command_in(said)) and command.verb != "help":
        return False  # under a quotation it is no command, and no question either
    if names := re.findall(r"(?<![\w/])@([\w-]+)", re.sub(r"`[^`]*`", "", said).lower()):
        return app_name.lower() in names
    return bool(said) and any(_is_quotation(line, answer) for line in quoted)


def _is_quotation(line: str, answer: str) -> bool:
    """By its words, since GitHub quotes a selection with or without its markup."""
    words = _words(line)
    return len(words) >= _WORDS_IN_A_QUOTATION and " ".join(words) in " ".join(_words(answer))


def _words(markdown: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"\]\([^\s()]*\)", "", markdown).casefold())
