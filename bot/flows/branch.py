"""Reading a feature's branch: its documents, its manifests, and what people have done to it."""

from collections.abc import Iterable

from bot.analysis.dependencies import is_manifest, new_dependencies
from bot.analysis.documents import papers_at
from bot.core.diff import as_text
from bot.core.papers import Papers
from bot.core.run import Run
from bot.core.subjects import DOCUMENTS, SPEC
from bot.core.values import Span, Value
from bot.flows.crew import Crew
from bot.workspace.repository import Repository


def with_papers(crew: Crew, run: Run) -> Run:
    span = run.at.span

    def read() -> Papers:
        repository = crew.repository(run)
        papers = papers_at(repository, span.head, {name: run.document(name) for name in DOCUMENTS})
        return papers.but(changed=tuple(repository.changed_paths(span.base, span.head)))

    is_stale = (run.is_full or SPEC in run.parts) and run.papers.commit != span.head
    return run.but(papers=crew.step("papers", Papers, read)) if is_stale else run


class Pushed(Value):
    manifests: dict[str, str]
    successors: dict[str, str]  # each earlier commit that is still there, or its rebased self


def after_a_push(crew: Crew, run: Run, before: Span) -> Run:
    """Only a writer can push to the branch, so a dependency that they add is approved."""
    pushed = crew.step("pushed", Pushed, lambda: _read_push(crew, run, before))
    parts = {
        subject: part.but(commits=tuple(filter(None, map(pushed.successors.get, part.commits))))
        for subject, part in run.parts.items()
    }
    return run.but(granted=pushed.manifests, parts=parts)


def _read_push(crew: Crew, run: Run, before: Span) -> Pushed:
    span, repository = run.at.span, crew.repository(run, before.head)
    pushed = repository.changed_paths(before.head, span.head)
    added = dependencies_added(repository, Span(base=before.head, head=span.head), pushed)
    theirs = texts_at(repository, span.head, {*added} | ({*pushed} & {*run.granted}))
    own = repository.changed_paths(span.base, span.head)
    now = repository.commits(span)
    by_message = {message: commit for commit, message in now.items()}
    earlier = repository.commits(before).items()
    rebased = {commit: by_message[message] for commit, message in earlier if message in by_message}
    return Pushed(
        manifests={path: text for path, text in (run.granted | theirs).items() if path in own},
        successors=rebased | {commit: commit for commit in now},
    )


def dependencies_added(repository: Repository, span: Span, paths: Iterable[str]) -> dict[str, str]:
    """For each manifest among the paths, what it now brings in."""
    added = {}
    for path in filter(is_manifest, paths):
        old, new = (repository.read(commit, path) or b"" for commit in (span.base, span.head))
        entry = repository.entry(span.head, path)
        if entry and entry.is_symlink:  # an installer would read whatever it points at
            added[path] = f"{path} is a symlink"
        elif packages := new_dependencies(path, old, new):
            added[path] = "; ".join(packages)
    return added


def texts_at(repository: Repository, commit: str, paths: Iterable[str]) -> dict[str, str]:
    return {path: as_text(repository.read(commit, path) or b"") or "" for path in paths}
