"""Reports, well made and otherwise."""

import json
from contextlib import suppress
from xml.etree.ElementTree import Element, SubElement, tostring

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.analysis.qa.files import Folder
from bot.analysis.qa.readers import cargo, coverage, go, junit, node
from bot.analysis.qa.results import distinct

FILES = {
    "api/go.mod": "module m\n",
    "api/a.go": "",
    "api/a_test.go": "func TestA(t *testing.T) {}\n",
    "api/tests/test_a.py": "",
    "api/a.test.js": "",
}
API = Folder("api", FILES)

SAMPLES = [
    (
        junit.read,
        '<testsuites><testsuite name="pytest">'
        '<testcase classname="tests.test_a.TestA" name="test_b[1.5]"><failure/></testcase>'
        '<testcase name="tests.test_a"><error message="collection failure"/></testcase>'
        '<testcase classname="a.test.js" name="shop &gt; sells"><skipped/></testcase></testsuite>'
        '<testsuite name="shop"><testcase classname="test" name="buys"/></testsuite></testsuites>',
        {
            "api/tests/test_a.py::TestA::test_b[1.5]": "failed",
            "api/tests/test_a.py": "broken",
            "api/a.test.js::shop > sells": "skipped",
            "shop > buys": "passed",
        },
    ),
    (
        go.read,
        'FAIL\tm/b [build failed]\n{"Action":"pass","Package":"m","Test":"TestA/x"}\n'
        '{"Action":"run","Package":"m","Test":"TestA"}\n{"Action":"fail","Package":"m"}\n',
        {
            "api/a_test.go::TestA/x": "passed",
            "api/a_test.go::TestA": "broken",
            "api": "broken",
            "api/b": "broken",
        },
    ),
    (
        cargo.read,
        '{"target":{"src_path":"/work/api/src/lib.rs"},"executable":"/cache/a-1"}\n'
        "     Running unittests src/lib.rs (/cache/a-1)\n\nrunning 3 tests\n"
        "test tests::a - should panic ... ok\ntest tests::b ... ignored, slow\n",
        {
            "api/src/lib.rs::tests::a": "passed",
            "api/src/lib.rs::tests::b": "skipped",
            "api/src/lib.rs": "broken",
        },
    ),
    (
        node.read_jest,
        '{"testResults":[{"name":"/work/api/a.test.js","status":"failed","assertionResults":'
        '[{"ancestorTitles":["shop"],"title":"sells","status":"passed"}]}]}',
        {"api/a.test.js::shop > sells": "passed", "api/a.test.js": "broken"},
    ),
    (
        node.read_ours,
        '{"file":"file:///work/api/a.test.js","titles":["a"],"status":"passed"}\n{"finished":true}',
        {"api/a.test.js::a": "passed"},
    ),
]
PROFILE = "mode: set\nm/a.go:2.1,3.9 1 0\nm/a.go:2.1,2.5 1 1\nm/a.go:6.1,6.9 1 0\n"


def as_lcov(lines):
    return "".join(["SF:/work/api/a.go\n", *(f"DA:{n},{count}\n" for n, count in lines.items())])


def as_cobertura(lines):
    rows = "".join(f'<line number="{n}" hits="{count}"/>' for n, count in lines.items())
    return (
        '<!DOCTYPE coverage SYSTEM "coverage-04.dtd"><coverage>'
        "<sources><source>/work/other</source><source>/work/api</source></sources>"
        f'<packages><class filename="a.go"><lines>{rows}</lines></class></packages></coverage>'
    )


@pytest.mark.parametrize(("read", "report", "statuses"), SAMPLES)
def test_what_each_runner_says(read, report, statuses):
    assert {case.id: case.status for case in read(report.encode(), API)} == statuses


def test_a_go_profile_is_read_line_by_line():
    assert coverage.read(PROFILE.encode(), API) == {"api/a.go": {2: True, 3: False, 6: False}}


@given(st.dictionaries(st.integers(1, 999), st.integers(0, 5)))
def test_lcov_and_cobertura_say_the_same(lines):
    expected = {"api/a.go": {number: count > 0 for number, count in lines.items()}}

    for report in (as_lcov(lines), as_cobertura(lines)):
        assert coverage.read(report.encode(), API) == expected


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["a", "a (2)", "a  (2)", "a (3)", "é <&>"]),
            st.sampled_from(["failure", "error", "skipped", "system-out"]),
        )
    )
)
def test_every_junit_case_keeps_its_result_under_an_id_of_its_own(tests):
    suite = Element("testsuite")
    for name, child in tests:
        SubElement(SubElement(suite, "testcase", name=name), child)

    cases = distinct(junit.read(tostring(suite), API))

    assert len({case.id for case in cases}) == len(tests)
    assert [case.status == "passed" for case in cases] == [c == "system-out" for _, c in tests]


@given(
    sample=st.sampled_from(
        [(read, report) for read, report, _ in SAMPLES]
        + [(coverage.read, text) for text in (PROFILE, as_lcov({1: 1}), as_cobertura({1: 1}))]
    ),
    start=st.integers(0, 400),
    length=st.integers(0, 20),
    noise=st.binary(max_size=8) | st.sampled_from([b'"', b"\n", b"-1", b"null", b"9" * 5000]),
)
def test_a_damaged_report_is_read_or_refused(sample, start, length, noise):
    read, report = sample[0], sample[1].encode()
    start %= len(report)

    with suppress(ValueError):
        read(report[:start] + noise + report[start + length :], API)


@pytest.mark.parametrize("read", [junit.read, coverage.read, node.read_jest, node.read_ours])
@pytest.mark.parametrize(
    "report",
    [
        '<!DOCTYPE a [<!ENTITY b "bb"><!ENTITY c "&b;&b;">]><testsuite name="&c;"/>',
        '<?xml version="1.0" encoding="unheard-of"?><testsuite/>',
        "<testsuite>" * 5000 + "</testsuite>" * 5000,
        "mode: set\nm/a.go:1.1,99999999999.1 1 0\n",
        "[" * 5000 + "]" * 5000,
        json.dumps({"titles": ["cut off before its end"], "status": "passed"}),
    ],
    ids=["entities", "encoding", "deep XML", "endless block", "deep JSON", "unfinished"],
)
def test_what_is_refused(read, report):
    with pytest.raises(ValueError):
        read(report.encode(), API)
