"""Misspelt words in the messages that users see."""

import json
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from bot.analysis.static import accents, programs
from bot.analysis.static.messages import Message, is_catalogue, messages_in
from bot.analysis.static.prose import (
    OTHER,
    language_of,
    may_be_english,
    may_be_portuguese,
    words_in,
)
from bot.analysis.static.source import Source, just
from bot.analysis.static.suspects import Fault, Readings, Suspect
from bot.core.diff import decode
from bot.core.scan import Language
from bot.workspace.repository import Repository

_MISSPELT = Fault(
    "maintainability",
    '"{word}" is misspelt',
    "It is in a message that users see.",
    'Write "{correction}".',
)
_LOCALE = re.compile(r"(?:^|[/_.-])(?P<language>[a-z]{2})(?:[_-]r?[A-Za-z]{2,4})?(?=[/.])")
_MIN_LETTERS = {"en": 3, "pt": 2}
_README_BYTES = 5000


@dataclass(frozen=True)
class Word:
    text: str
    language: str
    line: int
    message: Message


def readme_language(repository: Repository, trusted: str) -> str | None:
    return language_of(decode((repository.read(trusted, "README.md") or b"")[:_README_BYTES]))


def check(sources: Sequence[Source], usual: str | None, only: Language | None) -> Readings:
    """`usual` is assumed of a message that shows no language. `only` is the configured one."""
    words = {source: list(_words(source, usual, only)) for source in sources}
    english = {w.text.lower() for found in words.values() for w in found if w.language == "en"}
    typos = _typos(english)
    return {source: list(_leads(source, found, typos)) for source, found in words.items()}


def _words(source: Source, usual: str | None, only: Language | None) -> Iterator[Word]:
    """The words on changed lines that are in a language that we can check."""
    if source.is_auxiliary or not source.changed or not source.is_legible:
        return
    messages = messages_in(source)
    locale = _locale(source.path)
    assumed = locale or only or language_of(" ".join(each.text for each in messages)) or usual
    for message in messages:
        if not source.touches(range(message.line, message.line + message.text.count("\n") + 1)):
            continue
        shown = language_of(message.text)
        language = shown or assumed or "en"
        if language == "en" and not may_be_english(message.text):
            continue
        # Many a Portuguese word is an English misspelling, and English projects have some.
        in_doubt = language == "en" and not (shown or locale or only)
        if language in _MIN_LETTERS and language == (locale or only or language):
            for word in _split(message, language):
                if word.line in source.changed and not (in_doubt and may_be_portuguese(word.text)):
                    yield word


def _locale(path: str) -> str | None:
    """The language that a catalogue's path names, as in `locales/pt-BR/common.json`."""
    names = _LOCALE.findall(path) if is_catalogue(path) else []
    if not names:
        return None
    return next((name for name in names if name in _MIN_LETTERS), OTHER)


def _split(message: Message, language: str) -> Iterator[Word]:
    for line, text in enumerate(message.text.split("\n"), message.line):
        previous = ""
        for word in (found["word"] for found in words_in(text)):
            if len(word) >= _MIN_LETTERS[language] and not accents.may_be_a_name(word, previous):
                yield Word(word, language, line, message)
            previous = word


def _typos(words: Collection[str]) -> dict[str, str]:
    if not words:
        return {}
    command = [programs.installed("typos"), "--isolated", "--format=json", "-"]
    output = programs.run("typos", command, stdin="\n".join(words), success=(0, 2))
    reports = map(json.loads, output.splitlines())
    return {
        report["typo"]: '" or "'.join(report["corrections"][:3])
        for report in reports
        if report.get("corrections")
    }


def _leads(source: Source, words: Sequence[Word], typos: dict[str, str]) -> Iterator[Suspect]:
    for word in words:
        correct = typos.get if word.language == "en" else accents.accented
        if correction := correct(word.text.lower()):
            fault = _MISSPELT.about(word=word.text, correction=correction)
            yield Suspect("spelling", fault, source, just(word.line), word.text, word.message.text)
