"""What people and the App alike do to issues and pull requests.

Each action changes the records, adds to the timeline and sends its webhook, whoever takes it.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import TYPE_CHECKING, Concatenate, ParamSpec, TypeVar

from bot.simulator.github import payloads, timeline
from bot.simulator.github.records import (
    Comment,
    Issue,
    Label,
    Pull,
    Reaction,
    Reply,
    Review,
    ReviewComment,
    Thread,
    now,
)
from bot.simulator.github.refusal import Invalid, NotFound

if TYPE_CHECKING:
    from bot.simulator.github.repository import Repository

A = TypeVar("A", bound="Account")
P = ParamSpec("P")
R = TypeVar("R")


def atomic(action: Callable[Concatenate[A, P], R]) -> Callable[Concatenate[A, P], R]:
    """No API request sees the action half done."""

    @wraps(action)
    def locked(account: A, /, *args: P.args, **kwargs: P.kwargs) -> R:
        with account.repository.site.lock:
            return action(account, *args, **kwargs)

    return locked


@dataclass(frozen=True)
class Account:
    repository: Repository
    login: str

    @atomic
    def opens_pull(
        self,
        branch: str,
        title: str = "A change",
        body: str = "",
        base: str | None = None,
        draft: bool = False,
        fork: bool = False,
    ) -> Pull:
        repo = self.repository
        if draft and not repo.allows_drafts:
            raise Invalid("Draft pull requests are not supported in this repository.")
        pull = Pull(
            repository=repo,
            number=len(repo.issues) + 1,
            author=self.login,
            title=title,
            body=body,
            head_repository=repo.fork(self.login) if fork else repo,
            branch=branch,
            base=base or repo.default_branch,
            draft=draft,
        )
        _require_openable(pull, pull.base)
        pull.catch_up()
        repo.issues[pull.number] = pull
        self.note(timeline.PullOpened(self.login, pull.number, title, branch, pull.base, draft))
        self.announce(pull, "opened")
        return pull

    @atomic
    def edits_issue(self, issue: Issue, body: str | None = None, title: str | None = None) -> None:
        changes = {}
        for name, text in {"title": title, "body": body}.items():
            if text not in (None, getattr(issue, name)):
                changes[name] = {"from": getattr(issue, name)}
                setattr(issue, name, text)
        if changes:
            self.note(timeline.Edited(self.login, issue.number, tuple(changes)))
            self.announce(issue, "edited", changes=changes)

    @atomic
    def changes_base(self, pull: Pull, base: str) -> None:
        if base == pull.base:
            return
        _require_openable(pull, base)
        self.repository.queue.remove(pull, self.login)
        was = {"ref": {"from": pull.base}, "sha": {"from": pull.base_sha}}
        pull.base = base
        pull.catch_up()
        self.note(timeline.Edited(self.login, pull.number, ("base",)))
        self.announce(pull, "edited", changes={"base": was})

    @atomic
    def closes(self, issue: Issue) -> None:
        if issue.state == "open":
            issue.state = "closed"
            if isinstance(issue, Pull):
                self.repository.queue.remove(issue, self.login)
            self.note(timeline.Closed(self.login, issue.number))
            self.announce(issue, "closed")

    @atomic
    def reopens(self, issue: Issue) -> None:
        if issue.state == "open":
            return
        if isinstance(issue, Pull):
            _require_openable(issue, issue.base)
            issue.catch_up()
        issue.state = "open"
        self.note(timeline.Reopened(self.login, issue.number))
        self.announce(issue, "reopened")

    @atomic
    def marks_ready(self, pull: Pull) -> None:
        if pull.draft:
            pull.draft = False
            self.note(timeline.MarkedReady(self.login, pull.number))
            self.announce(pull, "ready_for_review")

    @atomic
    def labels(self, issue: Issue, name: str) -> None:
        if name not in issue.labels:
            self.repository.labels.setdefault(name, Label())
            issue.labels.append(name)
            self.note(timeline.Labelled(self.login, issue.number, name))
            self.announce(issue, "labeled", label=payloads.label(self.repository, name))

    @atomic
    def unlabels(self, issue: Issue, name: str) -> None:
        if name not in issue.labels:
            raise NotFound("Label does not exist")
        issue.labels.remove(name)
        self.note(timeline.Unlabelled(self.login, issue.number, name))
        self.announce(issue, "unlabeled", label=payloads.label(self.repository, name))

    @atomic
    def comments(self, issue: Issue, text: str) -> Comment:
        comment = Comment(issue=issue, author=self.login, body=text)
        issue.comments.append(comment)
        issue.updated_at = comment.created_at
        self.note(timeline.Commented(self.login, issue.number, text))
        self._announce_comment(comment, "created")
        return comment

    @atomic
    def edits_comment(self, comment: Comment | Thread | Reply, text: str) -> None:
        was, comment.body = comment.body, text
        if text != was:
            self.note(timeline.CommentEdited(self.login, _issue_of(comment).number, text))
            self._announce_comment(comment, "edited", changes={"body": {"from": was}})

    @atomic
    def deletes_comment(self, comment: Comment | Thread | Reply) -> None:
        if isinstance(comment, Comment):
            comment.issue.comments.remove(comment)
        elif isinstance(comment, Thread):
            comment.pull.threads.remove(comment)
        else:
            comment.thread.replies.remove(comment)
        self._announce_comment(comment, "deleted")

    @atomic
    def reacts(self, post: Issue | Comment | Thread | Reply, content: str) -> Reaction:
        for reaction in post.reacted:
            if (reaction.author, reaction.content) == (self.login, content):
                return reaction
        post.reacted.append(Reaction(author=self.login, content=content))
        self.note(timeline.Reacted(self.login, _issue_of(post).number, content))
        return post.reacted[-1]

    @atomic
    def submits(self, pull: Pull, review: Review) -> None:
        """A review with no event stays pending, and no one hears of it."""
        pull.reviews.append(review)
        if review.event:
            said = (review.event, review.commit_id, review.body, tuple(review.comments))
            self.note(timeline.Reviewed(self.login, pull.number, *said))
            self._publish(pull, review)

    @atomic
    def comments_on_line(self, pull: Pull, path: str, line: int, text: str) -> Thread:
        self.note(timeline.CommentedOnLine(self.login, pull.number, path, line, text))
        self._publish(pull, self._wrapper(pull, ReviewComment(path, line, text)))
        return pull.threads[-1]

    @atomic
    def replies(self, thread: Thread, text: str) -> Reply:
        pull = thread.pull
        reply = Reply(thread=thread, review=self._wrapper(pull), author=self.login, body=text)
        thread.replies.append(reply)
        self.note(timeline.Replied(self.login, pull.number, thread.path, thread.line, text))
        self._publish(pull, reply.review)
        self._announce_comment(reply, "created")
        return reply

    @atomic
    def resolves(self, thread: Thread) -> None:
        if not thread.resolved:
            thread.resolved = True
            place = (thread.pull.number, thread.path, thread.line)
            self.note(timeline.ThreadResolved(self.login, *place, thread.body))

    def note(self, entry: timeline.Entry) -> None:
        self.repository.site.timeline.append(entry)

    def announce(self, issue: Issue, action: str, **details: object) -> None:
        issue.updated_at = now()
        if isinstance(issue, Pull):
            event, subject = "pull_request", {"pull_request": payloads.pull(issue)}
            details["number"] = issue.number
        else:
            event, subject = "issues", {"issue": payloads.issue(issue)}
        self.repository.announce(event, action, self.login, **subject, **details)

    def _wrapper(self, pull: Pull, *comments: ReviewComment) -> Review:
        """GitHub makes an empty review of each lone comment and each reply."""
        return Review(
            author=self.login, body="", commit_id=pull.head, event="COMMENT", comments=[*comments]
        )

    def _publish(self, pull: Pull, review: Review) -> None:
        shown = payloads.review(pull, review)
        shown |= {"state": shown["state"].lower(), "body": review.body or None}
        subject = {"review": shown, "pull_request": payloads.pull(pull)}
        self.repository.announce("pull_request_review", "submitted", self.login, **subject)
        for each in review.comments:
            thread = Thread(
                pull=pull,
                review=review,
                author=self.login,
                body=each.body,
                path=each.path,
                line=each.line,
                side=each.side,
            )
            pull.threads.append(thread)
            self._announce_comment(thread, "created")

    def _announce_comment(
        self, comment: Comment | Thread | Reply, action: str, **details: object
    ) -> None:
        if isinstance(comment, Comment):
            event, shown = "issue_comment", payloads.comment(comment)
            details["issue"] = payloads.issue(comment.issue)
        else:
            event, shown = "pull_request_review_comment", payloads.line_comment(comment)
            details["pull_request"] = payloads.pull(comment.thread.pull)
        self.repository.announce(event, action, self.login, comment=shown, **details)


def _issue_of(post: Issue | Comment | Thread | Reply) -> Issue:
    if isinstance(post, Thread | Reply):
        return post.thread.pull
    return post.issue if isinstance(post, Comment) else post


def _require_openable(pull: Pull, base: str) -> None:
    repo, head_repo = pull.repository, pull.head_repository
    for side, holder, branch in (("head", head_repo, pull.branch), ("base", repo, base)):
        if branch not in holder.branches:
            raise Invalid(f"The {side} branch {branch} does not exist.")
    if any((other.head_label, other.base) == (pull.head_label, base) for other in repo.open_pulls):
        raise Invalid(f"A pull request already exists for {pull.head_label}.")
    if head_repo.git.is_ancestor(head_repo.tip(pull.branch), repo.tip(base)):
        raise Invalid(f"No commits between {base} and {pull.branch}")
