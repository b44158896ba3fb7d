"""Telling words from code, and one language from another."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator

OTHER = "other"

_COMMON_WORDS = {
    "en": """the of and to is are was were be been not with this that it you your from has have
        in on at by an or if can cannot could must should will please invalid failed missing unknown
        unable found""",
    "pt": """não nao um uma com em ao aos da das dos foi é são sao você voce seu sua já ja deve
        pelo pela ou na erro senha nome favor informe nenhum nenhuma sucesso cadastro arquivo""",
    OTHER: """el los las del una y es con al su hay puede le les des est une et pas vous du pour
        der die und ist nicht ein eine mit il di che non per het een niet""",
}
_LANGUAGE_OF = {word: name for name, words in _COMMON_WORDS.items() for word in words.split()}
_LANGUAGE_OF["for"] = "either"  # "quando for"
_LANGUAGE_OF |= dict.fromkeys(("de", "que", "para", "por", "se"), "latin")
_PORTUGUESE = re.compile(r"[ãõ]|[aiu]c(ao|oes)$")

_UNLIKE_PORTUGUESE = re.compile(r"[ky]|[gpst]h|([^aeiours])\1|[^aeioulmrsz]$|[^aeioun]s$")

_TEMPLATE_TAG = r"\{\{[^{}]{0,500}\}\}|\{[%#][^{}]{0,500}\}|<[%?][^<]{0,500}?[%?]>"
_TEMPLATE_TAGS = re.compile(_TEMPLATE_TAG)
_CODE = re.compile(rf"{_TEMPLATE_TAG}|\{{[^{{}}]{{0,500}}\}}|`[^`]{{0,200}}`|<[^<>]{{0,500}}>")
_SPACE_ESCAPE = re.compile(r"\\[nrt]|&nbsp;")
_SQL = re.compile(
    r"\b(SELECT|FROM|WHERE|JOIN|VALUES|TABLE|INTO|UPDATE|(ORDER|GROUP) BY|NOT NULL)\b"
    r"|^\s*(select|insert into|update \S+ set|delete from|(create|alter|drop) table|order by)\s"
    r"|^\s*(where|and|or|set|from|(left |inner )?join)\s+\S+\s*([=<>]|like|in|is|on|where)\s"
)
# A word with only punctuation around it. Quotes, hyphens and underscores mark a name instead.
_WORD = re.compile(r"(?<!\S)\(?(?P<word>[^\W\d_]+)[.,;:!?…)]*(?!\S)")


def without_code(text: str, *, keep_markup: bool = False) -> str:
    """The text with its placeholders and tags blotted out, and every line where it was."""
    if keep_markup:
        return _TEMPLATE_TAGS.sub(_blot, text)
    return _CODE.sub(_blot, _SPACE_ESCAPE.sub(" ", unicodedata.normalize("NFC", text)))


def _blot(code: re.Match[str]) -> str:
    """A tag parts two words, but a placeholder may be the end of the word before it."""
    is_tag = code[0].startswith(("<", "{%", "{#"))
    return (" " if is_tag else "_") + "\n" * code[0].count("\n")


def words_in(text: str) -> Iterator[re.Match[str]]:
    """Capitals inside a word make it a name, a constant or an acronym."""
    return (found for found in _WORD.finditer(text) if not _has_inner_capital(found["word"]))


def _has_inner_capital(word: str) -> bool:
    return word[1:] != word[1:].lower()


def is_prose(literal: str) -> bool:
    """Whether a string is a sentence, rather than a query, a command or a list of names."""
    text = without_code(literal)
    words = [found["word"] for found in words_in(text)]
    tokens = [token for token in text.split() if token != "_"]
    if not words or len(words) * 2 < len(tokens) or _SQL.search(text):
        return False
    return words[0].istitle() or (len(words) > 1 and not _LANGUAGE_OF.keys().isdisjoint(words))


def language_of(text: str) -> str | None:
    """`en`, `pt` or OTHER, or None if the text gives nothing away."""
    votes = Counter(_vote(found["word"].lower()) for found in words_in(text))
    # Words that Portuguese shares with its neighbours speak only against English.
    foreign = votes["pt"] + votes[OTHER] + votes["latin"]
    if votes["en"] > foreign:
        return "en"
    if votes["pt"] != votes[OTHER]:
        return "pt" if votes["pt"] > votes[OTHER] else OTHER
    return None


def _vote(word: str) -> str | None:
    if word in _LANGUAGE_OF:
        return _LANGUAGE_OF[word]
    if _PORTUGUESE.search(word):
        return "pt"
    return None if word.isascii() else "latin"


def may_be_portuguese(word: str) -> bool:
    """By its letters alone: `atual` and `comando` may be, `recieved` and `sucess` may not."""
    return not _UNLIKE_PORTUGUESE.search(word.lower())


def may_be_english(text: str) -> bool:
    votes = {_vote(found["word"].lower()) for found in words_in(text)}
    return votes <= {"en", "either", None} or language_of(text) == "en"
