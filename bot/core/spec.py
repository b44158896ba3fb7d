"""Reading spec.md: numbered requirements, and what is out of scope."""

import re
from collections.abc import Iterator

from bot.core.outline import outline, repeated
from bot.core.text import one_line
from bot.core.values import Value

_ID = r"(?:\[[ x]\] )?[*_`]*(REQ-\d+)[*_`]*"
_SEPARATOR = r"(?:[:.][*_]*)?(?:\s+[-\u2013\u2014])?(?:\s+|\Z)"
# Opening a block, or opening a later line of one and followed by a colon.
_REQUIREMENT = re.compile(rf"(?:\A|\n(?=[^\s:]+:)){_ID}{_SEPARATOR}", re.I)
_MENTION = re.compile(r"(?<![a-z])REQ-\d+(?:[a-z]+|\.\d+)?", re.I)


class Requirement(Value):
    id: str
    text: str


class Spec(Value):
    requirements: tuple[Requirement, ...] = ()
    problems: tuple[str, ...] = ()


def parse_spec(document: str) -> Spec:
    blocks = outline(document)
    requirements = [item for block in blocks for item in _requirements_in(block.text)]
    twice = repeated(item.id for item in requirements)
    problems = [f"{name} opens more than one item." for name in twice]
    problems += [f"{item.id} has no text." for item in requirements if not item.text]
    mentioned = {name.upper() for block in blocks for name in _MENTION.findall(block.text)}
    problems += [
        f"{name} is not a requirement. Open a list item with it, and give it a whole number."
        for name in sorted(mentioned - {item.id for item in requirements})
    ]
    if not requirements:
        problems.append("It has no requirement. Write each as a list item: `- **REQ-1** ...`.")
    if not any(block.is_heading and "out of scope" in block.text.lower() for block in blocks):
        problems.append("It has no heading `Out of scope`.")
    return Spec(requirements=tuple(requirements), problems=tuple(problems))


def _requirements_in(block: str) -> Iterator[Requirement]:
    _, *pieces = _REQUIREMENT.split(block)
    for name, text in zip(pieces[::2], pieces[1::2], strict=True):
        yield Requirement(id=name.upper(), text=one_line(text))
