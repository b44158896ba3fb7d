"""Runs the tests. Given two paths, also writes a JUnit report and lcov coverage there."""

import dis
import sys
import trace
import unittest
from pathlib import Path
from xml.etree import ElementTree

ROOT = Path(__file__).resolve().parent


class Recorded(unittest.TextTestResult):
    suite = ElementTree.Element("testsuite", name="tests")

    def stopTest(self, test):
        super().stopTest(test)
        owner = f"{type(test).__module__}.{type(test).__name__}"
        name = test.id().removeprefix(f"{owner}.")
        case = ElementTree.SubElement(self.suite, "testcase", classname=owner, name=name)
        ends = {"failure": self.failures, "error": self.errors, "skipped": self.skipped}
        for tag, ended in ends.items():
            for other, text in ended:
                if getattr(other, "test_case", other) is test:
                    ElementTree.SubElement(case, tag).text = text


def run():
    tests = unittest.defaultTestLoader.discover(ROOT / "tests", top_level_dir=ROOT)
    return unittest.TextTestRunner(resultclass=Recorded).run(tests)


def lines_of(code):
    yield from (line for _, line in dis.findlinestarts(code) if line)
    for inner in code.co_consts:
        if hasattr(inner, "co_code"):
            yield from lines_of(inner)


def lcov(counts):
    for path in sorted(ROOT.rglob("*.py")):
        yield f"SF:{path.relative_to(ROOT)}"
        for line in sorted(set(lines_of(compile(path.read_bytes(), path, "exec")))):
            yield f"DA:{line},{counts.get((str(path), line), 0)}"
        yield "end_of_record"


if __name__ == "__main__":
    tracer = trace.Trace(trace=False)
    result = tracer.runfunc(run)
    if sys.argv[2:]:
        ElementTree.ElementTree(Recorded.suite).write(sys.argv[1])
        Path(sys.argv[2]).write_text("\n".join(lcov(tracer.results().counts)) + "\n")
    sys.exit(not result.wasSuccessful())
