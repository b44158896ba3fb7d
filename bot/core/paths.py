"""What a file is for, as far as its path in the repository tells."""

import re
from posixpath import basename, splitext

_CODE_ENDINGS = """astro bash c cc cjs clj cpp cs cts cxx dart erl ex exs fs go groovy h hpp hs java
jl js jsx kt kts lua m mjs ml mm mts php pl pm ps1 py r rb rs scala sh sql svelte swift ts tsx vb
vue zig zsh"""
_UI_ENDINGS = """astro cshtml css ejs erb gohtml haml handlebars hbs htm html jsx less liquid
mustache njk phtml pug razor sass scss slim storyboard styl svelte tsx twig vue xaml xib"""
_RARER_CODE_ENDINGS = """asm bat cbl cljs cmd cob cobol coffee cr cu elm es escript f f03 f08 f70
f90 f95 for fpp fsx ftn gd gradle gsh gvy gy hh hrl ipynb lisp nim pas pck pkb pks plb pls pyi pyw
pyx rkt scm sol st tcl tf ttcn ttcnpp twig"""
_PLAIN_ENDINGS = "cfg ini json lock md sum toml xml yaml yml"
CODE_SUFFIXES = frozenset(_CODE_ENDINGS.split())
ALL_CODE_SUFFIXES = CODE_SUFFIXES.union(_RARER_CODE_ENDINGS.split())
_UI = frozenset(_UI_ENDINGS.split())
TEXT_SUFFIXES = ALL_CODE_SUFFIXES.union(_UI, _PLAIN_ENDINGS.split())
TEXT_NAMES = (
    *("Dockerfile", "Gemfile", "Jenkinsfile", "Makefile", "Rakefile"),
    *(".gitattributes", ".gitmodules"),
)

LOCK_FORMATS = {
    **dict.fromkeys(("uv.lock", "poetry.lock", "pdm.lock", "Cargo.lock"), "toml"),
    **dict.fromkeys(("package-lock.json", "npm-shrinkwrap.json"), "npm"),
    "Pipfile.lock": "pipenv",
    "composer.lock": "composer",
    "yarn.lock": "yarn",
    "pnpm-lock.yaml": "pnpm",
    "go.sum": "go",
    "Gemfile.lock": "bundler",
}
_OTHER_LOCKS = (".lock", ".lockfile", ".lock.json", "-lock.json", "-lock.yaml")

_TEST_FOLDER = re.compile(
    r"""(^|/)(
        [Tt]ests? | spec | e2e | cypress | test[-_]?data | __(tests?|mocks|fixtures|snapshots)__
      | (unit|integration|functional|acceptance|e2e)[-_]tests? | step_definitions
      | [^/]*\.(Unit|Integration)?Tests? | (Unit|Integration)Tests
      | src/([a-z]+Test|testFixtures)
    )/""",
    re.VERBOSE,
)
_TEST_FILE = re.compile(
    r"""(^|/)(test_[^/]*\.(py|rb|c|cc|cpp) | conftest\.py | tests?\.(py|rs|[cm]?[jt]sx?))$
      | _test\.(py|go|rb|rs|c|cc|cpp|dart|exs|[jt]s)$ | _tests\.(py|rs)$ | _spec\.rb$
      | [.-](test|spec)\.[cm]?[jt]sx?$ | \.(cy|e2e|test-d)\.[jt]sx?$ | \.(snap|feature)$
      | [a-z0-9](Tests?|TestCase|IT)\.(java|kt|scala|groovy|cs|php|swift)$""",
    re.VERBOSE,
)
_BORROWED = re.compile(r"(^|/)(\.?venv|node_modules|third[-_]party|vendor(ed)?)/")
_DOCUMENTS = re.compile(r"docs?/")
_SETTINGS_AS_CODE = re.compile(
    r"(^|/)(\.[^/]*|setup\.py|noxfile\.py)$|\.(config|conf)\.[cm]?[jt]s$|\.gradle\.kts$"
)
_UI_IN_CODE = re.compile(
    r"\.(html\.\w+|blade\.php|(component|styles?|styled|css)\.[jt]s)$|(^|/)res/layout[^/]*/"
    r"|(^|/)(components|pages|styles|ui)/.*\.([cm]?[jt]s|dart|kt|swift)$"
)
_DESIGN_SYSTEM = re.compile(
    r"""(^|/)(
        (design[-_ ]?system|(ui[-_ ]?)?style[-_ ]?guide|(brand|ui)[-_ ]?guidelines)
            (/.*)?\.(mdx?|rst|adoc|txt|html|json|ya?ml)
      | _?(design[-_]?tokens|themes?)(/[^/]*)?\.(json|ya?ml|css|scss|less|[cm]?[jt]sx?)
      | ([^/]*\.)?_?tokens\.(json|css|scss|less) | _?variables\.(css|scss|less)
      | (styles?|ui|design[-_]?system)/tokens\.[jt]s
      | tailwind\.config\.[cm]?[jt]s
    )$""",
    re.VERBOSE | re.IGNORECASE,
)


def is_test(path: str) -> bool:
    """Test code, and the fixtures that are kept with it."""
    return bool(_TEST_FOLDER.search(path) or _TEST_FILE.search(path))


def is_source(path: str) -> bool:
    """Program code, as opposed to tests, documents, data and settings."""
    return (
        _ending(path) in CODE_SUFFIXES and _is_product(path) and not _SETTINGS_AS_CODE.search(path)
    )


def is_text(path: str) -> bool:
    """Code, markup and settings: text, whatever bytes they hold."""
    return _ending(path) in TEXT_SUFFIXES or basename(path) in TEXT_NAMES


def is_lock_file(path: str) -> bool:
    return basename(path) in LOCK_FORMATS or path.endswith(_OTHER_LOCKS)


def is_ui(path: str) -> bool:
    """Pages, templates, styles and components."""
    return (_ending(path) in _UI or bool(_UI_IN_CODE.search(path))) and _is_product(path)


def is_design_system(path: str) -> bool:
    """A file that says how the project's own interface should look."""
    is_aside = is_borrowed(path) or is_test(path) or "/.specs/" in f"/{path}"
    return bool(_DESIGN_SYSTEM.search(path)) and not is_aside


def is_borrowed(path: str) -> bool:
    """Another project's code, kept inside this one."""
    return bool(_BORROWED.search(path))


def _is_product(path: str) -> bool:
    return not (is_test(path) or _DOCUMENTS.match(path) or path.startswith(".specs/"))


def _ending(path: str) -> str:
    return splitext(path)[1][1:].lower()
