"""What the tests of the GitHub stand-in share: a repository, and real clients for it."""

import os
import subprocess
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from tempfile import mkdtemp

import pytest
from github import Auth, Github, GithubException, GithubIntegration

from bot.simulator.github import GitHub

AT_FULL_SPEED = {"retry": None, "seconds_between_requests": 0, "seconds_between_writes": 0}

THREADS = """
    query($number: Int!, $first: Int, $after: String) {
      repository(owner: "acme", name: "shop") { pullRequest(number: $number) {
        reviewThreads(first: $first, after: $after) {
          pageInfo { hasNextPage endCursor }
          nodes { id isResolved comments(first: 1) { nodes { body viewerDidAuthor } } }
    } } } }
"""
RESOLVE = "mutation($id: ID!) { resolveReviewThread(input: {threadId: $id}) { thread { id } } }"
MARK_READY = """
    mutation($id: ID!) {
      markPullRequestReadyForReview(input: {pullRequestId: $id}) { pullRequest { isDraft } }
    }
"""


def numbered(changed=(), added=0):
    lines = range(1, 41 + added)
    return "".join(f"{'changed' if line in changed else 'line'} {line}\n" for line in lines)


@contextmanager
def refused(status, saying=None):
    with pytest.raises(GithubException, match=saying) as refusal:
        yield refusal
    assert refusal.value.status == status


def open_shop(tmp_path):
    with GitHub(tmp_path / "hub") as hub:
        yield Shop(hub, tmp_path)


class Shop:
    def __init__(self, hub, folder):
        self.hub = hub
        self.folder = folder
        self.repo = hub.create_repository("acme/shop", {"cart.py": numbered(), "README": "Shop\n"})
        self.maintainer = self.repo.person("maintainer")

    @cached_property
    def issue(self):
        return self.maintainer.opens_issue("Round the total", "To whole cents.")

    @cached_property
    def pull(self):
        """Its hunks cover lines 7-13 and 27-33 on both sides, and 38-42 on the right."""
        self.maintainer.pushes("topic", {"cart.py": numbered(changed=(10, 30), added=2)})
        return self.maintainer.opens_pull("topic")

    @cached_property
    def app(self):
        auth = Auth.AppAuth(self.hub.app_id, self.hub.private_key)
        return GithubIntegration(auth=auth, base_url=self.hub.url, **AT_FULL_SPEED)

    @cached_property
    def api(self):
        return self.api_with(self.token())

    def api_with(self, token):
        client = Github(auth=Auth.Token(token), base_url=self.hub.url, lazy=True, **AT_FULL_SPEED)
        return client.get_repo(self.repo.full_name)

    def token(self, **narrowing):
        path = f"/app/installations/{self.hub.installation_id}/access_tokens"
        return self.app.requester.requestJsonAndCheck("POST", path, input=narrowing)[1]["token"]

    def clone(self, token=None):
        return Clone(Path(mkdtemp(dir=self.folder)), self.repo, token or self.token())

    def send(self, method, path, **body):
        """For a request that PyGithub has no method for, or would not let through."""
        url = f"/repos/{self.repo.full_name}/{path}"
        return self.api.requester.requestJsonAndCheck(method, url, input=body or None)[1]

    def graphql(self, document, **variables):
        return self.api.requester.graphql_query(document, variables)[1]["data"]

    def review(self, *comments, event="COMMENT", body="Findings", commit=None):
        return self.api.get_pull(self.pull.number).create_review(
            commit=self.api.get_commit(commit or self.pull.head),
            body=body,
            event=event,
            comments=[{"path": "cart.py", "body": "Look here", **each} for each in comments],
        )


class Clone:
    """A working copy that reaches the stand-in over HTTP, with a token."""

    def __init__(self, folder, repo, token):
        self.folder = folder
        self.url = repo.clone_url.replace("//", f"//x-access-token:{token}@")
        self.git("init")

    def git(self, *arguments):
        identity = ["-c", "user.name=app", "-c", "user.email=app@example.com"]
        isolated = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        result = subprocess.run(
            ["git", *identity, *arguments],
            cwd=self.folder,
            env={"PATH": os.environ["PATH"], "GIT_TERMINAL_PROMPT": "0", **isolated},
            capture_output=True,
            text=True,
        )
        if result.returncode:
            raise RuntimeError(result.stderr)
        return result.stdout.strip()

    def check_out(self, ref):
        self.git("fetch", self.url, ref)
        self.git("checkout", "--detach", "FETCH_HEAD")
        return self.git("rev-parse", "HEAD")

    def commit(self, path, content=b"new\n", message="Add a file"):
        (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / path).write_bytes(content)
        self.git("add", "--all")
        self.git("commit", "--message", message)
        return self.git("rev-parse", "HEAD")

    def push(self, refspec):
        self.git("push", self.url, refspec)
