"""What a file's path says about it."""

from collections.abc import Callable, Iterable

from pathspec import GitIgnoreSpec

from bot.core.paths import is_test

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

# All that lizard reads, and common languages that it does not.
_CODE = """asm astro bash bat c cbl cc cjs clj cljs cmd cob cobol coffee cpp cr cs cts cu cxx dart
elm erl es escript ex exs f f03 f08 f70 f90 f95 for fpp fs fsx ftn gd go gradle groovy gsh gvy gy h
hh hpp hrl hs ipynb java jl js jsx kt kts lisp lua m mjs ml mm mts nim pas pck php pkb pks pl plb
pls pm ps1 py pyi pyw pyx r rb rkt rs scala scm sh sol sql st svelte swift tcl tf ts tsx ttcn ttcnpp
twig vb vue zig zsh"""
CODE_SUFFIXES = frozenset(_CODE.split())

_BORROWED = "vendor/ node_modules/ third_party/ /dist/ *.min.js *_pb2.py *.pb.go migrations/"
_AIDS = "/docs/ /scripts/ examples/ benchmarks/ /setup.py __mocks__/ fixtures/ *.stories.*"
_LOCKS = "*.lock *.lockfile *-lock.json *-lock.yaml *.lock.json npm-shrinkwrap.json go.sum"


def matcher(globs: Iterable[str]) -> Callable[[str], bool]:
    return GitIgnoreSpec.from_lines(globs).match_file


is_lock_file = matcher(_LOCKS.split())
_is_aside = matcher(f"{_BORROWED} {_AIDS}".split())


def is_auxiliary(path: str) -> bool:
    return is_test(path) or _is_aside(path)
