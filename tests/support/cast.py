"""Scripts for the roles, in the words of a story."""

from bot.simulator.model import last_results, opening_text
from bot.simulator.model.replies import call, together

FILES = {
    "shop.py": "def price():\n    return 1\n",
    "test_shop.py": (
        "import unittest\n\nimport shop\n\n\nclass ShopTest(unittest.TestCase):\n"
        "    def test_price(self):\n        self.assertGreater(shop.price(), 0)\n"
    ),
    ".github/gatecrew.toml": '[commands]\nsetup = ""\ntest = "python3 -m unittest"\n',
}


def priced(amount):
    return {"shop.py": f"def price():\n    return {amount}\n"}


def finding(title, severity="blocking", path="shop.py", line=2, **more):
    words = {"title": title, "body": f"So: {title}", "remedy": "Put it right."}
    quote = {"quote": "return"} if path in ("shop.py", "fee.py") and line == 2 else {}
    return {"severity": severity, "path": path, "line": line} | words | quote | more


def verdict(word, *findings, settles=(), holds=(), withdraws=(), **more):
    confirmations = [
        {"id": name, "status": status, "note": f"I find {name} {status}."}
        for status, names in (("settled", settles), ("open", holds), ("withdrawn", withdraws))
        for name in names
    ]
    said = {"findings": findings, "confirmations": confirmations, **more}
    return call("submit", verdict=word, summary="Read it.", **said)


def assumption(claim="There is a price function.", outcome="holds"):
    return {"claim": claim, "evidence": "I read shop.py.", "outcome": outcome}


def work(title="Change the price", assumes=None, **submission):
    assumptions = [assumption()] if assumes is None else assumes
    return handed_in(title, assumptions=assumptions, **submission)


def handed_in(title="Write it", fixes=(), disputes=(), status="done", summary="As asked.", **more):
    answers = [
        {"id": name, "outcome": outcome, "note": f"I call {name} {outcome}."}
        for outcome, names in (("fixed", fixes), ("disputed", disputes))
        for name in names
    ]
    return call("submit", status=status, title=title, summary=summary, answers=answers, **more)


def writing(files):
    return [call("write_file", path=path, content=text) for path, text in files.items()]


class Actor:
    def __init__(self, api, *cues):
        self.script = api.script(*cues)

    def then(self, *replies):
        self.script.then(*replies)
        return self

    @property
    def briefs(self):
        """The opening of each conversation."""
        return [opening_text(asked) for asked in self.script.requests if not asked["messages"][1:]]

    @property
    def results(self):
        """Every (text, is_error) that a tool gave back."""
        return [result for asked in self.script.requests for result in last_results(asked)]


class Developer(Actor):
    def writes(self, files, **submission):
        return self.then(together(*writing(files), work(**submission)))

    def disputes(self, *names):
        return self.then(work(disputes=names))


def sizing(size, summary="That is its size.", **more):
    return call("submit", size=size, summary=summary, **more)


class Sizer(Actor):
    def says(self, size, **more):
        return self.then(sizing(size, **more))


class Writer(Actor):
    def writes(self, files, **submission):
        return self.then(together(*writing(files), handed_in(**submission)))

    def disputes(self, *names):
        return self.then(handed_in(disputes=names))


def proof(requirement, *tests, behaviour="new"):
    return {"requirement": requirement, "behaviour": behaviour, "tests": tests, "note": "Seen."}


class Judge(Actor):
    def approves(self, *minor, **confirmations):
        return self.then(verdict("approved", *minor, **confirmations))

    def rejects(self, *findings, **confirmations):
        return self.then(verdict("changes_requested", *findings, **confirmations))


def verification(outcome, **more):
    return call("submit", outcome=outcome, summary=f"I call it {outcome}.", **more)


class Verifier(Actor):
    def says(self, outcome, **more):
        return self.then(verification(outcome, **more))

    def tests(self, path, text, outcome="confirmed", **more):
        return self.then(together(*writing({path: text}), verification(outcome, test=path, **more)))


class Cast:
    def __init__(self, api):
        self.api = api
        self.sizer = Sizer(api, "You are the analyst, sizing")
        self.sizer.script.always(sizing("quick"))
        self.analyst = Writer(api, "You are the analyst.")
        self.architect = Writer(api, "You are the architect.")
        self.developer = Developer(api, "You are the developer")
        self.critic = Judge(api, "You are the critic")
        self.reviewer = Judge(api, "You are the reviewer")
        self.qa = Judge(api, "You are QA")
        self.verifier = Verifier(api, "You are the verifier")
        self.verifier.script.always(verification("unsure"))
        self._developers = {}

    def developer_of(self, task):
        """For tasks that run side by side, whose calls come in no fixed order."""
        cue = f"This is task {task} alone"
        return self._developers.setdefault(task, Developer(self.api, "You are the developer", cue))

    def both_approve(self):
        self.critic.approves()
        self.reviewer.approves()

    def assert_played_out(self):
        assert not self.api.refused, [refused.reason for refused in self.api.refused]
        actors = {name: actor for name, actor in vars(self).items() if isinstance(actor, Actor)}
        unused = [name for name, one in (actors | self._developers).items() if one.script.pending]
        assert unused == [], "replies were left unused"
