"""What is wrong with a change's tests, even if none of them fails."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from bot.analysis.inference import holds_tests
from bot.analysis.qa.change import Change, family
from bot.analysis.qa.results import Case, a_few
from bot.analysis.qa.trial import Trial
from bot.core.diff import Diff
from bot.core.findings import Observation
from bot.core.text import digest, fenced

_DECLARES_A_TEST = re.compile(r"def test|func Test(?!Main\b)|#\[[\w:]*test|\b(it|test)[(.]|@Test")


def observe(change: Change, trials: Sequence[Trial]) -> list[Observation]:
    found = [*_unrun(change, trials)]
    for trial in trials:
        for look in (_lost, _rewritten, _flaky, _all_skipped, _proving_nothing):
            found += look(trial)
    return list({observation.key: observation for observation in found}.values())


def merged(
    seen: Iterable[Observation], read: Sequence[Observation], diff: Diff
) -> list[Observation]:
    """What the runs showed and what the diff did, with one observation for a file's lost tests.

    The diff's is kept, since it is there on every commit, whether or not the tests finish.
    """
    kept = {observation.key: observation for observation in read}
    losses = {each.path: each.key for each in read if each.key.startswith("lost:")}
    renamed = {file.old_path: file.path for file in diff.files}
    for each in seen:
        path = renamed.get(each.path or "", each.path)
        if each.key.startswith("lost:") and (key := losses.get(path)):
            kept[key] = kept[key].but(body=f"{kept[key].body}\n\n{each.body}")
        else:
            kept[each.key] = each
    return list(kept.values())


def _lost(trial: Trial) -> Iterator[Observation]:
    for path, tests in _by_file(trial.lost).items():
        yield Observation(
            key=_key("lost", path or trial.suite.folder, tests),
            path=path,
            title="Tests that passed before no longer run",
            body=f"Passed on the base, and now gone or skipped: {_names(tests)}.",
            remedy="Bring each back, unless what it tested was meant to go.",
        )


def _rewritten(trial: Trial) -> Iterator[Observation]:
    """Editing a test until it agrees with the code leaves an assertion that looks as firm."""
    edited = filter(trial.change.takes_from, trial.head.having("passed"))
    for path, tests in _by_file(filter(trial.fails_on_old_code, edited)).items():
        yield Observation(
            key=_key("rewritten", path, tests),
            path=path,
            line=trial.change.line_of(tests[0]),
            title="Existing tests now expect something else",
            body=f"These were edited, and no longer pass on the old code: {_names(tests)}.",
            remedy="Put back what each expected, unless that behaviour was meant to change.",
        )


def _flaky(trial: Trial) -> Iterator[Observation]:
    for test in filter(trial.is_new, trial.head.having("flaky")):
        yield Observation(
            key=f"flaky:{test.id}",
            path=test.path,
            line=trial.change.line_of(test),
            title="A new test is flaky",
            body=f"{_names([test])} both failed and passed on this commit.\n{fenced(test.detail)}",
            remedy="Free it from timing, order and chance, or mend the race that it found.",
        )


def _all_skipped(trial: Trial) -> Iterator[Observation]:
    for path, tests in _by_file(filter(trial.is_new, trial.head.cases)).items():
        if all(test.status == "skipped" for test in tests):
            yield Observation(
                key=f"skipped:{path or trial.suite.folder}",
                path=path,
                line=trial.change.line_of(tests[0]),
                title="The new tests were all skipped",
                body=f"These show nothing, as they did not run: {_names(tests)}.",
                remedy="Add one that runs in the sandbox, with its toolchains and no network.",
            )


def _proving_nothing(trial: Trial) -> Iterator[Observation]:
    if not trial.change.sources:
        return
    for path, tests in _by_file(filter(trial.is_new, trial.head.having("passed"))).items():
        if all(trial.fails_on_old_code(test) is False for test in tests):
            yield Observation(
                key=f"passes-on-old-code:{path or trial.suite.folder}",
                path=path,
                line=trial.change.line_of(tests[0]),
                title="The new tests pass without the change",
                body=f"On the old code too, these pass: {_names(tests)}.",
                remedy="Test the new behaviour, so that a test fails without it.",
            )


def _unrun(change: Change, trials: Sequence[Trial]) -> Iterator[Observation]:
    """A new file of tests that the runner does not pick up could hold any number that fail."""
    ran = {case.path for trial in trials for case in trial.head.cases}
    for path in filter(holds_tests, change.tests):
        reaching = [trial for trial in trials if trial.suite.reaches(path)]
        would_show = reaching and all(trial.names_its_files for trial in reaching)
        if would_show and path not in ran and _is_new_with_tests(change, path):
            yield Observation(
                key=f"unrun:{path}",
                path=path,
                title="No test in this new file ran",
                body="It is named like a file of tests, but the runner reported none from it.",
                remedy="Put its tests where the runner finds them.",
            )


def _is_new_with_tests(change: Change, path: str) -> bool:
    return path not in change.base and bool(_DECLARES_A_TEST.search(change.head.get(path, "")))


def _key(kind: str, place: str | None, tests: Iterable[Case]) -> str:
    """A waiver is for these tests, and not for any that meet the same fate later."""
    return f"{kind}:{place}:{digest(*sorted({*map(family, tests)}))}"


def _by_file(tests: Iterable[Case]) -> dict[str | None, list[Case]]:
    files = defaultdict(list)
    for test in tests:
        files[test.path].append(test)
    return files


def _names(tests: Sequence[Case]) -> str:
    return a_few([f"`{test.name}`" for test in tests], shown=10, width=400)
