"""Secrets in the lines that a change adds."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from bot.analysis.static.novelty import compare
from bot.analysis.static.source import Change, Source, just
from bot.analysis.static.suspects import Fault, Readings, Result, Suspect
from bot.core.diff import FileChange
from bot.core.paths import is_lock_file
from bot.core.secrets import (
    ASSIGNED,
    CREDENTIALS,
    IN_URL,
    LABEL,
    NO_PASSWORD,
    PRIVATE_KEY,
    looks_random,
)

_CREDENTIAL = Fault(
    "security",
    "{kind} is committed",
    "Everyone who can read the repository or its history can use it.",
    "Revoke it, since deleting it leaves it in the history. Read the new one from the environment.",
)
_PASSWORD = Fault(
    "security",
    "What looks like {kind} is committed",
    "If it is real, everyone who can read the repository or its history can use it.",
    "Read it from the environment, and replace it if it was ever in use.",
)

_MADE_UP = re.compile(
    r"example|sample|dummy|fake|placeholder|redacted|change.?me|your[_-]|x{5}|0{8}|\*{3}|\.{3}"
    r"|1234567|abcdefg",
    re.IGNORECASE,
)
_NO_REAL_HOST = re.compile(r"example|^127\.|^0\.|^[^.]*\.?$|\.(test|local|localhost|invalid)$")


def check(files: Sequence[FileChange]) -> Result:
    """This works on the diff alone, and so on files of any size."""
    return compare(_analyse, [_excerpts(file) for file in files])


def _excerpts(file: FileChange) -> Change:
    lines = [line for hunk in file.hunks for line in hunk]
    old = {line.source_line_no: line.value for line in lines if line.source_line_no}
    new = {line.target_line_no: line.value for line in lines if line.target_line_no}
    return Change(
        Source(file.old_path, _in_place(old), file.removed_lines),
        Source(file.path, _in_place(new), file.added_lines),
    )


def _in_place(lines: dict[int, str]) -> str:
    """The lines, with blank ones between so that each keeps its number."""
    return "".join("\n" * (this - last - 1) + lines[this] for last, this in pairwise([0, *lines]))


def _analyse(sources: Sequence[Source]) -> Readings:
    return {source: _leads(source) for source in sources}


def _leads(source: Source) -> list[Suspect]:
    credentials = list(_credentials(source))
    if source.is_auxiliary or is_lock_file(source.path):
        return credentials
    taken = {suspect.lines for suspect in credentials}
    return credentials + [suspect for suspect in _passwords(source) if suspect.lines not in taken]


def _credentials(source: Source) -> Iterator[Suspect]:
    for kind, pattern in CREDENTIALS.items():
        for found in pattern.finditer(source.text):
            if _stands_alone(found) and not _is_made_up(found[0]):
                yield Suspect(
                    "credential",
                    _CREDENTIAL.about(kind=kind),
                    source,
                    just(source.line_at(found.start())),
                    subject=re.sub(r"\\[rn]|\W", "", found[0]),
                    # Tests of TLS and signing need a key, which guards nothing.
                    blocks=not (kind == PRIVATE_KEY and source.is_auxiliary),
                )


def _passwords(source: Source) -> Iterator[Suspect]:
    guesses = [
        *(("a URL's password", url) for url in IN_URL.finditer(source.text) if _is_remote(url)),
        *(("a secret", pair) for pair in ASSIGNED.finditer(source.text) if _is_set(pair, source)),
    ]
    for kind, found in guesses:
        if not _is_made_up(value := found["value"]) and not NO_PASSWORD.search(value):
            lines = just(source.line_at(found.start()))
            yield Suspect("password", _PASSWORD.about(kind=kind), source, lines, subject=value)


def _stands_alone(found: re.Match[str]) -> bool:
    """Given enough base64, any prefix turns up in the middle of it."""
    before = found.string[max(found.start() - 2, 0) : found.start()]
    return before == r"\n" or not (before[-1:].isalnum() or before.endswith("+"))


def _is_made_up(value: str) -> bool:
    return bool(_MADE_UP.search(value)) or len(set(value[-16:])) < 5


def _is_remote(url: re.Match[str]) -> bool:
    return not (_NO_REAL_HOST.search(url["host"]) or LABEL.search(url["value"]))


def _is_set(pair: re.Match[str], source: Source) -> bool:
    """Whether the value is a literal with letters and digits mixed, as names and labels are not."""
    value = pair["value"]
    if pair["signing"] and pair["quote"] and source.is_code:
        # Mere words make a weak key, and so a worse one, unless they only repeat its name.
        line = source.lines[source.line_at(pair.start()) - 1]
        return not value.isupper() and _letters(line).count(_letters(value)) < 2
    is_literal = pair["quote"] or not (source.is_code or re.search(r"[.(]|,$", value))
    return bool(is_literal) and looks_random(value)


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text).lower()
