"""A project whose test runs name their tests, and scripts for the stages of a feature in it."""

from bot.simulator.demo import Scenario
from tests.support.cast import proof

CONFIG = ".github/gatecrew.toml"
_SAMPLE = Scenario("feature").files
FOLDER = ".specs/features/1-raise-the-price"
SPEC, DESIGN, TASKS, QUALITY = (f"{FOLDER}/{n}.md" for n in ("spec", "design", "tasks", "quality"))
NOTES = ".specs/project/overview.md"


def checking(module, *assertions, name="test_it"):
    body = "".join(f"        self.{assertion}\n" for assertion in assertions)
    head = f"import unittest\n\nimport {module}\n\n\nclass Case(unittest.TestCase):\n"
    return {f"tests/test_{module}.py": f"{head}    def {name}(self):\n{body}"}


def unit(module, value=1):
    """A module and a test of it."""
    code = {f"{module}.py": f"def value():\n    return {value}\n"}
    return code | checking(module, f"assertEqual({module}.value(), {value})")


def id_of(module):
    return f"tests/test_{module}.py::Case::test_it"


def configured(more=""):
    return {CONFIG: _SAMPLE[CONFIG].decode() + more}


PROJECT = {
    "test_shop.py": None,
    "check.py": _SAMPLE["check.py"],
    "tests/__init__.py": "",
    **checking("shop", "assertGreater(shop.price(), 0)"),
    **configured(),
}


def spec(*requirements):
    items = "".join(f"- **REQ-{n}** {text}\n" for n, text in enumerate(requirements, 1))
    return f"# Prices\n\n## Requirements\n\n{items}\n## Out of scope\n\n- Tax.\n"


def task(name, module, requirements="REQ-1", stack="backend", **more):
    fields = {"Stack": stack, "Requirements": requirements}
    fields["Files"] = f"`{module}.py`, `tests/test_{module}.py`"
    fields |= {key.replace("_", " ").capitalize(): value for key, value in more.items()}
    items = "".join(f"- {key}: {value}\n" for key, value in fields.items())
    return f"## {name}: Add {module}\n\n{items}\nBuild it.\n\n"


ONE_REQUIREMENT = spec("The fee is one.")


class Stages:
    """Each method scripts one stage that goes well."""

    def __init__(self, cast, folder=FOLDER):
        self._cast, self._folder = cast, folder

    def spec(self, text=ONE_REQUIREMENT):
        self._cast.sizer.says("full", summary="It has several parts.")
        self._cast.analyst.writes({f"{self._folder}/spec.md": text}, title="Specify")
        self._cast.critic.approves()
        return self

    def design(self):
        self._cast.architect.writes({f"{self._folder}/design.md": "# Design\n\nOne module.\n"})
        self._cast.critic.approves()
        return self

    def tasks(self, *sections):
        text = "# Tasks\n\n" + "".join(sections or [task("T1", "fee")])
        self._cast.architect.writes({f"{self._folder}/tasks.md": text})
        return self

    def built(self, name="T1", module="fee", requirement="REQ-1"):
        self._cast.developer_of(name).writes(unit(module), title=f"Add {module}")
        return self.passed({requirement: module})

    def passed(self, proved=None):
        self._cast.both_approve()
        return self.proved(proved)

    def proved(self, proved=None, **confirmations):
        pairs = (proved or {"REQ-1": "fee"}).items()
        proofs = [proof(requirement, id_of(module)) for requirement, module in pairs]
        self._cast.qa.approves(proofs=proofs, **confirmations)
        return self

    def notes(self):
        self._cast.analyst.writes({NOTES: "# Shop\n\nIt charges a fee.\n"}, title="Note the fee")
        self._cast.critic.approves()
        return self

    def after_the_design(self):
        return self.tasks().built().notes().passed()
