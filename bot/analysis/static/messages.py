"""The text in a file that users may see: prose in strings, pages and message catalogues."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ast_grep_py import SgNode, SgRoot

from bot.analysis.static.paths import SCRIPT_GRAMMARS
from bot.analysis.static.prose import is_prose, without_code
from bot.analysis.static.source import Source, lines_of
from bot.core.globs import matcher

_STRINGS = {
    **dict.fromkeys(SCRIPT_GRAMMARS, ("string", "template_string")),
    **dict.fromkeys(("python", "ruby", "scala"), ("string",)),
    **dict.fromkeys(("c", "cpp", "csharp", "dart", "java", "kotlin", "rust"), ("string_literal",)),
    "go": ("interpreted_string_literal", "raw_string_literal"),
    "php": ("string", "encapsed_string"),
    "swift": ("line_string_literal",),
}
_VALUES = {
    "json": ("string",),
    "yaml": ("plain_scalar", "single_quote_scalar", "double_quote_scalar", "block_scalar"),
}
_QUOTED = re.compile(r"""[A-Za-z@$#]{0,3}("{3}|'{3}|["'`])(?P<text>.*)\1#*""", re.DOTALL)
_SHOWN_ATTRIBUTE = re.compile(r"(alt|title|placeholder|label|aria-label)\s*=")
_VERBATIM_TAG = r"^<(code|pre|kbd|samp|var)\b"
_PO_TEXT = re.compile(r'^(?:(?P<field>msg\w+)(?:\[\d+\])? +)?"(?P<text>.*)"', re.MULTILINE)
_PROPERTY = re.compile(r"^[\w.-]+ *[=:](?P<text>.*)", re.MULTILINE)

_CATALOGUES = """locale/ locales/ _locales/ i18n/ l10n/ lang/ translations/ messages/ messages*.*
*.po *.pot *.arb *.resx strings.xml"""
is_catalogue = matcher(_CATALOGUES.split())


@dataclass(frozen=True)
class Message:
    line: int  # where it begins
    text: str


def messages_in(source: Source) -> list[Message]:
    return [Message(found.line, without_code(found.text)) for found in _texts(source)]


def _texts(source: Source) -> Iterable[Message]:
    if source.grammar in _STRINGS:
        return _in_code(source)
    if is_catalogue(source.path):
        return _in_catalogue(source)
    return _in_page(source) if source.grammar == "html" and source.suffix != "xml" else ()


def _in_code(source: Source) -> Iterator[Message]:
    for node in _find(source.tree, _STRINGS[source.grammar or ""]):
        if " " in node.text() and _may_be_shown(node):
            message = _unquoted(node)
            if is_prose(message.text):
                yield message
    if source.grammar in ("javascript", "tsx"):
        yield from map(_unquoted, source.tree.find_all(kind="jsx_text"))


def _may_be_shown(string: SgNode) -> bool:
    """Not if it is a docstring, a pattern, or an attribute such as `className`."""
    parent = string.parent()
    if parent and parent.kind() == "jsx_attribute":
        return bool(_SHOWN_ATTRIBUTE.match(parent.text()))
    is_docstring = parent and parent.kind() in ("expression_statement", "block", "module")
    return not is_docstring and not string.text().startswith(('r"', "r'"))


def _in_page(source: Source) -> Iterator[Message]:
    # Template tags go first: the parser would take a `<` inside one for an element.
    page = SgRoot(without_code(source.text, keep_markup=True), "html").root()
    verbatim = {"kind": "element", "regex": _VERBATIM_TAG, "stopBy": "end"}
    rule = {"kind": "text", "not": {"inside": verbatim}}
    yield from map(_unquoted, page.find_all({"rule": rule}))  # type: ignore[call-overload]
    for value in page.find_all(kind="quoted_attribute_value"):
        if (attribute := value.parent()) and _SHOWN_ATTRIBUTE.match(attribute.text()):
            yield _unquoted(value)


def _in_catalogue(source: Source) -> Iterable[Message]:
    if source.grammar in _VALUES:
        return map(_unquoted, filter(_is_value, _find(source.tree, _VALUES[source.grammar])))
    if source.grammar == "html":
        return _in_page(source)
    if source.suffix in ("po", "pot"):
        return _in_gettext(source)
    entries = _PROPERTY.finditer(source.text) if source.suffix == "properties" else ()
    return (Message(source.line_at(entry.start()), entry["text"]) for entry in entries)


def _is_value(scalar: SgNode) -> bool:
    """A key begins where its pair does."""
    pair = next((node for node in scalar.ancestors() if node.kind().endswith("pair")), None)
    return not pair or pair.range().start.index != scalar.range().start.index


def _in_gettext(source: Source) -> Iterator[Message]:
    """The translations alone: the originals are checked in the code that they came from."""
    field = ""
    for found in _PO_TEXT.finditer(source.text):
        field = found["field"] or field
        if field == "msgstr":
            yield Message(source.line_at(found.start()), found["text"])


def _find(tree: SgNode, kinds: Iterable[str]) -> list[SgNode]:
    return tree.find_all(any=[{"kind": kind} for kind in kinds])


def _unquoted(node: SgNode) -> Message:
    quoted = _QUOTED.fullmatch(node.text())
    return Message(lines_of(node).start, quoted["text"] if quoted else node.text())
