"""A new dependency or a protected path waits, unpushed, for a person."""

import pytest

from bot.simulator.model.replies import refusal
from tests.support.cast import finding, priced
from tests.support.feature import CONFIG

pytestmark = pytest.mark.usefixtures("sandbox")

# The tests pass only if set-up saw the new dependency, and nothing else of the change.
INSTALLING = """[commands]
setup = "cat requirements.txt shop.py > /env/seen"
test = "grep -q left-pad /env/seen && grep -q 'return 1' /env/seen"
"""


def test_a_new_dependency_is_pushed_and_installed_only_once_approved(world, cast):
    world.maintainer.pushes("main", {CONFIG: INSTALLING, "requirements.txt": "flask\n"})
    cast.developer.writes(priced(2) | {"requirements.txt": "flask\nleft-pad==1.0\n"})

    issue = world.feature()
    world.stranger.comments(issue, "/gatecrew approve")
    world.settle()

    assert "+left-pad==1.0" in world.notices(issue)[0]
    assert world.own_pushes == []

    cast.both_approve()
    world.says(issue, "/gatecrew approve")

    assert world.pull.check.conclusion == "success"


@pytest.mark.parametrize("path", [CONFIG, "docs/CODEOWNERS", "billing/rates.py"])
def test_a_protected_path_that_is_not_approved_is_never_pushed(world, cast, path):
    config = '[commands]\nsetup = ""\ntest = "true"\n[flow]\nprotected = ["billing/"]\n'
    world.maintainer.pushes("main", {CONFIG: config})
    cast.developer.writes(priced(2) | {path: "# Changed.\n"})
    issue = world.feature()
    assert f"`{path}`: a protected path" in world.notices(issue)[0]

    cast.developer.writes(priced(3))
    cast.both_approve()
    world.says(issue, "/gatecrew retry Leave that file alone.")

    assert "Leave that file alone." in cast.developer.briefs[1]
    assert len(world.repo.commits(f"main..{world.pull.head}")) == 1
    assert world.repo.read(world.pull.head, "shop.py") == priced(3)["shop.py"]


def test_a_fix_to_a_persons_branch_waits_too_and_a_push_voids_it(world, cast):
    cast.critic.rejects(finding("Unpadded"))
    cast.reviewer.approves()
    pull = world.pull_request()
    cast.developer.writes({"requirements.txt": "left-pad\n"}, fixes=["C1"])
    world.says(pull, "/gatecrew fix")

    cast.critic.then(refusal())
    cast.reviewer.approves()
    world.maintainer.pushes(pull.branch, priced(3))
    world.maintainer.comments(pull, "/gatecrew approve")
    world.settle()

    assert "left-pad" in world.notices(pull)[0]
    assert world.own_pushes == []


def test_an_approval_with_nothing_waiting_gets_an_answer(world, cast):
    cast.both_approve()
    pull = world.pull_request()

    world.says(pull, "/gatecrew approve")

    assert "Nothing was waiting for approval" in world.notices(pull)[0]


def test_a_dependency_that_a_writer_pushes_is_installed(world, cast):
    world.maintainer.pushes("main", {CONFIG: INSTALLING, "requirements.txt": "flask\n"})
    cast.developer.writes(priced(2)).then(refusal())
    world.feature()

    cast.both_approve()
    world.maintainer.pushes(world.pull.branch, {"requirements.txt": "flask\nleft-pad\n"})
    world.settle()

    assert world.pull.check.conclusion == "success"
