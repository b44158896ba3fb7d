"""What is wrong with a change's tests, even if none of them fails."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from bot.analysis.inference import holds_tests
from bot.analysis.qa.change import Change
from bot.analysis.qa.definitions import Definition, family, naming
from bot.analysis.qa.results import Case, a_few
from bot.analysis.qa.trial import Trial
from bot.core.diff import Diff
from bot.core.findings import Observation
from bot.core.text import digest, fenced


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
    for path, tests in _by_file(trial.rewritten).items():
        taken = {line for test in tests for line in trial.change.taken_from(test)}
        yield Observation(
            key=_key("rewritten", path or trial.suite.folder, tests, *taken),
            path=path,
            line=trial.change.line_of(tests[0]),
            title="Existing tests now expect something else",
            body=f"These, or their data, were edited to suit the new code: {_names(tests)}.",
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
                key=_key("skipped", path or trial.suite.folder, tests),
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
                key=_key("passes-on-old-code", path or trial.suite.folder, tests),
                path=path,
                line=trial.change.line_of(tests[0]),
                title="The new tests pass without the change",
                body=f"On the old code too, these pass: {_names(tests)}.",
                remedy="Test the new behaviour, so that a test fails without it.",
            )


def _unrun(change: Change, trials: Sequence[Trial]) -> Iterator[Observation]:
    """A new test that the runner does not pick up could be one that fails."""
    for path, written in change.new_tests.items():
        reaching = [trial for trial in trials if trial.suite.reaches(path)]
        if not (reaching and all(trial.names_its_files for trial in reaching)):
            continue
        file_ran = any(case.path == path for trial in reaching for case in trial.head.cases)
        # Among tests that run, what checks nothing may be a helper with a test's name.
        unrun = [
            test
            for test in written
            if (test.checks or not (file_ran or test.name.startswith("Example")))
            and not any(_ran(test, trial) for trial in reaching)
        ]
        if unrun and (file_ran or holds_tests(path)):
            yield Observation(
                key=_key("unrun", path, [], *(repr((each.suites, each.name)) for each in unrun)),
                path=path,
                line=unrun[0].line,
                title="New tests never ran",
                body=f"The runner did not report {_names(unrun)}. It may not collect such a file "
                "or class, a later test may have the same name, or a build tag, a feature or a "
                "filter may leave it out.",
                remedy="Put each where the runner finds it, unless it is meant to run elsewhere.",
            )


def _ran(test: Definition, trial: Trial) -> bool:
    for case in trial.head.cases:
        if case.path != test.path:  # a class may inherit it in another file
            if trial.is_new(case) and naming(test).search(case.name):
                return True
        elif test in (known := trial.change.now.of(case)) or (not known and trial.is_new(case)):
            return True  # a name that is worked out as the tests run could be any test's
    return False


def _key(kind: str, place: str | None, tests: Iterable[Case], *facts: str) -> str:
    """A waiver is for these tests, and not for any that meet the same fate later."""
    return f"{kind}:{place}:{digest(*sorted({*map(family, tests), *facts}))}"


def _by_file(tests: Iterable[Case]) -> dict[str | None, list[Case]]:
    files = defaultdict(list)
    for test in tests:
        files[test.path].append(test)
    return files


def _names(tests: Sequence[Case | Definition]) -> str:
    return a_few([f"`{test.name}`" for test in tests], shown=10, width=400)
