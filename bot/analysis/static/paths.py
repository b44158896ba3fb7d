"""What a file's path says about it."""

from bot.core import paths
from bot.core.globs import matcher

SCRIPT_GRAMMARS = ("javascript", "typescript", "tsx")

_SUFFIXES_BY_GRAMMAR = {
    "c": "c",
    "cpp": "cc cpp cxx h hh hpp",
    "csharp": "cs",
    "dart": "dart",
    "go": "go",
    "html": "cshtml ejs erb gohtml handlebars hbs htm html jinja jinja2 liquid mustache njk resx "
    "svelte twig vue xhtml xml",
    "java": "java",
    "javascript": "cjs js jsx mjs",
    "json": "arb json",
    "kotlin": "kt kts",
    "php": "php",
    "python": "py pyi pyw",
    "ruby": "rb",
    "rust": "rs",
    "scala": "scala",
    "swift": "swift",
    "tsx": "tsx",
    "typescript": "cts mts ts",
    "yaml": "yaml yml",
}
# By suffix, the name that ast-grep knows a language by. It panics on any other.
GRAMMARS = {
    suffix: grammar
    for grammar, suffixes in _SUFFIXES_BY_GRAMMAR.items()
    for suffix in suffixes.split()
}

# Rarer languages too, so that a file in one is measured by lizard or else listed as unread.
CODE_SUFFIXES = paths.ALL_CODE_SUFFIXES

_GENERATED = "/dist/ *.min.js *_pb2.py *.pb.go migrations/"
_AIDS = "/docs/ /scripts/ examples/ benchmarks/ /setup.py __mocks__/ fixtures/ *.stories.*"

_is_aside = matcher(f"{_GENERATED} {_AIDS}".split())


def is_auxiliary(path: str) -> bool:
    return paths.is_test(path) or paths.is_borrowed(path) or _is_aside(path)
