"""Where each of a round's findings goes. All go somewhere."""

from collections.abc import Iterable
from dataclasses import dataclass

from bot.core.diff import Diff, Side
from bot.core.findings import Finding, in_order


@dataclass(frozen=True)
class Anchor:
    side: Side
    line: int
    end: int
    suggests: bool = False  # the finding's replacement is for exactly these lines


@dataclass(frozen=True)
class Placement:
    shown: list[Finding]
    anchors: dict[str, Anchor]  # by id, for those shown on their lines and not in the body
    folded: list[Finding]


def placed(findings: Iterable[Finding], diff: Diff, max_minor: int) -> Placement:
    every = in_order(findings)
    count = sum(finding.blocks for finding in every) + max_minor
    anchors: dict[str, Anchor] = {}
    rewritten: set[tuple[str, int]] = set()
    for finding in every[:count]:
        if not (file := diff.by_path.get(finding.path or "")) or not (line := finding.line):
            continue
        end = line + finding.quote.removesuffix("\n").count("\n")
        lines = {(file.path, number) for number in range(line, end + 1)}
        # Two suggestions for one line could not both be taken.
        if finding.replacement is not None and file.shows(line, end) and not lines & rewritten:
            anchors[finding.id] = Anchor(file.side, line, end, suggests=True)
            rewritten |= lines
        elif file.shows(line):
            anchors[finding.id] = Anchor(file.side, line, line)
    return Placement(every[:count], anchors, every[count:])
