"""The agents of one move. If one has to pause, the move is made again on `retry`."""

from collections.abc import Sequence

from bot.agents.bench import Bench
from bot.agents.shelving import shelve
from bot.core.delegation import Delegation, Report
from bot.core.patience import PAUSES


class Shift:
    def __init__(self, bench: Bench) -> None:
        self._bench = bench
        self._finished: list[tuple[Delegation, Report]] = []

    def work(self, delegations: Sequence[Delegation]) -> list[Report]:
        """An agent that pauses shelves itself. The others' reports join it, to be had for free."""
        reports = self._bench.durable.parallel(delegations)
        pairs = zip(delegations, reports, strict=True)
        self._finished += [(asked, report) for asked, report in pairs if not report.failure]
        pauses = [PAUSES[report.pause](report.failure) for report in reports if report.pause]
        if not pauses:
            return reports
        for delegation, report in self._finished:
            shelve(self._bench, delegation, report)
        raise pauses[0]
