"""The stand-in serves nothing that GitHub does not describe."""

import graphql
import pytest
import requests

from bot.simulator.github.api.graph import SCHEMA
from tests.contract.descriptions import INSTALLED, MISSING, graphql_schema, violations
from tests.simulator.test_github_support import MARK_READY, RESOLVE, THREADS, open_shop

pytestmark = pytest.mark.skipif(not INSTALLED, reason=MISSING)
shop = pytest.fixture(open_shop, name="shop")

ON_BOTH = {"opened", "edited", "labeled", "unlabeled", "closed", "reopened"}
WEBHOOKS = {
    "issues": ON_BOTH,
    "pull_request": ON_BOTH | {"synchronize", "ready_for_review"},
    "issue_comment": {"created", "edited", "deleted"},
    "pull_request_review": {"submitted"},
    "pull_request_review_comment": {"created", "edited", "deleted"},
    "status": {""},
    "check_run": {"created", "completed", "rerequested"},
    "check_suite": {"rerequested"},
    "merge_group": {"checks_requested", "destroyed"},
    "push": {""},
    "installation": {"created"},
    "installation_repositories": {"added"},
}


def introduce_the_app(shop):
    shop.app.get_app().complete()
    shop.token(repository_ids=[shop.repo.id], permissions={"contents": "read"})
    shop.api.complete()
    shop.api.get_collaborator_permission("maintainer")


def create_and_install_the_app(shop):
    hub, ask = shop.hub, shop.app.requester.requestJsonAndCheck
    hub.registration.codes.add("code")
    requests.post(f"{hub.url}/app-manifests/code/conversions", timeout=30).raise_for_status()
    hub.install()
    hub.add_to_installation(shop.repo)
    ask("GET", "/app/installations")
    shop.send("POST", "labels", name="gatecrew", color="5319e7", description="Build it")
    shop.send("GET", "labels")
    personal = {"Authorization": f"Bearer {hub.personal_token('maintainer')}"}
    requests.get(f"{hub.url}/user", headers=personal, timeout=30).raise_for_status()


def converse(shop, subject):
    path = f"issues/{subject.number}"
    shop.maintainer.comments(subject, "Please")
    comment = shop.send("POST", f"{path}/comments", body="Working")
    shop.send("PATCH", f"issues/comments/{comment['id']}", body="Done")
    for target in (path, path, f"issues/comments/{comment['id']}"):
        shop.send("POST", f"{target}/reactions", content="eyes")
    shop.send("POST", f"{path}/labels", labels=["gatecrew:needs-human", "bug"])
    shop.send("GET", path)
    shop.send("GET", f"{path}/comments")
    shop.send("DELETE", f"issues/comments/{comment['id']}")
    shop.send("DELETE", f"{path}/labels/gatecrew%3Aneeds-human")
    shop.maintainer.edits_issue(subject, title="Round it", body="")
    shop.maintainer.closes(subject)
    shop.maintainer.reopens(subject)


def open_pull_requests(shop):
    shop.maintainer.pushes("release", {"VERSION": "1\n"})
    shop.maintainer.pushes("feature", {"tax.py": "RATE = 0\n"})
    draft = shop.api.create_pull("main", "feature", title="Add tax", body="Why", draft=True)
    shop.graphql(MARK_READY, id=draft.node_id)
    draft.edit(base="release")
    stranger = shop.repo.person("stranger", "none")
    stranger.pushes("main", {"README": "Shop!\n"}, fork=True)
    from_fork = stranger.opens_pull("main", fork=True)
    stranger.pushes("main", {"README": "Shop!!\n"}, fork=True)
    shop.send("GET", f"pulls/{from_fork.number}")
    shop.send("GET", "pulls?state=all&per_page=100")
    shop.send("GET", f"commits/{from_fork.head}/pulls")


def discuss_lines(shop):
    pull = shop.pull
    review = shop.maintainer.reviews(pull, "Not yet", comments=[("cart.py", 10, "Why?")])
    thread = shop.maintainer.comments_on_line(pull, "cart.py", 30, "Round this")
    shop.maintainer.edits_comment(thread, "Round this down")
    reply = shop.send("POST", f"pulls/{pull.number}/comments/{thread.id}/replies", body="Done")
    shop.send("PATCH", f"pulls/comments/{reply['id']}", body="Done now")
    shop.send("POST", f"pulls/comments/{thread.id}/reactions", content="eyes")
    shop.send("GET", f"pulls/comments/{reply['id']}")
    shop.send("GET", f"pulls/{pull.number}/comments")
    shop.send("GET", f"pulls/{pull.number}/reviews/{review.id}/comments")
    shop.send("PUT", f"pulls/{pull.number}/reviews/{review.id}", body="Not quite yet")
    shop.send("DELETE", f"pulls/comments/{reply['id']}")


def run_ci(shop):
    ci, head = shop.repo.ci, shop.pull.head
    job = ci.finishes(head, "test", "failure", "Boom", annotations=[("cart.py", 10, "Wrong")])
    ci.status(head, "deploy", "pending")
    shop.send("GET", f"check-runs/{job.id}/annotations")
    shop.send("GET", f"commits/{head}/status")
    shop.send("GET", f"actions/runs?head_sha={head}")
    shop.send("GET", f"actions/jobs/{job.id}/logs")


def review_and_check(shop):
    pull = shop.pull
    shop.review({"line": 10})
    shop.send("POST", f"pulls/{pull.number}/reviews", body="Still pending")
    shop.send("GET", f"pulls/{pull.number}/reviews")
    shop.graphql(THREADS, number=pull.number, first=100)
    shop.graphql(RESOLVE, id=pull.threads[0].node_id)
    run = shop.api.create_check_run("Gatecrew", pull.head, status="in_progress")
    run.edit(conclusion="success", output={"title": "Approved", "summary": "All gates passed"})
    shop.send("GET", f"commits/{pull.head}/check-runs?check_name=Gatecrew&filter=all")
    shop.send("GET", f"commits/{pull.head}/check-runs")


def rerun_and_merge(shop):
    shop.maintainer.reruns(shop.pull.check)
    shop.maintainer.reruns(shop.pull.check, suite=True)
    shop.maintainer.enqueues(shop.pull)
    shop.maintainer.merges(shop.pull)
    shop.maintainer.deletes_branch(shop.pull.branch)
    shop.send("GET", f"pulls/{shop.pull.number}")


def ask_for_a_delivery_again(shop):
    shop.hub.webhook_url = f"{shop.repo.clone_url}/git-upload-pack"  # which refuses it
    shop.maintainer.opens_issue("Lost")
    shop.hub.flush()
    ask = shop.app.requester.requestJsonAndCheck
    ask("GET", "/app/hook/config")
    (entry,) = ask("GET", "/app/hook/deliveries", {"per_page": 100})[1]
    ask("POST", f"/app/hook/deliveries/{entry['id']}/attempts")


def test_every_route_and_webhook_keeps_to_the_descriptions(shop):
    introduce_the_app(shop)
    create_and_install_the_app(shop)
    converse(shop, shop.issue)
    converse(shop, shop.pull)
    open_pull_requests(shop)
    discuss_lines(shop)
    run_ci(shop)
    review_and_check(shop)
    rerun_and_merge(shop)
    ask_for_a_delivery_again(shop)

    hub = shop.hub
    assert violations(hub) == []
    assert {exchange.endpoint for exchange in hub.exchanges} == {
        endpoint
        for endpoint in hub.web.view_functions
        if not endpoint.startswith(("git.", "logs.", "pages."))
    }
    assert {(delivery.event, delivery.action) for delivery in hub.deliveries} == {
        (event, action) for event, actions in WEBHOOKS.items() for action in actions
    }


def test_the_graphql_schema_is_a_subset_of_githubs():
    # A client written for ours must not break on GitHub's.
    changes = graphql.find_breaking_changes(SCHEMA, graphql_schema())

    # The only directives in ours are those that graphql-core adds to every schema.
    assert [change for change in changes if "DIRECTIVE" not in change.type.name] == []
