"""The repository's own analyser, run in the real sandbox."""

import json
from contextlib import suppress
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from bot.analysis.static import command
from bot.analysis.static.sarif import Log
from bot.analysis.static.source import Source
from bot.core.errors import GatecrewError
from bot.workspace.sandbox import Bubblewrap
from tests.analysis.test_static_support import brief, github_token
from tests.analysis.test_static_support import scanner as scanner

LINTER = """
import json, pathlib, sys
results = [
    {"ruleId": word, "message": {"text": f"{word} on line {number}"}, "locations": [
        {"physicalLocation": {
            "artifactLocation": {"uri": path.resolve().as_uri()},
            "region": {"startLine": number}}}]}
    for path in pathlib.Path().glob("*.go")
    for number, line in enumerate(path.read_text().splitlines(), 1)
    for word in ("unsafe", "goto") if word in line
]
unsafe = {"id": "unsafe", "defaultConfiguration": {"level": "error"},
          "properties": {"tags": ["security"]}}
print("chatter " * 5000, file=sys.stderr)
print(json.dumps({"runs": [{"tool": {"driver": {"name": "lint", "rules": [unsafe]}},
                            "results": results}]}))
sys.exit(bool(results))
"""
INSTALL = {
    "lint.txt": LINTER,
    ".github/gatecrew.toml": "[commands]\nsetup = 'cp lint.txt /env/lint.py'\ntest = ''\n",
}
LINT = "python3 /env/lint.py"


def log(*results, **more):
    return {"runs": [{"tool": {"driver": {"name": "lint"}}, "results": list(results), **more}]}


def result(artifact, text="Bad", **more):
    place = {"artifactLocation": artifact, "region": {"startLine": 1}}
    return {"message": {"text": text}, "locations": [{"physicalLocation": place}], **more}


def leads(content):
    source = Source("src/a b.go", "x\n")
    return Log.model_validate_json(json.dumps(content)).readings({source.path: source})[source]


def test_only_the_results_that_the_change_introduced_are_hits(scanner, sandbox):
    scanner.given({**INSTALL, "a b.go": "// unsafe, and old\n", "other.go": "// unsafe\n"})

    scan = scanner.scan({"a b.go": "// goto\n// unsafe, and old\n// a new unsafe\n"}, sarif=LINT)

    assert [(brief(hit), hit.aspect) for hit in scan.hits] == [
        ("blocking unsafe a b.go:3", "security"),
        ("minor goto a b.go:1", "maintainability"),
    ]


def test_a_file_is_read_for_security_only_if_the_command_is_said_to_cover_it(scanner, sandbox):
    scanner.given(INSTALL)
    files = {"a.go": "package a\n", "a.rs": "fn f() {}\n"}

    scan = scanner.scan(files, sarif=LINT, sarif_covers=["*.go"])

    assert scan.unread["security"] == ("a.rs",)


def test_the_diff_decides_when_the_command_fails_on_the_base(scanner, sandbox):
    scanner.given({**INSTALL, "a.go": "// goto\n"})

    hits = scanner.hits({"a.go": "// goto\n// unsafe\n", "go": ""}, sarif=f"test -e go && {LINT}")

    assert hits == ["blocking unsafe a.go:2"]


def test_an_error_with_no_place_still_blocks(scanner, sandbox):
    scanner.given({"log": json.dumps(log())})
    placeless = log({"ruleId": "build", "level": "error", "message": {"text": "No module"}})

    hits = scanner.hits({"log": json.dumps(placeless)}, sarif="cat log")

    assert hits == ["blocking build None:None"]


@pytest.mark.parametrize(
    ("shell", "cause"),
    [
        ("no-such-tool", "(?s)status 127.*not found"),
        ("true", "no log"),
        ("echo all is well", "no valid SARIF"),
        ("""echo '{"runs": []}'""", "no valid SARIF"),
        (f"echo '{json.dumps(log(invocations=[{'executionSuccessful': False}]))}'", "it failed"),
        ("rm /reports/*; mkfifo /reports/analysis.sarif", "no log"),
        ("ln -sf /work/NOTICE /reports/analysis.sarif", "no log"),
        ("sleep 30", "stopped at the cap"),
    ],
)
def test_a_command_that_gives_no_log_stops_the_scan(scanner, sandbox, monkeypatch, shell, cause):
    monkeypatch.setattr(command, "SECONDS", 2)

    with pytest.raises(GatecrewError, match=cause) as raised:
        scanner.scan({"a.go": ""}, sarif=shell)

    assert "`analysis.sarif`" in str(raised.value)


def test_without_a_sandbox_the_command_is_not_run(scanner, monkeypatch, tmp_path):
    with monkeypatch.context() as patch:
        patch.setenv("PATH", "")
        scanner.workshop = replace(scanner.workshop, sandbox=Bubblewrap())

    with pytest.raises(GatecrewError, match="only in the sandbox"):
        scanner.scan({"a.go": ""}, sarif=f"touch {tmp_path}/ran")

    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    "artifact",
    [
        {"uri": "src/a%20b.go"},
        {"uri": "./src/a b.go", "uriBaseId": "%SRCROOT%"},
        {"uri": "file:///work/src/a%20b.go"},
        {"uri": "a b.go", "uriBaseId": "SRC"},
        {"index": 0},
    ],
)
def test_the_ways_to_name_a_file(artifact):
    bases, listed = {"SRC": {"uri": "file:///work/src/"}}, [{"location": {"uri": "src/a b.go"}}]

    assert len(leads(log(result(artifact), originalUriBaseIds=bases, artifacts=listed))) == 1


def test_passes_are_dropped_suppressions_noted_and_secrets_redacted():
    file = {"uri": "src/a b.go"}
    leak = result(file, f"Found {github_token()}", suppressions=[{"kind": "inSource"}])

    (lead,) = leads(log(result(file, kind="pass"), leak))

    assert (lead.fault.title, lead.suppressed) == ("Found [redacted]", True)


@given(st.text(), st.text(), st.integers(), st.integers(), st.integers(-2, 2))
def test_any_values_in_a_log_are_read_or_refused(uri, text, start, end, index):
    odd = result({"uri": "src/a b.go"}, text, ruleIndex=index)
    odd["locations"][0]["physicalLocation"]["region"] = {"startLine": start, "endLine": end}

    with suppress(ValidationError):
        found = leads(log(odd, result({"uri": uri, "index": index})))

        assert len(found[0].lines) < 100
        assert 0 < len(found[0].fault.title) <= 120
