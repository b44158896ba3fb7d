"""The repository's own CI is waited for, but not for ever."""

from datetime import UTC, datetime, timedelta

import pytest

from bot.core import transitions
from bot.core.ci import CiReport
from bot.core.ci_gate import ci_heard
from bot.core.position import Position
from bot.core.run import new_feature
from bot.core.values import Request, Span

NOW = datetime(2027, 1, 1, tzinfo=UTC)
HERE = Position(
    span=Span(base="b", head="h"), branch="x", base_branch="m", trusted="b", base_tip="b"
)
RUN = transitions.located(new_feature("f", Request(title="x")).but(pull=2), HERE)


@pytest.mark.parametrize(
    ("report", "minutes", "outcome"),
    [
        (CiReport(is_expected=True), 2, "waiting"),
        (CiReport(is_expected=True), 3, "not measured"),
        (CiReport(pending=["unit"], passed=["lint"]), 119, "waiting"),
        (CiReport(pending=["unit"], passed=["lint"]), 120, "stopped"),
    ],
)
def test_each_wait_has_an_end(report, minutes, outcome):
    run = ci_heard(ci_heard(RUN, report, NOW), report, NOW + timedelta(minutes=minutes))

    verdict = run.gate("change", "ci").verdict
    assert {
        "waiting": run.awaits_ci and run.ci_wait.next_look > NOW + timedelta(minutes=minutes),
        "not measured": bool(verdict and not verdict.measured),
        "stopped": bool(run.wait and "unit" in run.wait.reason),
    } == {name: name == outcome for name in ("waiting", "not measured", "stopped")}
