"""Scripts for those who answer a question or research a topic."""

from bot.simulator.model.replies import call
from tests.support.cast import Actor


class Specialist(Actor):
    def answers(self, text="It is one [shop.py:2].", **more):
        return self.then(call("answer", text=text, **more))

    def transfers(self, to, reason="This is yours.", **more):
        return self.then(call("transfer", to=to, reason=reason, **more))


class Supervisor(Actor):
    def has_written(self, writer, report):
        writer.then(call("submit", text=report, summary="Written."))
        asked = {"objective": "Write.", "draws_on": [], "output": "A report."}
        return self.then(call("delegate_to_writer", **asked)).ends()

    def ends(self):
        return self.then(call("finish", summary="That is all."))


def with_advisers(cast):
    cast.supervisor = Supervisor(cast.api, "You are the supervisor")
    cast.writer = Actor(cast.api, "You are the writer")
    cast.generalist = Specialist(cast.api, "You are the generalist.")
    for name in ("legal", "financial", "technical"):
        setattr(cast, name, Specialist(cast.api, f"You are the {name} specialist."))
    return cast
