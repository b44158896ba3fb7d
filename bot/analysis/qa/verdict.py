"""From every suite's runs to one piece of evidence."""

from collections.abc import Sequence

from bot.analysis.inference import holds_tests
from bot.analysis.qa.change import Change
from bot.analysis.qa.changed_lines import changed_lines
from bot.analysis.qa.observations import observe
from bot.analysis.qa.results import NOTHING_RAN, Case, Status, a_few
from bot.analysis.qa.trial import Trial
from bot.core.evidence import Evidence, PassedTest
from bot.core.paths import is_test
from bot.core.text import clip, counted
from bot.core.values import Span

MAX_PASSED = 2000
_NOT_EXCUSED = " The base fails the same way, but this could hide other failures."


def evidence(span: Span, change: Change, trials: Sequence[Trial]) -> Evidence:
    for trial in trials:
        if (stop := trial.head.stop) and trial.base and trial.base.stop == stop:
            summary = f"With or without the change, the tests are {stop}."
            return Evidence(span=span, outcome="unavailable", summary=summary)
    testing = [trial for trial in trials if not _has_no_tests_yet(trial)]
    if not any(trial.head.cases for trial in testing):
        testing = list(trials)
    faults = [(trial, fault) for trial in testing if (fault := _fault(trial))]
    return Evidence(
        span=span,
        outcome="failed" if faults else "passed",
        summary=_blame(faults, len(trials)) if faults else _tally(testing),
        output=clip("\n\n".join(_output(trial) for trial, _ in faults), 10_000),
        passed=_passed(testing),
        flaky=tuple(_ids(testing, "flaky")),
        already_failing=tuple(_already_failing(testing)),
        coverage=changed_lines(change, trials),
        observations=tuple(observe(change, trials)),
    )


def _has_no_tests_yet(trial: Trial) -> bool:
    """An inferred suite with nothing to run need not hold the others back."""
    is_empty = trial.head.fault == NOTHING_RAN and not trial.head.cases and not trial.lost
    files = filter(holds_tests, filter(is_test, filter(trial.suite.reaches, trial.change.head)))
    return is_empty and trial.suite.toolchain is not None and not any(files)


def _fault(trial: Trial) -> str | None:
    head = trial.head
    if head.fault:
        return head.fault
    if failures := trial.failures:
        note = _NOT_EXCUSED if failures == trial.failing_alike else ""
        names = a_few([test.id for test in failures])
        return f"{counted(len(failures), 'test')} failed: {names}.{note}"
    if head.cut_short:
        return "A flaky test stopped the run early."
    if head.cases and not head.having("passed", "flaky"):
        return "No test passed."
    return None


def _blame(faults: Sequence[tuple[Trial, str]], suites: int) -> str:
    (trial, fault), *others = faults
    place = f"In {trial.suite.folder}: " if trial.suite.folder and suites > 1 else ""
    more = f" {counted(len(others), 'more suite')} failed." if others else ""
    return f"{place}{fault}{more}"


def _output(trial: Trial) -> str:
    """Failures first, since the log may be cut, or be taken up by those of the base."""
    cases: list[Case] = [*trial.head.having("broken"), *trial.failures]
    details = [f"{case.id}\n{case.detail}".strip() for case in cases[:4]]
    return "\n\n".join([*details, trial.head.log])


def _tally(trials: Sequence[Trial]) -> str:
    if not any(trial.head.cases for trial in trials):
        return "The test command passed."
    parts = [f"{counted(len(_ids(trials, 'passed')), 'test')} passed"]
    if skipped := _ids(trials, "skipped"):
        new = [c.id for trial in trials for c in trial.head.having("skipped") if trial.is_new(c)]
        parts.append(f"{len(skipped)} skipped" + (f" (new: {a_few(new, 2)})" if new else ""))
    named = {"flaky": _ids(trials, "flaky"), "already failing": _already_failing(trials)}
    parts += [f"{len(ids)} {kind} ({a_few(ids, 2)})" for kind, ids in named.items() if ids]
    return f"{', '.join(parts)}."


def _ids(trials: Sequence[Trial], status: Status) -> list[str]:
    return list(dict.fromkeys(case.id for trial in trials for case in trial.head.having(status)))


def _already_failing(trials: Sequence[Trial]) -> list[str]:
    return list(dict.fromkeys(case.id for trial in trials for case in trial.already_failing))


def _passed(trials: Sequence[Trial]) -> tuple[PassedTest, ...]:
    """All that bear on the change, then as many others as fit, those of touched files first."""
    doubtful = {*_ids(trials, "failed"), *_ids(trials, "flaky")}  # two suites can share a test
    telling, nearby, others = list[PassedTest](), list[PassedTest](), list[PassedTest]()
    tests = {case.id: (trial, case) for trial in trials for case in trial.head.having("passed")}
    for trial, case in (tests[name] for name in tests if name not in doubtful):
        test = PassedTest(
            id=case.id, new=trial.is_new(case), fails_on_old_code=trial.fails_on_old_code(case)
        )
        if test.new or test.fails_on_old_code:
            telling.append(test)
        else:
            (nearby if trial.change.touches(case.path) else others).append(test)
    return (*telling, *[*nearby, *others][: max(0, MAX_PASSED - len(telling))])
