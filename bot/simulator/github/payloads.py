"""Records as the JSON that the API and the webhooks carry."""

from __future__ import annotations

from datetime import datetime
from typing import TYPE_CHECKING, Any
from urllib.parse import quote
from zlib import crc32

from bot.simulator.github.installation import APP_ID, APP_LOGIN, APP_SLUG
from bot.simulator.github.records import (
    Annotation,
    CheckRun,
    Comment,
    Issue,
    Job,
    Label,
    MergeGroup,
    Post,
    Pull,
    Reaction,
    Record,
    Reply,
    Review,
    Status,
    Thread,
    WorkflowRun,
    now,
)
from bot.simulator.github.timeline import Pushed

if TYPE_CHECKING:
    from bot.simulator.github.repository import Repository
    from bot.simulator.github.site import Site

Json = dict[str, Any]

APP: Json = {"id": APP_ID, "slug": APP_SLUG, "name": APP_SLUG.title()}
ACTIONS: Json = {"id": 15368, "slug": "github-actions", "name": "GitHub Actions"}
NO_COMMIT = "0" * 40
REVIEW_STATES = {
    "APPROVE": "APPROVED",
    "REQUEST_CHANGES": "CHANGES_REQUESTED",
    "COMMENT": "COMMENTED",
    None: "PENDING",
}


def timestamp(moment: datetime) -> str:
    return moment.strftime("%Y-%m-%dT%H:%M:%SZ")


def user(login: str) -> Json:
    kind = "Bot" if login.endswith("[bot]") else "User"
    return {"login": login, "id": crc32(login.encode()), "type": kind}


def app(site: Site) -> Json:
    return {
        **APP,
        "owner": user(site.registration.owner),
        "html_url": f"{site.url}/apps/{APP_SLUG}",
        "permissions": dict(site.installation.permissions),
        "events": list(site.registration.events),
    }


def installation(site: Site) -> Json:
    subject = site.installation
    return {
        "id": subject.id,
        "app_id": APP_ID,
        "app_slug": APP_SLUG,
        "account": user(site.registration.owner),
        "repository_selection": "selected",
        "html_url": f"{site.url}/settings/installations/{subject.id}",
        "permissions": dict(subject.permissions),
        "events": list(site.registration.events),
        "suspended_at": timestamp(now()) if subject.state == "suspended" else None,
    }


def repository_in_brief(repo: Repository) -> Json:
    return {
        **_identity(repo),
        "name": repo.name,
        "full_name": repo.full_name,
        "private": repo.private,
    }


def repository(repo: Repository) -> Json:
    return {
        **repository_in_brief(repo),
        "owner": user(repo.owner),
        "fork": repo.upstream is not None,
        "default_branch": repo.default_branch,
        "url": _api_url(repo),
        "html_url": _page_url(repo),
        "clone_url": repo.clone_url,
    }


def label(repo: Repository, name: str) -> Json:
    url = _api_url(repo, "labels", quote(name, safe=""))
    return {
        "id": crc32(name.encode()),
        "name": name,
        "url": url,
        **vars(repo.labels.get(name, Label())),
    }


def labels(subject: Issue) -> list[Json]:
    return [label(subject.repository, name) for name in subject.labels]


def issue(subject: Issue) -> Json:
    shown = {**_conversation(subject), "url": _issue_url(subject)}
    if isinstance(subject, Pull):
        links = {"url": _pull_url(subject), "html_url": shown["html_url"]}
        shown |= {"pull_request": links, "draft": subject.draft}
    return shown


def pull(subject: Pull) -> Json:
    return {
        **_conversation(subject),
        "url": _pull_url(subject),
        "issue_url": _issue_url(subject),
        "draft": subject.draft,
        "merged_at": subject.merged_at and timestamp(subject.merged_at),
        "head": _branch(subject.head_repository, subject.branch, subject.head),
        "base": _branch(subject.repository, subject.base, subject.base_sha),
    }


def comment(subject: Comment) -> Json:
    return {
        **_authored(subject),
        "body": subject.body,
        "url": _api_url(subject.issue.repository, "issues", "comments", subject.id),
        "html_url": f"{_conversation_url(subject.issue)}#issuecomment-{subject.id}",
        "issue_url": _issue_url(subject.issue),
        "performed_via_github_app": APP if subject.author == APP_LOGIN else None,
    }


def reaction(subject: Reaction) -> Json:
    return {**_authored(subject), "content": subject.content}


def review(on: Pull, subject: Review) -> Json:
    return {
        **_identity(subject),
        "user": user(subject.author),
        "body": subject.body,
        "state": REVIEW_STATES[subject.event],
        "commit_id": subject.commit_id,
        "html_url": f"{_conversation_url(on)}#pullrequestreview-{subject.id}",
        "pull_request_url": _pull_url(on),
        **({"submitted_at": timestamp(subject.created_at)} if subject.event else {}),
    }


def line_comment(subject: Thread | Reply) -> Json:
    thread, on = subject.thread, subject.thread.pull
    return {
        **_authored(subject),
        **({} if subject is thread else {"in_reply_to_id": thread.id}),
        "body": subject.body,
        "pull_request_review_id": subject.review.id,
        "path": thread.path,
        "line": thread.line,
        "original_line": thread.line,
        "side": thread.side,
        "subject_type": "line",
        "commit_id": on.head,
        "original_commit_id": thread.review.commit_id,
        "url": _api_url(on.repository, "pulls", "comments", subject.id),
        "html_url": f"{_conversation_url(on)}#discussion_r{subject.id}",
        "pull_request_url": _pull_url(on),
    }


def check_run(repo: Repository, run: CheckRun) -> Json:
    output = {"title": run.title, "summary": run.summary, "text": run.text}
    job = run if isinstance(run, Job) else None
    return {
        **_identity(run),
        "name": run.name,
        "head_sha": run.head_sha,
        "status": run.status,
        "conclusion": run.conclusion,
        "output": {**output, "annotations_count": len(job.annotations) if job else 0},
        "external_id": run.external_id,
        "details_url": run.details_url or repo.site.url,
        "started_at": timestamp(run.created_at),
        "completed_at": run.completed_at and timestamp(run.completed_at),
        "app": ACTIONS if job else APP,
        "check_suite": {"id": job.run.id if job else check_suite(run.head_sha)["id"]},
        "url": _api_url(repo, "check-runs", run.id),
        "html_url": _page_url(repo, "runs", run.id),
    }


def check_suite(head: str) -> Json:
    """As for a fork, it names no branch and no pull request."""
    return {
        "id": crc32(head.encode()),
        "head_sha": head,
        "head_branch": None,
        "pull_requests": [],
        "app": APP,
    }


def annotation(subject: Annotation) -> Json:
    path, line, message = subject
    place = {"path": path, "start_line": line, "end_line": line}
    return {**place, "annotation_level": "failure", "title": "", "message": message}


def workflow_run(run: WorkflowRun) -> Json:
    return {
        **_identity(run),
        "name": run.name,
        "workflow_id": crc32(run.name.encode()),
        "check_suite_id": run.id,
        "head_sha": run.head_sha,
        "event": "push",
        "run_started_at": timestamp(run.created_at),
        "status": run.status,
    }


def status(subject: Status) -> Json:
    return {
        "id": subject.id,
        "context": subject.context,
        "state": subject.state,
        "description": subject.description or None,
        "target_url": None,
        "created_at": timestamp(subject.created_at),
    }


def merge_group(group: MergeGroup) -> Json:
    return {
        "head_sha": group.head,
        "head_ref": f"refs/heads/{group.branch}",
        "base_sha": group.parent,
        "base_ref": f"refs/heads/{group.pull.base}",
    }


def push(pushed: Pushed) -> Json:
    return {
        "ref": pushed.ref,
        "before": pushed.before or NO_COMMIT,
        "after": pushed.after or NO_COMMIT,
        "created": not pushed.before,
        "deleted": not pushed.after,
        "forced": bool(pushed.after) and not pushed.fast_forward,
    }


def _identity(record: Record) -> Json:
    return {"id": record.id, "node_id": record.node_id}


def _authored(record: Post | Reaction) -> Json:
    created_at = timestamp(record.created_at)
    return {**_identity(record), "user": user(record.author), "created_at": created_at}


def _conversation(subject: Issue) -> Json:
    return {
        **_authored(subject),
        "number": subject.number,
        "title": subject.title,
        "body": subject.body or None,
        "state": subject.state,
        "updated_at": timestamp(subject.updated_at),
        "labels": labels(subject),
        "html_url": _conversation_url(subject),
    }


def _branch(repo: Repository, name: str, sha: str) -> Json:
    return {
        "label": f"{repo.owner}:{name}",
        "ref": name,
        "sha": sha,
        "user": user(repo.owner),
        "repo": None if repo.deleted else repository(repo),
    }


def _api_url(repo: Repository, *path: str | int) -> str:
    return "/".join(map(str, (repo.site.url, "repos", repo.full_name, *path)))


def _page_url(repo: Repository, *path: str | int) -> str:
    return "/".join(map(str, (repo.site.url, repo.full_name, *path)))


def _issue_url(subject: Issue) -> str:
    return _api_url(subject.repository, "issues", subject.number)


def _pull_url(subject: Pull) -> str:
    return _api_url(subject.repository, "pulls", subject.number)


def _conversation_url(subject: Issue) -> str:
    kind = "pull" if isinstance(subject, Pull) else "issues"
    return _page_url(subject.repository, kind, subject.number)
