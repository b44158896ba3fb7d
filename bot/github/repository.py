"""What Gatecrew reads and writes on one repository. Every write is safe to repeat."""

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from itertools import islice
from urllib.parse import quote, urlsplit

from bot.core.check import CHECK_NAME, Check
from bot.core.events import Origin, Proposal
from bot.core.links import MAX_LINKED_ISSUES, issue_references
from bot.core.values import Json, Request
from bot.github.api import RefusedError
from bot.github.app import App
from bot.github.records import (
    GHOST,
    Issue,
    Opening,
    Pull,
    Review,
    is_from_fork,
    labels_of,
    owners_of,
    proposal_of,
    request_of,
)

_THREADS = """
query ($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      reviewThreads(first: 100, after: $after) {
        pageInfo { hasNextPage endCursor }
        nodes { id isResolved comments(first: 1) { nodes { body viewerDidAuthor } } }
      }
    }
  }
}"""
_RESOLVE = "mutation ($id: ID!) { resolveReviewThread(input: {threadId: $id}) { thread { id } } }"
_READY = """
mutation ($id: ID!) {
  markPullRequestReadyForReview(input: {pullRequestId: $id}) { pullRequest { id } }
}"""

# A check is read and then written, and a repeat of an old result must not bury a new one.
_CHECK_LOCKS = [threading.Lock() for _ in range(256)]


class GitHubRepository:
    """A marker opens the body that it marks, and counts only in the App's own posts."""

    def __init__(
        self, app: App, origin: Origin, pinned: Mapping[int, Proposal] | None = None
    ) -> None:
        """A pinned pull request is reported as it was pinned, whatever has been pushed since."""
        self.app = app
        self.origin = origin
        self._pinned = pinned or {}
        self._api = app.api(origin)
        self._root = f"/repos/{origin.name}"
        self._owner, self._name = origin.name.split("/")

    def close(self) -> None:
        self._api.close()

    def may_write(self, login: str) -> bool:
        if login.endswith("[bot]") or login == GHOST:
            return False
        with _unless_absent():
            grant = self._api.get(f"{self._root}/collaborators/{quote(login)}/permission")
            return grant["permission"] in ("admin", "write")
        return False

    def issue(self, number: int) -> Issue:
        with _unless_absent():
            issue = self._api.get(f"{self._root}/issues/{number}")
            return Issue(issue["state"] == "open", labels_of(issue), request_of(issue))
        return Issue(open=False, labels=frozenset(), description=Request(title=""))

    def linked_issues(self, description: str) -> tuple[Request, ...]:
        """The issues of this repository that a pull request's description says it is for."""
        host = urlsplit(self.origin.clone_url).netloc
        numbers = issue_references(description, host, self.origin.name)
        return tuple(islice(filter(None, map(self._linked_issue, numbers)), MAX_LINKED_ISSUES))

    def _linked_issue(self, number: int) -> Request | None:
        with _unless_absent():
            issue = self._api.get(f"{self._root}/issues/{number}")
            # An issue that was transferred answers from the repository that has it now.
            is_here = issue["url"].lower().endswith(f"{self._root}/issues/{number}".lower())
            if is_here and "pull_request" not in issue:
                return request_of(issue).but(title=f"#{number} {issue['title']}")
        return None

    def pull(self, number: int) -> Pull:
        pull = self._api.get(f"{self._root}/pulls/{number}")
        proposal = self._pinned.get(number) or proposal_of(pull)
        return Pull(
            open=pull["state"] == "open",
            labels=labels_of(pull),
            node_id=pull["node_id"],
            description=request_of(pull),
            draft=pull.get("draft", False),
            head=proposal.head,
            branch=pull["head"]["ref"],
            base_branch=proposal.base_branch,
            from_fork=is_from_fork(pull),
            owners=owners_of(pull),
            updated_at=datetime.fromisoformat(pull["updated_at"]),
            pinned=number in self._pinned,
        )

    def open_pulls_at(self, commit: str) -> list[int]:
        pulls = self._api.pages(f"{self._root}/commits/{commit}/pulls")
        return [p["number"] for p in pulls if (p["state"], p["head"]["sha"]) == ("open", commit)]

    def open_heads(self) -> dict[int, str]:
        """The head of every open pull request, a fork's included."""
        pulls = self._api.pages(f"{self._root}/pulls", state="open")
        return {pull["number"]: pull["head"]["sha"] for pull in pulls}

    def open_draft(self, branch: str, base: str, title: str, body: str) -> int:
        path = f"{self._root}/pulls"
        for pull in self._api.pages(path, head=f"{self._owner}:{branch}", state="open"):
            if self._is_ours(pull):
                return int(pull["number"])
        fields = {"head": branch, "base": base, "title": title, "body": body}
        try:
            return int(self._api.send("POST", path, **fields, draft=True)["number"])
        except RefusedError as error:
            if error.status != 422:
                raise
            return int(self._api.send("POST", path, **fields)["number"])  # a plan without drafts

    def describe(self, number: int, rewrite: Callable[[str], str]) -> None:
        body = self.pull(number).description.body
        if (new := rewrite(body)) != body:
            self._api.send("PATCH", f"{self._root}/pulls/{number}", body=new)

    def mark_ready(self, number: int) -> None:
        if (pull := self.pull(number)).draft:
            self._api.graphql(_READY, id=pull.node_id)

    def react(self, number: int, comment: int | None = None, *, in_thread: bool = False) -> None:
        subject = f"comments/{comment}" if comment else number
        path = f"{self._root}/{'pulls' if in_thread else 'issues'}/{subject}/reactions"
        self._api.send("POST", path, content="eyes")

    def set_label(self, number: int, label: str, *, present: bool) -> None:
        path = f"{self._root}/issues/{number}/labels"
        if present:
            self._api.send("POST", path, labels=[label])
        else:
            with _unless_absent():
                self._api.send("DELETE", f"{path}/{quote(label)}")

    def comment(self, number: int, marker: str, text: str, known: int | None = None) -> int:
        """Post the comment with this marker or, if it is there, bring it up to date."""
        path, body = f"{self._root}/issues/{number}/comments", f"{marker}\n{text}"
        if comment := known or self._find(path, marker):
            with _unless_absent():
                self._api.send("PATCH", f"{self._root}/issues/comments/{comment}", body=body)
                return comment
        return int(self._api.send("POST", path, body=body)["id"])

    def reply(self, number: int, thread: int | None, marker: str, text: str) -> None:
        """Post once: in the review thread or, if there is none by now, in the conversation."""
        body = f"{marker}\n{text}"
        if thread:
            path = f"{self._root}/pulls/{number}/comments"
            with _unless_absent():
                if not self._find(path, marker):
                    self._api.send("POST", f"{path}/{thread}/replies", body=body)
                return
        path = f"{self._root}/issues/{number}/comments"
        if not self._find(path, marker):
            self._api.send("POST", path, body=body)

    def opening(self, thread: int) -> Opening | None:
        """None if it has been deleted, which its replies outlive."""
        with _unless_absent():
            first = self._api.get(f"{self._root}/pulls/comments/{thread}")
            line = first.get("line") if first.get("side") != "LEFT" else None
            place = f"{first['path']}:{line}" if line else first["path"]
            return Opening(place, first["body"], self._is_ours(first))
        return None

    def review(self, number: int, commit: str, versions: Sequence[Review]) -> None:
        """Post the first version that GitHub takes, or finish the one that was begun."""
        path = f"{self._root}/pulls/{number}/reviews"
        ours = (post for post in self._api.pages(path) if self._is_ours(post))
        posted = {(post["body"] or "").partition("\n")[0].rstrip() for post in ours}
        *hopeful, last = [each for each in versions if posted & {*each.pages}] or versions
        for review in hopeful:
            try:
                return self._post_review(path, commit, review, posted)
            except RefusedError as error:
                if error.status != 422:
                    raise
        return self._post_review(path, commit, last, posted)

    def _post_review(self, path: str, commit: str, review: Review, posted: set[str]) -> None:
        comments = [comment.fields for comment in review.comments]
        for marker, text in review.pages.items():
            if marker not in posted:
                # Always COMMENT: the check is the gate, and an App may not approve its own work.
                fields = {"commit_id": commit, "event": "COMMENT", "comments": comments}
                self._api.send("POST", path, body=f"{marker}\n{text}", **fields)
            comments = []

    def resolve_threads(self, number: int, markers: tuple[str, ...]) -> None:
        for thread in list(self._threads(number)):
            first = thread["comments"]["nodes"][0]
            ours = first["viewerDidAuthor"] and first["body"].startswith(markers)
            if ours and not thread["isResolved"]:
                self._api.graphql(_RESOLVE, id=thread["id"])

    def set_check(self, commit: str, check: Check, summary: str) -> None:
        pending = check.state == "in_progress"
        fields: Json = {"status": "in_progress"} if pending else {"conclusion": check.state}
        fields["output"] = {"title": check.title, "summary": summary}
        with self._latest_check(commit) as latest:
            concluded = latest and latest["status"] == "completed"
            if check.state == "cancelled" and (concluded or not latest):
                return  # a commit that is no longer a head keeps the result that it had
            if not latest or (concluded and pending):  # a completed run cannot be started again
                self._add_check(commit, **fields)
            else:
                self._api.send("PATCH", f"{self._root}/check-runs/{latest['id']}", **fields)

    def repeat_check(self, commit: str) -> None:
        """After a Re-run, GitHub shows the check as pending until it is given a new one."""
        with self._latest_check(commit) as latest:
            if latest and latest["status"] == "completed":
                output = {part: latest["output"][part] or "" for part in ("title", "summary")}
                # Only GitHub may call a check stale.
                conclusion = latest["conclusion"].replace("stale", "timed_out")
                self._add_check(commit, conclusion=conclusion, output=output)

    @contextmanager
    def _latest_check(self, commit: str) -> Iterator[Json | None]:
        with _CHECK_LOCKS[hash(commit) % len(_CHECK_LOCKS)]:
            found = self._api.get(
                f"{self._root}/commits/{commit}/check-runs",
                check_name=CHECK_NAME,
                app_id=self.app.identity.id,
            )["check_runs"]
            yield max(found, key=lambda run: int(run["id"]), default=None)

    def _add_check(self, commit: str, **fields: object) -> None:
        path = f"{self._root}/check-runs"
        self._api.send("POST", path, name=CHECK_NAME, head_sha=commit, **fields)

    def _threads(self, number: int) -> Iterator[Json]:
        page: Json = {"hasNextPage": True, "endCursor": None}
        while page["hasNextPage"]:
            threads = self._api.graphql(
                _THREADS, owner=self._owner, name=self._name, number=number, after=page["endCursor"]
            )["repository"]["pullRequest"]["reviewThreads"]
            yield from threads["nodes"]
            page = threads["pageInfo"]

    def _find(self, path: str, marker: str) -> int | None:
        posts = (post for post in self._api.pages(path) if self._is_ours(post))
        return next((post["id"] for post in posts if (post["body"] or "").startswith(marker)), None)

    def _is_ours(self, post: Json) -> bool:
        return bool((post["user"] or {}).get("login") == self.app.identity.login)


@contextmanager
def _unless_absent() -> Iterator[None]:
    try:
        yield
    except RefusedError as error:
        if error.status not in (404, 410):
            raise
