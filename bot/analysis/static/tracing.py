"""Where a value in Python or JavaScript came from, and what text an expression builds.

Names are followed to their assignments, and never into or out of another function.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from ast_grep_py import SgNode

from bot.analysis.static.source import Source, parameters_of

# In a text, each of these stands for a value of that origin. The least trusted sorts last.
FIXED, UNKNOWN, PARAMETER, REQUEST = "\ue000\ue001\ue002\ue003"
VALUE = f"[{UNKNOWN}-{REQUEST}]"
_MAX_STEPS = 200

_REQUEST = re.compile(
    r"(\b(req|request|ctx)\.(args|body|cookies|data|files|form|get_data|get_json|headers|json"
    r"|(query_|path_)?params|query|values|GET|POST)|\blocation\.(hash|search))$"
)
_NUMBER = re.compile(
    r"(int|float|bool|len|round|Number|parseInt|parseFloat|Math\.\w+|(uuid\.)?UUID)\("
    r"|[^(]*(\.length$|\([^(]*\btype=(int|float)\b)"
)
_PASSES_ON = re.compile(
    r"\b(str|String|join|format|replace|concat|resolve|loads|parse|from|unquote|\w*decode\w*)$"
)
_CLEANS = re.compile(r"(?i)(quote|escape|sanitiz|valid|safe|secure|basename)\w*$|\b(get|slice)$")
# A condition that holds a name to a list or a pattern.
_CHECKED = (
    r"\b(if|assert)\b.{{,200}}(\b{0}( not)? in [A-Z_(\[{{]"
    r"|\b{0}\.is(digit|decimal|alnum|identifier)\("
    r"|\b(includes|has|test|match|fullmatch)\((.{{,200}}, )?{0}\))"
)

_LITERALS = ("string_content", "string_fragment", "escape_sequence")
_STRINGS = ("string", "template_string", "concatenated_string", "parenthesized_expression")
_HARMLESS = (*_LITERALS, "comment", "unary_expression", "comparison_operator")
_ARITHMETIC = ("-", "*", "//", "===", "!==", "==", "!=")
_OUTCOMES = ("object", "value", "body")  # of a member, a subscript or a comprehension
_PLACEHOLDERS = {"%": r"(?<!%)%(\(\w+\))?[sr]", "format": r"\{[\w.!:]*\}"}

_PYTHON_BINDINGS = "assignment augmented_assignment named_expression for_statement call"
_SCRIPT_BINDINGS = """variable_declarator assignment_expression augmented_assignment_expression
for_in_statement call_expression"""
_WRAPPERS = ("expression_statement", "lexical_declaration", "variable_declaration")


@dataclass(frozen=True)
class Binding:
    value: SgNode
    function: SgNode | None
    replaces_within: SgNode | None  # the block in the rest of which no earlier value is left


@dataclass(frozen=True)
class Tracer:
    source: Source

    def values(self, node: SgNode) -> list[SgNode]:
        """What a name was given. Any other expression is its own value."""
        found = self._reaching(node) if node.kind() == "identifier" else ()
        return [value for value in found if not isinstance(value, str)] or [node]

    def texts(self, node: SgNode) -> list[str]:
        """What an expression may come to, with each value's origin in its place."""
        found = self._reaching(node) if node.kind() == "identifier" else [node]
        return [each if isinstance(each, str) else self._text(each) for each in found]

    def outline(self, node: SgNode) -> str:
        """Its text with no origin traced, which is far cheaper."""
        return "".join(p if isinstance(p, str) else UNKNOWN for p in self._pieces(node))

    def _text(self, node: SgNode) -> str:
        text = "".join(p if isinstance(p, str) else self._origin(p) for p in self._pieces(node))
        return FIXED + text if is_added(node) else text

    def _pieces(self, node: SgNode) -> Iterator[str | SgNode]:
        """The literal text of an expression, and the values that it joins in."""
        waiting = [node]
        while waiting:
            node = waiting.pop()
            if node.kind() in _LITERALS:
                yield node.text()
            elif node.kind() in (*_STRINGS, "arguments") or _operator(node) == "+":
                waiting += reversed(node.named_children())
            elif filled := _filled(node):
                template, placeholder, values = filled
                text = "".join(part.text() for part in self._literals(template))
                first, *rest = re.sub(placeholder, FIXED, text).split(FIXED)
                yield from (first, *(piece for after in rest for piece in (values, after)))
                yield from () if rest else (node,)
            elif node.kind() not in ("string_start", "string_end", "comment", "object"):
                yield node

    def _literals(self, template: SgNode) -> Iterator[SgNode]:
        for value in self.values(template):
            if value.kind() in _STRINGS:
                yield from value.find_all(kind="string_content")

    def _origin(self, start: SgNode) -> str:
        origin, seen = FIXED, set[SgNode]()
        waiting: list[SgNode | str] = [start]
        while waiting and len(seen) < _MAX_STEPS:
            each = waiting.pop()
            if isinstance(each, str):
                origin = max(origin, each)
            elif each not in seen:
                seen.add(each)
                waiting += self._inputs(each, in_place=start in (each, *each.ancestors()))
        return max(origin, UNKNOWN) if waiting else origin

    def _inputs(self, node: SgNode, *, in_place: bool) -> Iterator[SgNode | str]:
        kind = node.kind()
        if kind in _HARMLESS or _operator(node) in _ARITHMETIC or _is_number(node):
            return
        if kind == "identifier":
            yield from self._reaching(node)
        elif node.field("object") and _REQUEST.search(node.text()):
            yield REQUEST
        elif kind in ("object", "this") or parameters_of(node):
            yield UNKNOWN
        elif (function := node.field("function")) and (arguments := node.field("arguments")):
            yield from _results(function, arguments, in_place=in_place)
        elif kind in ("conditional_expression", "ternary_expression"):
            choices = node.named_children()
            yield from choices[::2] if kind == "conditional_expression" else choices[1:]
        else:
            outcome = next(filter(None, map(node.field, _OUTCOMES)), None)
            yield from [outcome] if outcome else node.named_children()

    def _reaching(self, use: SgNode) -> Iterator[SgNode | str]:
        """The values that a name may hold here, latest first, or else the origin that it has."""
        name, around, place = use.text(), use.ancestors(), use.range().start
        functions = list(filter(parameters_of, around))
        if self._is_checked(use, functions[0] if functions else self.source.tree):
            yield UNKNOWN
            return
        for function in (*functions, None):
            for binding in reversed(self._bindings.get(name, ())):
                if binding.function == function and binding.value.range().end.index <= place.index:
                    yield binding.value
                    # Any function may have changed a module's variable since.
                    if binding.replaces_within in around and (function or not functions):
                        return
            if function and name in re.findall(r"\w+", parameters_of(function)):
                yield _parameter(name, function)
                return
        yield FIXED if name[:1].isupper() else UNKNOWN

    def _is_checked(self, use: SgNode, scope: SgNode) -> bool:
        lines = range(scope.range().start.line + 1, use.range().end.line + 2)[-_MAX_STEPS:]
        return bool(re.search(_CHECKED.format(re.escape(use.text())), self.source.between(lines)))

    @cached_property
    def _bindings(self) -> dict[str, list[Binding]]:
        kinds = _PYTHON_BINDINGS if self.source.grammar == "python" else _SCRIPT_BINDINGS
        bindings = defaultdict(list)
        for node in self.source.tree.find_all(any=[{"kind": kind} for kind in kinds.split()]):
            for name, binding in _bound_by(node):
                bindings[name].append(binding)
        return bindings


def is_joined(node: SgNode) -> bool:
    """Whether it is a string, or puts one together."""
    return node.kind() in _STRINGS or _operator(node) == "+" or bool(_filled(node))


def is_added(node: SgNode) -> bool:
    """Whether it is the right side of a `+=`."""
    return any(parent.kind().startswith("augmented") for parent in node.ancestors()[:1])


def _bound_by(node: SgNode) -> Iterator[tuple[str, Binding]]:
    target = node.field("left") or node.field("name")
    value = node.field("right") or node.field("value")
    if (method := node.field("function")) and method.text().endswith((".append", ".push")):
        target, value = method.field("object"), node.field("arguments")
    if target and value and not (target.field("object") or target.field("value")):
        around = node.ancestors()
        block = node if node.field("body") else next(n for n in around if n.kind() not in _WRAPPERS)
        adds = method or is_added(value)
        binding = Binding(value, next(filter(parameters_of, around), None), None if adds else block)
        yield from ((name, binding) for name in re.findall(r"([\w$]+)\b(?!:)", target.text()))


def _results(function: SgNode, arguments: SgNode, *, in_place: bool) -> Iterator[SgNode | str]:
    """A function that we do not know may look a value up, or build a safe query from it.

    Only where its result is used on the spot is it taken to hand its arguments on.
    """
    name = function.text()
    if function.field("object") and not name.endswith(".map"):
        yield function
    if _PASSES_ON.search(name):
        yield arguments
    else:
        yield from (UNKNOWN, arguments) if in_place and not _CLEANS.search(name) else (UNKNOWN,)


def _parameter(name: str, function: SgNode) -> str:
    name = re.escape(name)
    if re.search(rf"\b{name}: *(int|float|bool|number|boolean|UUID)\b", parameters_of(function)):
        return FIXED
    routes = "".join(node.text() for node in function.prev_all() if node.kind() == "decorator")
    if route := re.search(rf"[<{{](?P<kind>\w+:)?{name}[>}}]", routes):
        return REQUEST if route["kind"] in (None, "path:", "string:") else FIXED
    return UNKNOWN if name in ("self", "cls") else PARAMETER


def _filled(node: SgNode) -> tuple[SgNode, str, SgNode] | None:
    """Of Python's `%` or `format`: the template, its placeholders' pattern, and the values."""
    if node.kind() == "binary_operator" and _operator(node) == "%":
        template, style, values = node.field("left"), "%", node.field("right")
    elif node.kind() == "call" and (method := node.field("function")):
        style = method.text().rpartition(".")[2]
        template, values = method.field("object"), node.field("arguments")
    else:
        return None
    is_filled = style in _PLACEHOLDERS
    return (template, _PLACEHOLDERS[style], values) if is_filled and template and values else None


def _is_number(node: SgNode) -> bool:
    return bool((node.field("function") or node.field("object")) and _NUMBER.match(node.text()))


def _operator(node: SgNode) -> str:
    operator = node.field("operator")
    return operator.text() if operator else ""
