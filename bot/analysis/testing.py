"""Evidence: the harness runs the tests itself, on the change and on the old code."""

from dataclasses import replace

from bot.analysis import tampering
from bot.analysis.inference import Plan, holds_tests
from bot.analysis.project import read_plan
from bot.analysis.qa.change import Change
from bot.analysis.qa.files import Tree, holds, name_in
from bot.analysis.qa.observations import merged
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
    # The trusted commit can be newer than the change, and know a folder that it does not.
    plan = read_plan(repository, trusted).among([*base, *head])
    change = Change(diff, base, head)
    if reason := _obstacle(workshop, plan, head):
        found = Evidence(span=span, outcome="unavailable", summary=reason)
    else:
        installation = workshop.set_up(repository, trusted, plan.setup)
        trials = []
        for suite in plan.suites:
            runs = Runs(workshop, repository, installation, suite, plan.build)
            trial = Trial(suite, change, *_first_run(runs, head, change))
            if span.base != span.head:
                trial = _with_base(trial, runs, base)
            trials.append(_with_old_code(_with_rerun(trial, runs, head), runs, base, head))
        found = evidence(span, change, trials)
    observations = merged(found.observations, tampering.observations(change.revisions), diff)
    return found.but(observations=tuple(observations))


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
    if 0 < len(sources) <= MAX_NAMED_FILES:
        measuring = suite.measuring([name_in(suite.folder, path) for path in sources])
    results, hits = runs.once(head, measuring)
    if measuring == plain or results.finished or results.stop or results.fault == BUILD_FAILED:
        return results, hits
    # Measuring is to blame only if it breaks the run each time, and the run is sound without it.
    unmeasured, _ = runs.once(head, plain)
    if unmeasured.fault or runs.once(head, measuring)[0].fault:
        return unmeasured, None
    return results, None


def _with_base(trial: Trial, runs: Runs, base: Tree) -> Trial:
    if trial.head.stop and trial.head.stop.is_the_operators:
        return replace(trial, base=runs.once(base, runs.suite.reporting())[0])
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


def _with_old_code(trial: Trial, runs: Runs, base: Tree, head: Tree) -> Trial:
    change, folder = trial.change, trial.suite.folder
    changed = {path for path in change.tests if path in head and holds(folder, path)}
    homes = changed & {case.path or "" for case in trial.head.cases}
    # Any test may depend on a helper or a fixture, so if one changed they all run.
    helpers = {
        path for path in changed - homes if not (holds_tests(path) and trial.names_its_files)
    }
    if not ((homes or helpers) and trial.base and trial.head.having("passed")):
        return trial
    only = [] if helpers or len(homes) > MAX_NAMED_FILES else sorted(homes)
    command = runs.suite.reporting([name_in(folder, path) for path in only])
    return replace(trial, old_code=runs.once(base.overlaid(head, change.tests), command)[0])
