"""Scripts for the three roles, in the words of a story."""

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


def finding(title, severity="blocking", path="shop.py", line=2):
    words = {"title": title, "body": f"Because: {title}", "remedy": "Put it right."}
    return {"severity": severity, "path": path, "line": line} | words


def verdict(word, *findings, settles=(), holds=()):
    confirmations = [
        {"id": name, "status": status, "note": f"I find {name} {status}."}
        for status, names in (("settled", settles), ("open", holds))
        for name in names
    ]
    return call(
        "submit", verdict=word, summary="Read it.", findings=findings, confirmations=confirmations
    )


def work(title="Change the price", fixes=(), disputes=(), status="done", summary="As asked."):
    answers = [
        {"id": name, "outcome": outcome, "note": f"I call {name} {outcome}."}
        for outcome, names in (("fixed", fixes), ("disputed", disputes))
        for name in names
    ]
    return call("submit", status=status, title=title, summary=summary, answers=answers)


def writing(files):
    return [call("write_file", path=path, content=text) for path, text in files.items()]


class Actor:
    def __init__(self, api, role):
        self.script = api.script(f"You are the {role}")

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


class Judge(Actor):
    def approves(self, *minor, **confirmations):
        return self.then(verdict("approved", *minor, **confirmations))

    def rejects(self, *findings, **confirmations):
        return self.then(verdict("changes_requested", *findings, **confirmations))


class Cast:
    def __init__(self, api):
        self.api = api
        self.developer = Developer(api, "developer")
        self.critic = Judge(api, "critic")
        self.reviewer = Judge(api, "reviewer")

    def both_approve(self):
        self.critic.approves()
        self.reviewer.approves()

    def assert_played_out(self):
        assert [refused.reason for refused in self.api.refused] == []
        actors = (self.developer, self.critic, self.reviewer)
        assert [actor.script.pending for actor in actors] == [0, 0, 0], "replies were left unused"
