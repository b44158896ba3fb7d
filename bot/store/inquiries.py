"""What came of each question and topic. It is stored before it is posted."""

import sqlalchemy as sa

from bot.core.handoff import Memory, Venue
from bot.core.values import Value
from bot.store.database import Engine, now
from bot.store.schema import inquiries


class Sequel(Value):
    """What a follow-up needs of an answer."""

    memory: Memory
    venue: Venue
    app_name: str  # kept, since a comment is sorted with no request to GitHub


class Outcome(Value):
    pages: tuple[str, ...]  # of the reply, as Markdown
    sequel: Sequel | None = None  # if a question was answered
    report: str = ""  # as plain text, if research gave one


class Inquiries:
    """Those of one issue or pull request. A thread of None is its main conversation."""

    def __init__(self, engine: Engine, repository: int, number: int) -> None:
        self._engine = engine
        self._place = {"repository": repository, "number": number}
        self._is_here = (inquiries.c.repository == repository) & (inquiries.c.number == number)

    def save(self, name: str, thread: int | None, outcome: Outcome) -> None:
        if self.load(name):
            return
        row = inquiries.insert().values(
            **self._place,
            id=name,
            thread=thread,
            outcome=outcome.model_dump_json(),
            created_at=now(),
        )
        with self._engine.begin() as connection:
            connection.execute(row)

    def load(self, name: str) -> Outcome | None:
        return next(iter(self._newest_first(inquiries.c.id == name)), None)

    def last_answer(self, thread: int | None) -> Outcome | None:
        outcomes = self._newest_first(inquiries.c.thread == thread)
        return next((outcome for outcome in outcomes if outcome.sequel), None)

    def memory(self, thread: int | None) -> Memory:
        last = self.last_answer(thread)
        return last.sequel.memory if last and last.sequel else Memory()

    def report(self) -> str:
        return next((outcome.report for outcome in self._newest_first() if outcome.report), "")

    def _newest_first(self, *conditions: sa.ColumnElement[bool]) -> list[Outcome]:
        query = sa.select(inquiries.c.outcome).where(self._is_here, *conditions)
        with self._engine.connect() as connection:
            rows = connection.scalars(query.order_by(inquiries.c.sequence.desc()))
            return list(map(Outcome.model_validate_json, rows))
