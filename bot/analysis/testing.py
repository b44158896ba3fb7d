"""Evidence: the harness runs the tests itself, on the change and on the old code."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial

from bot.analysis.inference import Plan
from bot.analysis.project import read_plan
from bot.analysis.qa.change import Change
from bot.analysis.qa.files import Tree, holds, name_in
from bot.analysis.qa.results import BUILD_FAILED, NOTHING_RAN, Hits, Results, a_few
from bot.analysis.qa.runs import Runs
from bot.analysis.qa.trial import Trial
from bot.analysis.qa.verdict import evidence
from bot.core.config import CONFIG_PATH
from bot.core.evidence import Evidence
from bot.core.values import Span
from bot.workspace.repository import Repository
from bot.workspace.workshop import Workshop

MAX_NAMED_FILES = 300  # more would not fit on a command line


def run_tests(workshop: Workshop, repository: Repository, span: Span, trusted: str) -> Evidence:
    """Test a clean export of the head, with the trusted commit's commands and no network."""
    diff = repository.diff(span.base, span.head)
    base, head = Tree(repository, span.base), Tree(repository, span.head)
    change = Change.of(diff, base, head)
    plan = read_plan(repository, trusted)
    if reason := _obstacle(workshop, plan, head):
        return Evidence(span=span, outcome="unavailable", summary=reason)
    installation = workshop.set_up(repository, trusted, plan.setup)
    old_code = cache(partial(base.overlaid, head, change.tests))
    trials = []
    for suite in plan.suites:
        # The trusted commit can be newer than the change, and know a folder that it does not.
        exists = any(holds(suite.folder, path) for path in [*head, *base])
        if exists and (suite.build or suite.test):
            runs = Runs(workshop, repository, installation, suite, plan.build)
            trial = Trial(suite, change, *_first_run(runs, head, change))
            if span.base != span.head:
                trial = _with_base(trial, runs, base)
            trials.append(_with_old_code(_with_rerun(trial, runs, head), runs, old_code))
    return evidence(span, change, trials)


def _obstacle(workshop: Workshop, plan: Plan, head: Tree) -> str | None:
    if reason := workshop.sandbox.unavailable:
        return reason
    if (missed := plan.misses(head)) or not plan.test:
        tests = a_few(missed, 2) if missed else "the tests"
        return f"No command is known that runs {tests}. Set `commands.test` in {CONFIG_PATH}."
    needed = dict.fromkeys(suite.toolchain for suite in plan.suites if suite.toolchain)
    return next((tool.missing for tool in needed if not workshop.works(tool.probe)), None)


def _first_run(runs: Runs, head: Tree, change: Change) -> tuple[Results, Hits | None]:
    suite = runs.suite
    sources = [path for path in change.sources if change.added[path] and suite.reaches(path)]
    plain = measuring = suite.reporting()
    if suite.test and 0 < len(sources) <= MAX_NAMED_FILES:
        measuring = suite.measuring([name_in(suite.folder, path) for path in sources])
    results, hits = runs.once(head, measuring)
    is_unexplained = results.fault not in (None, NOTHING_RAN, BUILD_FAILED)
    if measuring == plain or not is_unexplained or results.timed_out:
        return results, hits
    # Measuring is to blame only if it breaks the run each time, and the run is sound without it.
    unmeasured, _ = runs.once(head, plain)
    if unmeasured.fault or runs.once(head, measuring)[0].fault:
        return unmeasured, None
    return results, None


def _with_base(trial: Trial, runs: Runs, base: Tree) -> Trial:
    is_comparable = trial.head.fault == NOTHING_RAN or (trial.head.cases and not trial.head.fault)
    return replace(trial, base=runs.baseline(base)) if is_comparable else trial


def _with_rerun(trial: Trial, runs: Runs, head: Tree) -> Trial:
    """The whole suite again. Alone, a test that another one breaks would pass for flaky."""
    if trial.failures and not trial.head.fault:
        rerun, _ = runs.once(head, runs.suite.reporting())
        return replace(trial, head=trial.head.then(rerun))
    if trial.head.clean and trial.head.cases:
        runs.remember(head, trial.head)  # it is likely to be the next change's base
    return trial


def _with_old_code(trial: Trial, runs: Runs, old_code: Callable[[], Tree]) -> Trial:
    change, folder = trial.change, trial.suite.folder
    changed = {path for path in change.tests if path in change.head and holds(folder, path)}
    if not (changed and trial.base and trial.head.having("passed")):
        return trial
    # A changed file that holds no test is a helper, on which any test may depend.
    only = changed if changed <= {case.path for case in trial.head.cases} else set()
    names = sorted(name_in(folder, path) for path in only if len(only) <= MAX_NAMED_FILES)
    return replace(trial, old_code=runs.once(old_code(), runs.suite.reporting(names))[0])
