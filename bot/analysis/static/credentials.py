"""Secrets in the lines that a change adds."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from bot.analysis.static.novelty import compare
from bot.analysis.static.source import Change, Source, just
from bot.analysis.static.suspects import Fault, Readings, Result, Suspect
from bot.core.diff import FileChange
from bot.core.paths import is_lock_file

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

_PRIVATE_KEY = "A private key"
# Each begins with fixed text, which is what keeps the search fast.
_FORMATS = {
    "An AWS access key": r"A[KS]IA[A-Z2-7]{16}\b",
    "An AWS secret key": r"(?i:(?:aws_?secret_?(?:access_?)?|secret_?access_?)key)"
    r"""["']? {0,8}[:=] {0,8}["']?[A-Za-z0-9+/]{40}(?![\w+/])""",
    "A GitHub token": r"gh[opsur]_[A-Za-z0-9]{36,255}\b",
    "A fine-grained GitHub token": r"github_pat_\w{70,255}",
    "A GitLab token": r"glpat-[\w-]{20,255}",
    "An Anthropic API key": r"sk-ant-[a-z]{3,5}\d\d-[\w-]{40,255}",
    "An OpenAI API key": r"sk-(?:(?:proj|svcacct|admin)-[\w-]{60,255}|[A-Za-z0-9]{48}\b)",
    "A Slack token": r"xox[abeprs]-\d{8,14}-[A-Za-z0-9-]{20,255}",
    "A Slack webhook": r"hooks\.slack\.com/services/T\w{8,12}/B\w{8,12}/\w{24}",
    "A live Stripe key": r"[rs]k_live_[A-Za-z0-9]{24,255}",
    "A SendGrid key": r"SG\.[\w-]{22}\.[\w-]{43}",
    "A Google client secret": r"GOCSPX-[\w-]{28}",
    "An npm token": r"npm_[A-Za-z0-9]{36}\b",
    "A PyPI token": r"pypi-AgE[\w-]{60,255}",
    "A Hugging Face token": r"hf_[A-Za-z]{34}\b",
    "An Azure storage key": r"AccountKey=(?!Eby8vdM0)[A-Za-z0-9+/]{86}==",  # not the emulator's
    # Code that only recognises keys has the header too, with nothing after it.
    _PRIVATE_KEY: r"""-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----"""
    r"""(?:[\s"'+,]|\\[rn]){0,80}+[A-Za-z0-9+/]{40,}+(?:(?:[\s"'+,]|\\[rn]){1,80}+[\w+/]{16,})?""",
}
_PATTERNS = {kind: re.compile(pattern, re.ASCII) for kind, pattern in _FORMATS.items()}

_IN_URL = re.compile(r"://[\w.%-]{0,64}:(?P<value>[^\s:/@'\"]{6,128})@(?P<host>[\w-]+\.[\w.-]+)")
_ASSIGNED = re.compile(
    r"""(?: (?P<signing>secret[_-]?key|(?:jwt|session|cookie)[_-]?secret)
          | passw(?:or)?d | (?<![a-z])(?:pass|pwd) | passphrase | senha | secret | token
          | (?:api|access|private)[_-]?key )
        ["']?[\])]? (?::\ ?str(?:ing)?)? \ {0,8}
        (?: := | => | [:=]
          # The default of an environment variable.
          | (?: \|\| | \?\? | or | (?-i:(?<=[A-Z]["'])),(?:\ ?default=)? )(?=\ {0,8}["'`]) )
        \ {0,8} (?P<quote>["'`]?) (?P<value>[^\s"'`]{8,200}+) (?P=quote)
        (?!\ (?:\|\||\?\?|or)\ ["'`])""",
    re.IGNORECASE | re.VERBOSE,
)
_MADE_UP = re.compile(
    r"example|sample|dummy|fake|placeholder|redacted|change.?me|your[_-]|x{5}|0{8}|\*{3}|\.{3}"
    r"|1234567|abcdefg",
    re.IGNORECASE,
)
_LABEL = re.compile(r"test|secret|passw|token|senha", re.IGNORECASE)
# A template, a path or a reference. A long random key may begin with one of their signs.
_NO_PASSWORD = re.compile(r"[<>{}\[\]\\]|^[/.]|^[$%#@].{,40}$|^\$\w+\$|://")
_NO_REAL_HOST = re.compile(r"example|^127\.|^0\.|\.(test|local|localhost|invalid)$")


def check(files: Sequence[FileChange]) -> Result:
    """This works on the diff alone, and so on files of any size."""
    return compare(_analyse, [_excerpts(file) for file in files])


def redacted(text: str) -> str:
    for pattern in (*_PATTERNS.values(), _IN_URL, _ASSIGNED):
        text = pattern.sub("[redacted]", text)
    return text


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
    for kind, pattern in _PATTERNS.items():
        for found in pattern.finditer(source.text):
            if _stands_alone(found) and not _is_made_up(found[0]):
                yield Suspect(
                    "credential",
                    _CREDENTIAL.about(kind=kind),
                    source,
                    just(source.line_at(found.start())),
                    subject=re.sub(r"\\[rn]|\W", "", found[0]),
                    # Tests of TLS and signing need a key, which guards nothing.
                    blocks=not (kind == _PRIVATE_KEY and source.is_auxiliary),
                )


def _passwords(source: Source) -> Iterator[Suspect]:
    guesses = [
        *(("a URL's password", url) for url in _IN_URL.finditer(source.text) if _is_remote(url)),
        *(("a secret", pair) for pair in _ASSIGNED.finditer(source.text) if _is_set(pair, source)),
    ]
    for kind, found in guesses:
        if not _is_made_up(value := found["value"]) and not _NO_PASSWORD.search(value):
            lines = just(source.line_at(found.start()))
            yield Suspect("password", _PASSWORD.about(kind=kind), source, lines, subject=value)


def _stands_alone(found: re.Match[str]) -> bool:
    """Given enough base64, any prefix turns up in the middle of it."""
    before = found.string[max(found.start() - 2, 0) : found.start()]
    return before == r"\n" or not (before[-1:].isalnum() or before.endswith("+"))


def _is_made_up(value: str) -> bool:
    return bool(_MADE_UP.search(value)) or len(set(value[-16:])) < 5


def _is_remote(url: re.Match[str]) -> bool:
    return not (_NO_REAL_HOST.search(url["host"]) or _LABEL.search(url["value"]))


def _is_set(pair: re.Match[str], source: Source) -> bool:
    """Whether the value is a literal with letters and digits mixed, as names and labels are not."""
    value = pair["value"]
    if pair["signing"] and pair["quote"] and source.is_code:
        # Mere words make a weak key, and so a worse one, unless they only repeat its name.
        line = source.lines[source.line_at(pair.start()) - 1]
        return not value.isupper() and _letters(line).count(_letters(value)) < 2
    is_literal = pair["quote"] or not (source.is_code or re.search(r"[.(]|,$", value))
    is_mixed = re.search(r"\d", value) and re.search("[A-Za-z]", value)
    is_name = re.fullmatch(r"[A-Za-z]+\d?([_.:/-]([A-Za-z]+\d?|\d{1,3}))+|[A-Za-z]+\d", value)
    return bool(is_literal and is_mixed and not is_name and not _LABEL.search(value))


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text).lower()
