"""With no database, a review keeps its findings in hidden notes, for the next one to read.

Anyone with write access can edit a post, and any workflow can post under the runner's name. So a
note has no room for a verdict, a dismissal or what was read, and its test runs only in the sandbox.
"""

import re
from base64 import b64decode, b64encode
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Literal, Self

from pydantic import Field, model_validator

from bot.core.findings import Finding, Severity
from bot.core.reproduction import Attempt, Probe, Reproduction
from bot.core.text import printable
from bot.core.values import Value

_MAX_CHARACTERS = 2_000  # of each text, so that a note fits on a page
_MAX_BESIDE_A_TEST = 900  # as the test is kept whole
_TEXTS = ("title", "body", "remedy", "quote")
_NOTE = re.compile(r"^<!-- gatecrew note ([A-Za-z0-9+/=]+) -->\r?$", re.MULTILINE)


class Note(Value):
    id: str = Field(pattern=r"^[CRS][0-9]{1,6}$")
    role: Literal["critic", "reviewer", "static"]
    commit: str = Field(pattern=r"^[0-9a-f]{40}$")
    open: bool
    withdrawn: bool
    stood_at: str | None  # the head, if its role raised or held it there
    key: str
    severity: Severity
    path: str | None
    line: int | None = Field(ge=1)
    title: str
    body: str
    remedy: str
    quote: str
    reproduction: Reproduction | None

    @model_validator(mode="after")
    def _is_keyed_as_its_role_is(self) -> Self:
        if bool(self.key) != (self.role == "static"):
            raise ValueError("code's findings have a key, and no others")
        return self

    @property
    def subject(self) -> tuple[str, ...]:
        """A later note on the same subject replaces this one. Code may reword its findings."""
        return self.id, self.role, "" if self.key else self.title

    def finding_at(self, head: str) -> Finding:
        return Finding(
            **self.model_dump(exclude={"open", "stood_at"}),
            posted=True,
            stood_here=self.stood_at == head,
            settled_at=None if self.open else self.commit,
        )


def notes_on(findings: Iterable[Finding], head: str) -> list[str]:
    """Of twins that share a subject, the one that matters most comes last, and so prevails."""
    ranked = sorted(findings, key=lambda finding: (finding.open, finding.blocks))
    notes = (_note(finding, head) for finding in ranked)
    return list({note.subject: _written(note) for note in notes}.values())


def recalled(posts: Iterable[str], head: str) -> tuple[Finding, ...]:
    """From the oldest post to the newest."""
    latest = {note.subject: note for post in posts for note in _notes_in(post)}
    return tuple(note.finding_at(head) for note in latest.values())


def _note(finding: Finding, head: str) -> Note:
    facts = {name: getattr(finding, name) for name in Note.model_fields if name != "stood_at"}
    # A recalled finding has no round, so either number is of the review that is being posted.
    was_judged = finding.stood_here or finding.round or finding.reconsidered_in
    facts["stood_at"] = head if finding.open and was_judged else None
    room = _MAX_CHARACTERS
    if finding.reproduction:
        facts["reproduction"], room = _kept(finding.reproduction), _MAX_BESIDE_A_TEST
    # Encoding would carry a secret past the redaction that all other text gets.
    texts = {name: printable(facts[name])[:room] for name in _TEXTS}
    return Note.model_validate(facts | texts)


def _kept(shown: Reproduction) -> Reproduction:
    """Without its latest result, as every review runs the test again."""
    output, symptom = (
        printable(text)[:_MAX_BESIDE_A_TEST]
        for text in (shown.on_head.output, shown.on_head.symptom)
    )
    return Reproduction(
        probe=Probe(path=printable(shown.probe.path), text=printable(shown.probe.text)),
        on_head=shown.on_head.but(output=output, symptom=symptom),
        on_base=Attempt(outcome=shown.on_base.outcome, output=""),
    )


def _written(note: Note) -> str:
    return f"<!-- gatecrew note {b64encode(note.model_dump_json().encode()).decode()} -->"


def _notes_in(post: str) -> Iterator[Note]:
    for encoded in _NOTE.findall(post):
        with suppress(ValueError):  # whoever can spoil a note could as well remove it
            yield Note.model_validate_json(b64decode(encoded))
