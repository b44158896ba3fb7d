"""How each language writes its strings, its tests and their suites."""

import re
from dataclasses import dataclass
from posixpath import splitext

from bot.analysis.tampering.outline import Statement, lexer, outline


@dataclass(frozen=True)
class Language:
    tokens: re.Pattern[str]
    test: re.Pattern[str]  # the head of a test, up to the end of the group `name`
    suite: re.Pattern[str]
    marker: re.Pattern[str] = re.compile("")  # what a test's annotations and head must hold

    def outline(self, source: str) -> Statement:
        return outline(source, self.tokens, self.suite if self.marker.pattern else self.test)


# An unclosed string or comment matches too, so that no text is scanned twice.
_HASH = r"#[^\n]*"
_SLASHES = r"//(?!go:build)[^\n]*|/\*.*?(?:\*/|\Z)"
_DOUBLE = r'"(?:\\.|[^"\\\n])*+"?'
_SINGLE = r"'(?:\\.|[^'\\\n])*+'?"
_TRIPLE = r'"""(?:\\.|[^\\])*?(?:"""|\Z)'
_CHARACTER = r"'(?:\\.[^'\n]{0,8}|[^'\\])'"
_JS_STRINGS = (
    rf"{_DOUBLE}|(?<!\w){_SINGLE}|`(?:\\.|[^`\\])*+`?"
    r"|(?:(?<=[(\[,=:!])|(?<=[,=:&|?] )|(?<=  ))/(?![>\s])(?:\\.|[^/\\\n]){1,300}+/"
)
_TITLE = r'(?P<name>"_*"|[^,]*)'


def _js_call(names: str) -> re.Pattern[str]:
    """Such as `it(title`, `it.each(cases)(title` or `(ready ? it : it.skip)(title`."""
    callee = rf"(?:await |;)?(?:\([^?]*\? *)?[xf]?(?:{names})(?:\.\w+)*+(?: *: *[\w.]+\))?"
    table = r'(?:(?:(?<=each)|(?<=for)|(?<=If))(?:"_*"|[(<].*?\)))?'
    return re.compile(
        rf"(?!test\.(?:before|after|use|step|set|describe\.conf)){callee}{table}\(\s*{_TITLE}"
    )


_CLASS = re.compile(r"(?:\w+ )*class (?P<name>\w+)")
PYTHON = Language(
    lexer(_HASH, "|".join([_TRIPLE, _TRIPLE.replace('"', "'"), _DOUBLE, _SINGLE, r"\\\n"])),
    test=re.compile(r"(?:async )?def (?P<name>test\w*)"),
    suite=_CLASS,
)
JAVASCRIPT = Language(
    lexer(_SLASHES, _JS_STRINGS),
    test=_js_call(r'it|specify|(?:Deno\.)?test(?!\.describe)|(?:it|test)[A-Z]\w*(?=\( ?")'),
    suite=_js_call(r"(?:test\.)?describe\w*|context|suite"),
)
GO = Language(
    lexer(_SLASHES, f"{_DOUBLE}|{_CHARACTER}|`[^`]*`?"),
    test=re.compile(
        r"func (?:\([^)]*\) )?(?P<name>(?!TestMain\b)(?:Test|Fuzz|Example)(?![a-z])\w*)"
    ),
    suite=_js_call("var _ = Describe"),
)
RUST = Language(
    lexer(_SLASHES, rf'r(?P<fence>#*)".*?(?:"(?P=fence)|\Z)|"(?:\\.|[^"\\])*+"?|{_CHARACTER}'),
    test=re.compile(r"(?:#\[[^\]]*\] *)*(?:pub\S* )?(?:async )?(?:fn|mod(?= \w+;)) (?P<name>\w+)"),
    suite=re.compile(r"(?:pub\S* )?mod (?P<name>\w+) *\{"),
    marker=re.compile(r"#\[(?:\w+::)*(?:\w*test|test_case|quickcheck)\b|#\[cfg\(test\)\] .*mod "),
)
_ANNOTATED = Language(
    lexer(_SLASHES, f"{_TRIPLE}|{_DOUBLE}|{_SINGLE}|`[^`\n]*`"),
    test=re.compile(r'(?:@\w+(?:\([^)]*\))? )*(?:[\w<>]+ )+(?P<name>\w+|"_*") ?\('),
    suite=_CLASS,
    marker=re.compile(r"[@\[](?:\w*Test|TestCase|TestMethod|Fact|Theory)\b|(?:void|function) test"),
)
_RUBY = Language(
    lexer(_HASH, f"{_DOUBLE}|{_SINGLE}"),
    test=re.compile(
        r'(?:def (?=test_)|[xf]?(?:it|test|specify|scenario)[ (](?="))(?P<name>"_*"|\w+)'
    ),
    suite=re.compile(r'(?:class|(?:RSpec\.)?[xf]?(?:describe|context))[ (](?P<name>"_*"|[\w:]+)'),
)
_BY_ENDING = {
    ".py": PYTHON,
    ".go": GO,
    ".rs": RUST,
    ".rb": _RUBY,
    **dict.fromkeys((".js", ".jsx", ".cjs", ".mjs", ".ts", ".tsx", ".cts", ".mts"), JAVASCRIPT),
    **dict.fromkeys((".java", ".kt", ".cs", ".php"), _ANNOTATED),
}


def language_of(path: str) -> Language | None:
    return _BY_ENDING.get(splitext(path)[1])
