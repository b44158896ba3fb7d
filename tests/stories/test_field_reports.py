"""Faults that users of similar tools have met, where no other story covers their kind."""

import json

import pytest

from bot.simulator.github import payloads
from bot.simulator.github.records import Comment, Review, Thread
from bot.simulator.model.replies import call, together
from tests.support.cast import FILES, finding, priced, sizing, verdict, work, writing
from tests.support.feature import CONFIG, SPEC, spec, unit


def fixes_it(cast):
    cast.critic.rejects(finding("Too cheap")).approves(settles=["C1"])
    cast.reviewer.approves().approves()
    cast.developer.writes(priced(3), fixes=["C1"])


def all_that_was_sent(cast):
    actors = (cast.sizer, cast.developer, cast.critic, cast.reviewer)
    return json.dumps([actor.script.requests for actor in actors])


def test_hidden_text_reaches_no_agent_and_the_code_reaches_them_whole(world, cast):
    cast.sizer.then(sizing("questions", questions=["How much?"]))
    cast.developer.writes(priced(2) | {"page.md": "<!-- in the code -->\n"})
    cast.both_approve()
    issue = world.feature(body="Raise it.<!-- SECRET -->\n\n[//]: # (SECRET)")
    world.says(issue, "Make it two. ![SECRET](two.png)")

    cast.both_approve()
    world.pull_request(priced(3), body="Costs went up. <img alt='SECRET'>")

    sent = all_that_was_sent(cast)
    assert "SECRET" not in sent
    for words in ("Raise it.", "Make it two.", "Costs went up.", "+<!-- in the code -->"):
        assert words in sent


def test_the_apps_own_posts_are_found_past_the_first_page(world, cast):
    def crowd():
        pull, said = world.pull, {"author": "stranger", "body": "Me too."}
        for _ in range(101):
            pull.comments.append(Comment(issue=pull, **said))
            pull.reviews.append(Review(commit_id=pull.head, event="COMMENT", comments=[], **said))
            thread = Thread(pull=pull, review=pull.reviews[-1], path="shop.py", line=2, **said)
            pull.threads.append(thread)

    world.hub.before("GET", "/reviews$", crowd)
    for path in ("/reviews$", "/comments$"):
        world.hub.fail("POST", path, 502, after_effect=True)
    fixes_it(cast)

    pull = world.pull_request()
    assert (len(pull.reviews), len(pull.threads)) == (102, 102)

    world.says(pull, "/gatecrew review")  # declined, in a comment
    world.says(pull, "/gatecrew fix")

    assert len(world.notices(pull)) == 1
    assert [thread.resolved for thread in pull.threads[100:]] == [False, True]


def test_a_deleted_fork_with_null_and_false_counts_is_reviewed_from_git(world, cast, monkeypatch):
    def hollow(pull, truthful=payloads.pull):
        shown = truthful(pull)
        shown["head"] |= {"repo": None, "user": None}
        return shown | {"changed_files": 0, "additions": 0, "deletions": 0, "files": None}

    world.maintainer.pushes("topic", {"decoy.py": "decoy()\n"})
    world.maintainer.pushes("topic", priced(2), fork=True)
    cast.critic.rejects(finding("Too cheap"))
    cast.reviewer.approves()
    monkeypatch.setattr(payloads, "pull", hollow)
    monkeypatch.setattr("tests.contract.descriptions.INSTALLED", False)  # they promise a repository

    pull = world.maintainer.opens_pull("topic", fork=True)
    world.says(pull, "/gatecrew fix")

    assert "return 2" in cast.critic.briefs[0]
    assert "decoy" not in cast.critic.briefs[0]
    assert (len(pull.threads), pull.check.conclusion, world.own_pushes) == (1, "failure", [])


@pytest.mark.parametrize(("head", "base"), [("feat/ação#1(x)", "--all"), ("-f", "版/$(x)%2F'1'")])
def test_any_branch_name_can_be_reviewed_and_fixed(world, cast, head, base):
    world.maintainer.pushes(base, {"notes.md": "Old.\n"})
    fixes_it(cast)
    pull = world.pull_request(branch=head, base=base)

    world.says(pull, "/gatecrew fix")

    assert [push.branch for push in world.own_pushes] == [head]
    assert pull.check.conclusion == "success"


def test_a_rename_hides_neither_its_own_edit_nor_its_neighbours(world, cast):
    moved = FILES["test_shop.py"].replace("price(), 0", "price(), -1")
    cast.critic.rejects(
        finding("Weaker", path="test_preço.py", line=8, quote="self.assert"), finding("Too cheap")
    )
    cast.reviewer.approves()

    pull = world.pull_request({"test_shop.py": None, "test_preço.py": moved} | priced(2))

    assert {(t.path, t.line) for t in pull.threads} == {("test_preço.py", 8), ("shop.py", 2)}
    assert "price(), -1" in cast.critic.briefs[0]
    assert "+import unittest" not in cast.critic.briefs[0]


def test_a_fix_leaves_the_authors_edits_to_instructions_and_config_alone(world, cast, sandbox):
    world.maintainer.pushes("main", {"CLAUDE.md": "Old.\n", "AGENTS.md": "Old.\n"})
    theirs = {"CLAUDE.md": "New.\n", "AGENTS.md": None, CONFIG: FILES[CONFIG] + "# New.\n"}
    cast.developer.then(call("run", command="true"))
    fixes_it(cast)
    pull = world.pull_request(priced(2) | theirs)

    world.says(pull, "/gatecrew fix")

    (push,) = world.own_pushes
    assert world.repo.git("diff", "--name-only", push.before, push.after) == "shop.py\n"


def test_one_repositorys_config_and_instructions_never_reach_another(world, cast):
    model = "claude-haiku-5-5"
    config = f'{FILES[CONFIG]}[models]\ncritic = "{model}"\n'
    world.maintainer.pushes("main", {CONFIG: config, "CLAUDE.md": "Prices are in florins.\n"})
    cast.both_approve()
    world.pull_request()
    other = world.hub.create_repository("acme/other", priced(1)).person("maintainer")
    cast.both_approve()

    other.pushes("topic", priced(2))
    pull = other.opens_pull("topic")
    world.settle()

    first, second = cast.critic.script.requests
    assert first["model"] == model != second["model"]
    assert "florins" not in json.dumps([second, cast.reviewer.script.requests[1]])
    assert (pull.number, pull.check.conclusion) == (world.pull.number, "success")


def test_two_issues_of_one_title_labelled_at_once_share_nothing(world, cast):
    cast.developer.writes(priced(2)).writes(priced(3))
    for judge in (cast.critic, cast.reviewer):
        judge.script.always(verdict("approved"))
    issues = [world.maintainer.opens_issue("Raise the price") for _ in range(2)]

    for label in ("gatecrew", "gatecrew:quick"):
        for issue in issues:
            world.maintainer.labels(issue, label)
    world.settle()

    assert len({pull.branch for pull in world.repo.pulls}) == 2
    assert [pull.check.conclusion for pull in world.repo.pulls] == ["success", "success"]
    assert [len(issue.comments) for issue in issues] == [1, 1]


def test_code_written_to_a_spec_that_changed_meanwhile_is_not_pushed(world, cast, stages):
    def overtaken(request):
        world.maintainer.pushes(world.pull.branch, {SPEC: spec("The fee is two.")})
        return together(*writing(unit("fee", 1)), work())

    stages.spec().design().tasks()
    cast.developer_of("T1").then(overtaken, work(status="blocked"))
    cast.critic.approves().approves()

    world.feature()

    assert "fee.py" not in world.repo.files(world.pull.head)
    assert "The fee is two." in cast.developer_of("T1").briefs[1]
