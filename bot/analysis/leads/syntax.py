"""Names and definitions, found by patterns that suit most languages.

A parser would be more exact, and too slow for a whole repository at each review.
"""

import re
from collections.abc import Iterator
from posixpath import basename, dirname

_KEYWORDS = """and async await bool boolean break case catch class const constructor continue def
default elif else enum Err except export extends false False final finally for from func function
impl import int interface let match mut new nil None not null Option package private protected pub
public raise range Result return self Self Some static str string String struct super switch the
this throw throws true True try type undefined use var void while with yield"""
KEYWORDS = frozenset(_KEYWORDS.split())

_SPACED = bytes(b if b > 127 or chr(b).isalnum() or b == ord("_") else 32 for b in range(256))
_NAMED_BY_FOLDER = ("__init__", "index", "lib", "main", "mod")
_COMMENT = re.compile(r"\s*(//|/\*|\*(\s|/|$)|#(\s|$)|<!--|-- )")
_IMPORT = re.compile(r"\s*(import|from|(pub )?use|using|package|#include)\s|.*\brequire\(")
_GOES_ON = re.compile(r"[})\]>{]|where\b|throws\b")

_MODIFIER = r"""pub(?:\([\w ]+\))? | export | default | declare | async | unsafe | public | private
    | protected | internal | static | final | abstract | sealed | open | override | data | local
    | const(?=\ fn)"""
_INTRODUCER = r"""def | class | fn | fun | function\*? | struct | enum | trait | interface | type
    | record | module | macro_rules! | \#define | func(?:\ \([^)\n]{0,80}\))?"""
_NO_STATEMENT = r"(?!(?:if|for|while|switch|catch|return|else|new|throw|await|function|case)\b)"
_TYPE = r"[\w.]++ (?:<[^()\n=]{0,80}>)? (?:\[\])?"
_PARAMETERS = r"""\( [^()\n'"]{0,200}+ \) (?: :[^\n]{0,80} | \ throws[\w, ]{0,80} )?"""
_DEFINITION = re.compile(
    rf"""\n(?:
        [ \t]*+ (?:(?:{_MODIFIER})[ ]){{0,5}}+ (?:
            (?:{_INTRODUCER}) [ ] (?:self\.)? (\w++)
          | const [ ] ([A-Z]\w++)
          | {_NO_STATEMENT} (?:{_TYPE}[ ]\*?)? {_NO_STATEMENT} (\w++) {_PARAMETERS} [ ]\{{
          | (?:\w++\.){{0,3}} (\w++) [ ]?[=:][ ] (?:async[ ])? function\b
        )
      | [ \t]*+ (?:public|protected|private) [ ] [^\n=(]{{0,120}}? \b(\w++) [ ]?[(=;]
      | (?:export[ ])? (?:const|let|var|(?:pub[ ])?static) [ ] (\w++) (?![^\n]{{0,80}}require\()
      | (\w++) (?::[^\n=]{{1,80}})? [ ]=[ ]
    )""",
    re.VERBOSE,
)


def definitions_in(text: str) -> Iterator[tuple[int, str]]:
    """Each one's line and name."""
    text, line, done = f"\n{text}", 0, 0
    for match in _DEFINITION.finditer(text):
        line, done = line + text.count("\n", done, match.start() + 1), match.start() + 1
        yield line, match[match.lastindex or 0]


def words_in(text: str) -> list[str]:
    """Several times faster than a regular expression."""
    return text.encode(errors="replace").translate(_SPACED).decode().split()


def indent_of(line: str) -> int:
    """A line that only continues or closes what began at its depth counts as inside it."""
    code = line.lstrip()
    return len(line) - len(code) + bool(_GOES_ON.match(code))


def is_comment(line: str) -> bool:
    return bool(_COMMENT.match(line))


def is_import(line: str) -> bool:
    return bool(_IMPORT.match(line))


def module_of(path: str) -> str:
    """What other files call this one."""
    stem = basename(path).lstrip(".").partition(".")[0]
    return basename(dirname(path)) or stem if stem in _NAMED_BY_FOLDER else stem
