"""What Gatecrew reads and writes on one repository. Every write is safe to repeat."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from datetime import datetime
from functools import partial
from itertools import islice
from typing import Any
from urllib.parse import quote, urlsplit

from bot.core.check import CHECK_NAME, Check
from bot.core.events import Origin, Proposal
from bot.core.links import MAX_LINKED_ISSUES, issue_references
from bot.core.values import Json, Request
from bot.github.api import RefusedError
from bot.github.app import Caller
from bot.github.labels import provide
from bot.github.posts import OwnPosts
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


class GitHubRepository:
    """A marker opens the body that it marks, and counts only in the App's own posts."""

    def __init__(
        self, app: Caller, origin: Origin, pinned: Mapping[int, Proposal] | None = None
    ) -> None:
        """A pinned pull request is reported as it was pinned, whatever has been pushed since."""
        self.app = app
        self._pinned = pinned or {}
        self._access, self.api = app.reach(origin)

    @property
    def origin(self) -> Origin:
        return self._access.origin

    @property
    def root(self) -> str:
        return f"/repos/{self.origin.name}"

    @property
    def _own(self) -> OwnPosts:
        return OwnPosts(self.api, self.root, self.app.identity.login)

    def close(self) -> None:
        self.api.close()

    def may_write(self, login: str) -> bool:
        if login.endswith("[bot]") or login == GHOST:
            return False
        with _unless_absent():
            grant = self.api.get(f"{self.root}/collaborators/{quote(login)}/permission")
            return grant["permission"] in ("admin", "write")
        return False

    def issue(self, number: int) -> Issue:
        with _unless_absent():
            issue = self.api.get(f"{self.root}/issues/{number}")
            return Issue(issue["state"] == "open", labels_of(issue), request_of(issue))
        return Issue(open=False, labels=frozenset(), description=Request(title=""))

    def linked_issues(self, description: str) -> tuple[Request, ...]:
        """The issues of this repository that a pull request's description says it is for."""
        host = urlsplit(self.origin.clone_url).netloc
        numbers = issue_references(description, host, self.origin.name)
        return tuple(islice(filter(None, map(self._linked_issue, numbers)), MAX_LINKED_ISSUES))

    def _linked_issue(self, number: int) -> Request | None:
        with _unless_absent():
            issue = self.api.get(f"{self.root}/issues/{number}")
            # An issue that was transferred answers from the repository that has it now.
            is_here = issue["url"].lower().endswith(f"{self.root}/issues/{number}".lower())
            if is_here and "pull_request" not in issue:
                return request_of(issue).but(title=f"#{number} {issue['title']}")
        return None

    def pull(self, number: int) -> Pull:
        pull = self.api.get(f"{self.root}/pulls/{number}")
        home = pull["base"]["repo"]
        if (home["id"], home["full_name"]) != (self.origin.id, self.origin.name):
            self._access.renew()  # the old name redirects, or is another repository's by now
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
            base=pull["base"]["sha"],
            from_fork=is_from_fork(pull),
            owners=owners_of(pull),
            updated_at=datetime.fromisoformat(pull["updated_at"]),
            pinned=number in self._pinned,
        )

    def open_pulls_at(self, commit: str) -> list[int]:
        pulls = self.api.pages(f"{self.root}/commits/{commit}/pulls")
        return [p["number"] for p in pulls if (p["state"], p["head"]["sha"]) == ("open", commit)]

    def open_heads(self) -> dict[int, str]:
        """The head of every open pull request, a fork's included."""
        pulls = self.api.pages(f"{self.root}/pulls", state="open")
        return {pull["number"]: pull["head"]["sha"] for pull in pulls}

    def open_draft(self, branch: str, commit: str, base: str, title: str, body: str) -> int:
        find = partial(self._own.pull_from, f"{self.origin.name.partition('/')[0]}:{branch}")
        if number := find():
            return number
        fields = {"head": branch, "base": base, "title": title, "body": body}
        create = partial(self._create, f"{self.root}/pulls", partial(find, commit), **fields)
        try:
            return int(create(draft=True)["number"])
        except RefusedError as error:
            if error.status != 422:
                raise
            # Another process was quicker, or else the repository's plan has no drafts.
            return find() or int(create()["number"])

    def describe(self, number: int, rewrite: Callable[[str], str]) -> None:
        body = self.pull(number).description.body
        if (new := rewrite(body)) != body:
            self.api.send("PATCH", f"{self.root}/pulls/{number}", body=new)

    def mark_ready(self, number: int) -> None:
        if (pull := self.pull(number)).draft:
            self.api.graphql(_READY, id=pull.node_id)

    def react(self, number: int, comment: int | None = None, *, in_thread: bool = False) -> None:
        subject = f"comments/{comment}" if comment else number
        path = f"{self.root}/{'pulls' if in_thread else 'issues'}/{subject}/reactions"
        self.api.send("POST", path, content="eyes")

    def set_label(self, number: int, label: str, *, present: bool) -> None:
        path = f"{self.root}/issues/{number}/labels"
        if present:
            provide(self.api, self.root, label)
            self.api.send("POST", path, labels=[label])
        else:
            with _unless_absent():
                self.api.send("DELETE", f"{path}/{quote(label)}")

    def comment(self, number: int, marker: str, text: str, known: int | None = None) -> int:
        """Post the comment with this marker or, if it is there, bring it up to date."""
        listed, body = partial(self._own.comments, number), f"{marker}\n{text}"
        if comment := known or listed().get(marker):
            with _unless_absent():
                self.api.send("PATCH", f"{self.root}/issues/comments/{comment}", body=body)
                return comment
        if known:  # it may have been deleted as the repeat of another
            return self.comment(number, marker, text)
        return int(self._create(f"{self.root}/issues/{number}/comments", listed, body=body)["id"])

    def reply(self, number: int, thread: int | None, marker: str, text: str) -> None:
        """Post once: in the review thread or, if there is none by now, in the conversation."""

        def post_once(path: str, listed: Callable[[], dict[str, int]]) -> None:
            if marker not in listed():
                self._create(f"{self.root}/{path}", listed, body=f"{marker}\n{text}")

        if thread:
            with _unless_absent():
                path = f"pulls/{number}/comments/{thread}/replies"
                return post_once(path, partial(self._own.replies, number))
        return post_once(f"issues/{number}/comments", partial(self._own.comments, number))

    def opening(self, thread: int) -> Opening | None:
        """None if it has been deleted, which its replies outlive."""
        with _unless_absent():
            first = self.api.get(f"{self.root}/pulls/comments/{thread}")
            line = first.get("line") if first.get("side") != "LEFT" else None
            place = f"{first['path']}:{line}" if line else first["path"]
            return Opening(place, first["body"], self._own.includes(first))
        return None

    def own_reviews(self, number: int) -> list[str]:
        return self._own.review_bodies(number)

    def review(self, number: int, commit: str, versions: Sequence[Review]) -> None:
        """Post the first version that GitHub takes, or finish the one that was begun."""
        posted = {*self._own.reviews(number)}
        *hopeful, last = [each for each in versions if posted & {*each.pages}] or versions
        for review in hopeful:
            try:
                return self._post_review(number, commit, review, posted)
            except RefusedError as error:
                if error.status != 422:
                    raise
        return self._post_review(number, commit, last, posted)

    def _post_review(self, number: int, commit: str, review: Review, posted: set[str]) -> None:
        path, listed = f"{self.root}/pulls/{number}/reviews", partial(self._own.reviews, number)
        comments = [comment.fields for comment in review.comments]
        for marker, text in review.pages.items():
            if marker not in posted:
                # Always COMMENT: the check is the gate, and an App may not approve its own work.
                fields = {"commit_id": commit, "event": "COMMENT", "comments": comments}
                self._create(path, listed, body=f"{marker}\n{text}", **fields)
            comments = []

    def resolve_threads(self, number: int, markers: tuple[str, ...]) -> None:
        for thread in list(self._threads(number)):
            first = thread["comments"]["nodes"][0]
            ours = first["viewerDidAuthor"] and first["body"].startswith(markers)
            if ours and not thread["isResolved"]:
                self.api.graphql(_RESOLVE, id=thread["id"])

    def set_check(self, commit: str, check: Check, summary: str, link: str | None = None) -> None:
        pending = check.state == "in_progress"
        fields: Json = {"status": "in_progress"} if pending else {"conclusion": check.state}
        fields["output"] = {"title": check.title, "summary": summary}
        fields |= _linking(link)
        with self._checks(commit) as (latest, earlier):
            concluded = latest and latest["status"] == "completed"
            # A repeat cannot be deleted, and must not stay pending. The latest is written last.
            for stray in (run for run in earlier if run["status"] != "completed" and not pending):
                self.api.send("PATCH", f"{self.root}/check-runs/{stray['id']}", **fields)
            if check.state == "cancelled" and (concluded or not latest):
                return  # a commit that is no longer a head keeps the result that it had
            if not latest or (concluded and pending):  # a completed run cannot be started again
                self._add_check(commit, **fields)
            else:
                self.api.send("PATCH", f"{self.root}/check-runs/{latest['id']}", **fields)

    def check_lock(self, commit: str) -> AbstractContextManager[object]:
        """A check is read and then written, and an old result must not bury a new one."""
        return self.app.lock(f"check of {commit}")

    def repeat_check(self, commit: str) -> None:
        """After a Re-run, GitHub shows the check as pending until it is given a new one."""
        with self._checks(commit) as (latest, _):
            if latest and latest["status"] == "completed":
                output = {part: latest["output"][part] or "" for part in ("title", "summary")}
                # Only GitHub may call a check stale.
                conclusion = latest["conclusion"].replace("stale", "timed_out")
                link = _linking(latest["details_url"])
                self._add_check(commit, conclusion=conclusion, output=output, **link)

    @contextmanager
    def _checks(self, commit: str) -> Iterator[tuple[Json | None, list[Json]]]:
        """The App's latest check run on the commit, and those before it."""
        with self.check_lock(commit):
            found = self.api.pages(
                f"{self.root}/commits/{commit}/check-runs",
                within="check_runs",
                check_name=CHECK_NAME,
                app_id=self.app.identity.id,
                filter="all",
            )
            runs = sorted(found, key=lambda run: int(run["id"]))
            yield runs[-1] if runs else None, runs[:-1]

    def _add_check(self, commit: str, **fields: object) -> None:
        path = f"{self.root}/check-runs"
        self.api.send("POST", path, name=CHECK_NAME, head_sha=commit, **fields)

    def _threads(self, number: int) -> Iterator[Json]:
        page: Json = {"hasNextPage": True, "endCursor": None}
        owner, name = self.origin.name.split("/")
        while page["hasNextPage"]:
            threads = self.api.graphql(
                _THREADS, owner=owner, name=name, number=number, after=page["endCursor"]
            )["repository"]["pullRequest"]["reviewThreads"]
            yield from threads["nodes"]
            page = threads["pageInfo"]

    def _create(self, path: str, tidy: Callable[[], object], **fields: object) -> Any:
        with self.api.mended_by(tidy):
            return self.api.send("POST", path, **fields)


def _linking(link: str | None) -> Json:
    return {"details_url": link} if link else {}


@contextmanager
def _unless_absent() -> Iterator[None]:
    try:
        yield
    except RefusedError as error:
        if error.status not in (404, 410):
            raise
