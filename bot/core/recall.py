"""With no database, a review keeps its findings in hidden notes, for the next one to read.

Anyone with write access can edit a post, and any workflow can post under the runner's name. So a
note has no room for a verdict, a dismissal or what was read: it can only give a judge more to do.
"""

import re
from base64 import b64decode, b64encode
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Literal, Self

from pydantic import Field, model_validator

from bot.core.findings import Finding, Severity
from bot.core.text import printable
from bot.core.values import Value

_MAX_CHARACTERS = 2_000  # of each text, so that a note fits on a page
_TEXTS = ("title", "body", "remedy", "quote")
_NOTE = re.compile(r"^<!-- gatecrew note ([A-Za-z0-9+/=]+) -->\r?$", re.MULTILINE)


class Note(Value):
    id: str = Field(pattern=r"^[CRS][0-9]{1,6}$")
    role: Literal["critic", "reviewer", "static"]
    commit: str = Field(pattern=r"^[0-9a-f]{40}$")
    open: bool
    key: str
    severity: Severity
    path: str | None
    line: int | None = Field(ge=1)
    title: str
    body: str
    remedy: str
    quote: str

    @model_validator(mode="after")
    def _is_keyed_as_its_role_is(self) -> Self:
        if bool(self.key) != (self.role == "static"):
            raise ValueError("code's findings have a key, and no others")
        return self

    @property
    def subject(self) -> tuple[str, ...]:
        """A later note on the same subject replaces this one. Code may reword its findings."""
        return self.id, self.role, "" if self.key else self.title

    @property
    def finding(self) -> Finding:
        """A closed one only keeps its id taken: with a key, it is shown to no judge."""
        finding = Finding(**self.model_dump(exclude={"open"}), posted=True)
        return finding if self.open else finding.but(settled_at=self.commit, key="closed")


def notes_on(findings: Iterable[Finding]) -> list[str]:
    """Of twins that share a subject, the one that matters most comes last, and so prevails."""
    ranked = sorted(findings, key=lambda finding: (finding.open, finding.blocks))
    return list({note.subject: _written(note) for note in map(_note, ranked)}.values())


def recalled(posts: Iterable[str]) -> tuple[Finding, ...]:
    """From the oldest post to the newest."""
    latest = {note.subject: note for post in posts for note in _notes_in(post)}
    return tuple(note.finding for note in latest.values())


def _note(finding: Finding) -> Note:
    facts = {name: getattr(finding, name) for name in Note.model_fields}
    # Encoding would carry a secret past the redaction that all other text gets.
    texts = {name: printable(facts[name])[:_MAX_CHARACTERS] for name in _TEXTS}
    return Note.model_validate(facts | texts)


def _written(note: Note) -> str:
    return f"<!-- gatecrew note {b64encode(note.model_dump_json().encode()).decode()} -->"


def _notes_in(post: str) -> Iterator[Note]:
    for encoded in _NOTE.findall(post):
        with suppress(ValueError):  # whoever can spoil a note could as well remove it
            yield Note.model_validate_json(b64decode(encoded))
