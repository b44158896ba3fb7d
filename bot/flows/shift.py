"""The agents of one move. If one has to pause, the move is made again on `retry`."""

from collections.abc import Sequence

from bot.agents.bench import Bench
from bot.agents.shelving import shelve
from bot.core.delegation import Delegation, Report
from bot.core.errors import CapError
from bot.core.patience import ModelOutageError


class Shift:
    def __init__(self, bench: Bench) -> None:
        self._bench = bench
        self._finished: list[tuple[Delegation, Report]] = []

    def work(self, delegations: Sequence[Delegation]) -> list[Report]:
        """An agent that pauses shelves itself. The others' reports join it, to be had for free."""
        reports = self._bench.durable.parallel(delegations)
        pairs = zip(delegations, reports, strict=True)
        self._finished += [(asked, report) for asked, report in pairs if not report.pause]
        if not (paused := next((report for report in reports if report.pause), None)):
            return reports
        for delegation, report in self._finished:
            shelve(self._bench, delegation, report)
        raise (CapError if paused.pause == "budget" else ModelOutageError)(str(paused.failure))
