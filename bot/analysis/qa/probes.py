"""What a run shows about one file of tests, whatever the others did."""

import re
from collections.abc import Sequence
from posixpath import basename, dirname

from bot.analysis.qa.definitions import family
from bot.analysis.qa.files import Files
from bot.analysis.qa.readers import console
from bot.analysis.qa.results import BUILD_FAILED, Case, Results
from bot.analysis.qa.suite import Suite
from bot.analysis.qa.symptoms import message, with_symptom
from bot.core.reproduction import Attempt, Probe
from bot.core.text import clip, counted, digest, printable

MAX_OUTPUT = 1450
_IN_A_FIXTURE = re.compile(
    r"^failed on (setup|teardown) with"
    r'|^ +(File ".*", line \d+, in|(async )?def) (async)?(setUp|tearDown)\b',
    re.MULTILINE,
)
# A name or module that the test's own code, and not the project's, could not find.
_OWN_SLIP = r"""
    {file}:\d+:\ (ImportError|ModuleNotFoundError|NameError)\s*\Z
  | {file}",\ line\ .*\n(\ {{4}}.*\n)*(ImportError|ModuleNotFoundError|NameError)\b
  | \ is\ not\ defined'?\n((?!.*:\d+:\d).*\n)*.*{file}:
"""
_NO_MODULE = re.compile(r"Cannot find (?:module|package) '(?:/work/)?(.+?)'( imported from \S+)?")
_PYTHON_NAME = re.compile(r"\b(?:def|class) +(\w+)")
_CLIPPED = re.compile(r"^\[\d+ (characters|bytes) left out\]$", re.MULTILINE)


def unclear(reason: str, detail: str = "") -> Attempt:
    return Attempt(outcome="unclear", output=_short(f"{reason}\n{detail}"))


def needs_a_control(probe: Probe, suite: Suite, results: Results) -> bool:
    """Whether only a run without the probe can tell which of the results are its own."""
    names_files = suite.toolchain and suite.promises_report
    is_named = any(case.path == probe.path for case in results.cases)
    return not (names_files or is_named or results.fault == BUILD_FAILED)


def judge(probe: Probe, results: Results) -> Attempt:
    own = [case for case in results.cases if case.path == probe.path]
    if probe.path.endswith(".py"):
        # pytest also lists under a file the tests that it imports, and what plugins check in it.
        defined = set(_PYTHON_NAME.findall(probe.text))
        own = [case for case in own if defined.issuperset(family(case).split("::"))]
    return _judge(probe, own, results)


def judge_by_difference(probe: Probe, files: Files, results: Results, control: Results) -> Attempt:
    """A test is the probe's if it is written there, and is not heard of without it."""
    if control.stop:
        return unclear("Without the test, the command did not finish, so nothing can be compared.")
    failures, former = console.failures(results.log), console.failures(control.log)
    known = {case.name for case in (*control.cases, *former)}
    unplaced = [case for case in results.cases if not case.path] or failures
    new = [case for case in unplaced if case.name not in known]
    if own := [case.but(path=probe.path) for case in new if _is_written_in(probe, case)]:
        return _judge(probe, [with_symptom(case, files) for case in own], results)
    gained = console.passes(results.log) - console.passes(control.log)
    if gained > 0 and not new and _ends_alike(results, control):
        return _passed(gained)
    detail = message(new[0].detail) if new else _printed(results)
    return unclear(f"The command's output does not show that a test of {probe.path} ran.", detail)


def _ends_alike(results: Results, control: Results) -> bool:
    """Whether their totals can be compared, with no failure of the probe's out of sight."""
    if not results.fault:
        return control.finished
    names_its_failures = console.failures(results.log) and not _CLIPPED.search(results.log)
    return bool(control.fault and names_its_failures)


def _judge(probe: Probe, own: Sequence[Case], results: Results) -> Attempt:
    tests = [case for case in own if not _only_groups(case, own)]
    failed = [case for case in tests if case.status == "failed"]
    if shown := [case for case in failed if not _never_got_there(probe, case)]:
        output = "\n\n".join(f"{case.name}\n{message(case.detail)}" for case in shown)
        symptom = digest(*sorted(f"{case.name} {case.symptom}" for case in shown))
        return Attempt(outcome="failed", output=_short(output), symptom=symptom)
    if failed:
        return unclear(
            "The test broke in its own imports, names or set-up.", message(failed[0].detail)
        )
    around = (None, probe.path, dirname(probe.path))
    if broken := [case for case in results.having("broken") if case.path in around]:
        detail = message(broken[0].detail)
        # Some runners give the cause only on the console.
        detail = detail if "\n" in detail else _printed(results)
        return unclear(f"{probe.path} did not build, load or finish.", detail)
    if passed := sum(case.status == "passed" for case in tests):
        return _passed(passed)
    if tests:
        return unclear(f"Every test of {probe.path} was skipped.")
    return unclear(f"No test of {probe.path} ran. {results.fault or ''}".strip(), _printed(results))


def _passed(count: int) -> Attempt:
    return Attempt(outcome="passed", output=f"{counted(count, 'test')} passed.")


def _only_groups(case: Case, others: Sequence[Case]) -> bool:
    """Whether its result is merely that of its subtests."""
    parts = [
        other for other in others if other.name.startswith((f"{case.name}/", f"{case.name} > "))
    ]
    fails_alone = case.status == "failed" and all(part.status != "failed" for part in parts)
    return bool(parts) and not fails_alone


def _never_got_there(probe: Probe, case: Case) -> bool:
    file = basename(probe.path)
    if missing := _NO_MODULE.search(case.detail):
        return missing[1] in probe.text or missing[0].endswith(file)
    slip = _OWN_SLIP.format(file=re.escape(file))
    return bool(_IN_A_FIXTURE.search(case.detail) or re.search(slip, case.detail, re.VERBOSE))


def _is_written_in(probe: Probe, case: Case) -> bool:
    title = re.sub(r"(?<=\w)[\[(].*", "", case.name.rpartition(" > ")[2])
    is_the_file = basename(probe.path) in title
    return (
        bool(title and re.search(rf"(?<!\w){re.escape(title)}(?!\w)", probe.text))
        and not is_the_file
    )


def _printed(results: Results) -> str:
    return message(results.log.partition("\n")[2])  # its first line is the command


def _short(text: str) -> str:
    return clip(printable(text).strip(), MAX_OUTPUT)
