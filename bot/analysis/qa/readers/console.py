"""What the common runners print, for a command that leaves no report."""

import re
from textwrap import dedent

from bot.analysis.qa.results import Case

_INDENTED = r"(?P<detail>(?:\n(?:(?P=margin) .*)?)*?)(?=\n(?!(?P=margin) |\n)|\Z)"
_FAILURES = [
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        # unittest
        r"^(?:FAIL|ERROR): (?P<title>\w+) \((?P<group>[\w.]+)\).*\n(?:.+\n)??-{70}\n"
        r"(?P<detail>(?s:.*?))(?=^={70}$|^-{70}\nRan |\Z)",
        # pytest
        r"^_+ (?P<group>\w+\.)?(?P<title>[^_\s].*) _+\n"
        r"(?P<detail>(?:(?!_+ [^_\s]|={3}|-+ (?:Captured|generated)).*\n)*)",
        # go test -v
        r"^=== RUN +(?P<title>\w+)\n"
        r"(?P<detail>(?:(?!--- ).*\n)*--- FAIL: (?P=title) .*(?:\npanic: .*)?)",
        # cargo
        r"^---- (?P<group>\S+::)?(?P<title>\w+) stdout ----\n"
        r"(?P<detail>(?:(?!---- |failures:).*\n)*)",
        # TAP, as from node --test
        rf"^(?P<margin> *)not ok \d+ - (?P<title>(?!.* # TODO).+){_INDENTED}",
        # jest, and node's own reporter
        rf"^(?P<margin> *)[●✖] (?P<group>.* \u203a )?(?P<title>.+?)(?: \([\d.]+ms\))?${_INDENTED}",
        # vitest
        r"^ FAIL  (?P<group>.* > )(?P<title>.+)\n(?P<detail>(?:(?!⎯| FAIL ).*\n)*)",
        # mocha
        rf"^(?P<margin>  )\d+\) (?P<group>(?:.*[^:\n]\n {{7,}}+)*)(?P<title>.+):${_INDENTED}",
    )
]
_NOT_A_TEST = re.compile(
    r"unittest\.loader\._FailedTest|hookFailed|cancelledByParent|subtestsFailed"
)
_UNITTEST_TOTAL = re.compile(r"^Ran (\d+) tests? in .*\s+(?:OK|FAILED)(.*)", re.MULTILINE)
_TOTAL = re.compile(
    r"^(?!\W*Test (?:Suites|Files)).*?\b(\d+) pass(?:ed|ing)\b|^\W+pass (\d+)$", re.MULTILINE
)
_GO_PASS = re.compile(r"^--- PASS: ", re.MULTILINE)
# Node counts a file that has no tests as one that passed.
_EMPTY_FILE = re.compile(r"^(ok \d+ -|✔) \S+\.[cm]?[jt]sx?( \(.*)?$", re.MULTILINE)


def failures(output: str) -> list[Case]:
    cases = {}
    for found in (found for pattern in _FAILURES for found in pattern.finditer(output)):
        group = " ".join((found.groupdict().get("group") or "").split()).rstrip(".:>\u203a ")
        name = " > ".join(filter(None, [group.removesuffix(f".{found['title']}"), found["title"]]))
        if _NOT_A_TEST.search(found[0]):
            name += " > "  # so that no title is taken for it
        cases[name] = Case(path=None, name=name, status="failed", detail=dedent(found["detail"]))
    return list(cases.values())


def passes(output: str) -> int:
    count = sum(int("".join(total)) for total in _TOTAL.findall(output))
    for ran, others in _UNITTEST_TOTAL.findall(output):
        count += int(ran) - sum(map(int, re.findall(r"\d+", others)))
    return count + len(_GO_PASS.findall(output)) - len(_EMPTY_FILE.findall(output))
