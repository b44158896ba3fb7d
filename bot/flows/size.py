"""Having the analyst size an issue, before anything is built."""

from bot.agents.roles import SIZER
from bot.analysis.documents import guides
from bot.analysis.project import read_config
from bot.core.delegation import Delegation
from bot.core.errors import GatecrewError
from bot.core.naming import folder_name
from bot.core.run import Run
from bot.core.sizing import Sizing
from bot.core.subjects import FEATURES, Hold
from bot.core.values import Value
from bot.flows.briefing import inputs_for
from bot.flows.crew import Crew
from bot.flows.shift import Shift
from bot.flows.testing import prepare_sandbox


class Start(Value):
    delegation: Delegation
    folder: str
    holds: tuple[Hold, ...]


def size(crew: Crew, run: Run) -> Run:
    start = crew.step("start", Start, lambda: _start(crew, run))
    (report,) = Shift(crew.bench).work([start.delegation])
    if report.failure:
        raise GatecrewError(report.failure)
    sizing = Sizing.model_validate(report.submission)
    return run.but(
        sizing=sizing,
        questions=run.questions or sizing.questions,
        folder=start.folder,
        holds=start.holds,
    )


def _start(crew: Crew, run: Run) -> Start:
    trusted = run.at.trusted
    repository = crew.repository(run)
    config = read_config(repository, trusted)
    prepare_sandbox(crew, run, repository)
    inputs = inputs_for(run).but(guides=guides(repository, trusted))
    earlier = [entry.path for entry in repository.entries(trusted, FEATURES)]
    return Start(
        delegation=SIZER.delegate(
            inputs, crew.model(config, SIZER.name), crew.account(config, run, SIZER.name, "size")
        ),
        folder=folder_name(run.at.branch, earlier),
        holds=config.flow.hold_after,
    )
