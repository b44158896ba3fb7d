"""Making commits, holding back those that need approval, and pushing the rest."""

from collections.abc import Sequence
from datetime import datetime

from bot.analysis.project import read_config
from bot.core import transitions
from bot.core.delegation import Edits
from bot.core.globs import matching
from bot.core.outbox import Commit, Draft
from bot.core.permission import ALWAYS_PROTECTED, request_for_approval
from bot.core.run import Run
from bot.core.subjects import QUALITY
from bot.core.tasks import overlap
from bot.flows import score_card
from bot.flows.branch import dependencies_added, texts_at
from bot.flows.crew import Crew


def committed(crew: Crew, run: Run, commit: Commit, made_at: datetime) -> Commit:
    others = [commit.merges] if commit.merges else []
    repository, author = crew.repository(run, *others), crew.publisher.author
    made = repository.commit(commit.edits, commit.message, author, made_at, *others)
    return commit.but(id=made)


def drafted(crew: Crew, run: Run, commits: Sequence[Commit], now: datetime) -> Draft | None:
    """One that touches the files of one before it is left out, and its task done again later."""
    repository = crew.repository(run)
    stack: list[Commit] = []
    for commit in commits:
        edits = commit.edits
        paths = repository.changed_paths(edits.parent, repository.rebuild(edits))
        if paths and not any(overlap(paths, earlier.paths) for earlier in stack):
            edits = repository.moved(edits, onto=stack[-1].id) if stack else edits
            stack.append(committed(crew, run, commit.but(edits=edits, paths=tuple(paths)), now))
    return screened(crew, run, Draft(commits=tuple(stack), made_at=now)) if stack else None


def screened(crew: Crew, run: Run, draft: Draft) -> Draft:
    """Held before the push, because a pushed branch runs in the repository's own CI."""
    repository, span = crew.repository(run), draft.span
    paths = [path for commit in draft.commits for path in commit.paths]
    patterns = read_config(repository, run.at.trusted).flow.protected
    protected = [*matching(patterns, paths), *matching(ALWAYS_PROTECTED, paths)]
    added = dependencies_added(repository, span, paths)
    reasons = dict.fromkeys(protected, "a protected path") | added
    if not reasons:
        return draft
    request = request_for_approval(reasons, repository.diff(run.at.span.base, span.head))
    return draft.but(needs_approval=request, manifests=texts_at(repository, span.head, added))


def seal(crew: Crew, run: Run) -> Run:
    def draft() -> Draft:
        repository, head, path = crew.repository(run), run.at.span.head, run.document(QUALITY)
        report = score_card.document(run, crew.bench.ledger.by_phase(run.id))
        tree = repository.with_texts(head, {path: report})
        edits = Edits(parent=head, tree=tree, patches=(repository.patch(head, tree),))
        commit = Commit(subject=QUALITY, edits=edits, message="Record the Quality Score\n")
        return Draft(commits=(committed(crew, run, commit, now),), made_at=now)

    now = crew.now()
    return run.but(outbox=crew.step("seal", Draft, draft))


def push(crew: Crew, run: Run, draft: Draft) -> Run:
    def deliver() -> int | None:
        if crew.repository(run).lacks(draft.span.head):  # it was made elsewhere
            for commit in draft.commits:
                committed(crew, run, commit, draft.made_at)
        return crew.publisher.push(run, draft)

    return transitions.pushed(run, draft, crew.step("push", int | None, deliver))
