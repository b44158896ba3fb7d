"""Having a role look again at findings that a person has answered."""

from bot.agents.roles import disputed_with
from bot.analysis.house_rules import read_house_rules
from bot.analysis.project import read_config
from bot.core import rulings
from bot.core.delegation import Delegation
from bot.core.errors import GatecrewError, OutageError
from bot.core.run import Run
from bot.core.submissions import Assessment
from bot.core.values import Judge
from bot.flows.briefing import inputs_for
from bot.flows.crew import Crew


def reconsider(crew: Crew, run: Run, role: Judge) -> Run:
    """A failure is told in the thread, and stops nothing: the finding simply stands."""
    try:
        delegation = crew.step("delegate", Delegation, lambda: _delegation(crew, run, role))
    except OutageError:
        raise
    except GatecrewError as error:
        return rulings.reconsidered(run, role, str(error))
    (report,) = crew.bench.durable.parallel([delegation])
    said = report.failure or Assessment.model_validate(report.submission)
    return rulings.reconsidered(run, role, said)


def _delegation(crew: Crew, run: Run, role: Judge) -> Delegation:
    findings, repository = run.questioned(role), crew.repository(run, run.at.base_tip)
    config, subject = read_config(repository, run.at.trusted), findings[0].subject
    rulebook = read_house_rules(repository, run.at.base_tip)
    inputs = inputs_for(run, subject).but(
        findings=findings,
        language=config.review.language,
        rules=rulebook.concerning(finding.path or "" for finding in findings),
    )
    account = crew.account(config, run, role, subject)
    return disputed_with(role).delegate(inputs, crew.model(config, role), account)
