"""GitHub's own example payloads, fed to the server."""

import json

import pytest

from bot.github.webhooks import parse_event
from tests.contract.descriptions import INSTALLED, MISSING, NODE_MODULES

pytestmark = pytest.mark.skipif(not INSTALLED, reason=MISSING)


@pytest.fixture(scope="module")
def examples():
    index = NODE_MODULES / "@octokit/webhooks-examples/api.github.com/index.json"
    return [
        (event["name"], {"installation": {"id": 404}} | payload)
        for event in json.loads(index.read_bytes())
        for payload in event["examples"]
    ]


def test_the_server_takes_every_one(world, examples):
    answers = [
        world.deliver(name, json.dumps(payload).encode(), **{"X-GitHub-Delivery": str(number)})
        for number, (name, payload) in enumerate(examples)
    ]

    assert {answer.status_code for answer in answers} == {202}
    assert {answer.json()["status"] for answer in answers} == {"stored", "ignored"}


def test_with_our_label_or_command_in_them_they_become_the_right_events(examples):
    def ours(name, payload):
        label = {"name": "gatecrew" if name == "issues" else "gatecrew:fix"}
        return payload | {
            "label": label,
            "comment": payload.get("comment", {}) | {"body": "/gatecrew fix"},
        }

    events = {
        (name, payload.get("action"), event.kind)
        for name, payload in examples
        if (event := parse_event(name, ours(name, payload)))
    }

    changes = ("opened", "reopened", "ready_for_review", "synchronize", "closed")
    assert events == {
        ("installation", "created", "installed"),
        ("installation_repositories", "added", "installed"),
        ("issues", "labeled", "feature_labelled"),
        ("issue_comment", "created", "commanded"),
        ("issues", "unlabeled", "issue_withdrawn"),
        ("issues", "deleted", "issue_withdrawn"),
        ("issues", "transferred", "issue_withdrawn"),
        ("pull_request_review_comment", "created", "commanded"),
        ("check_run", "completed", "check_ended"),
        ("status", None, "check_ended"),
        ("pull_request", "labeled", "fix_labelled"),
        ("check_suite", "rerequested", "rerun_pressed"),
        ("merge_group", "checks_requested", "group_queued"),
        *(("pull_request", action, "pull_changed") for action in changes),
    }
