"""A feature's documents, at one commit. The files are the truth, whoever wrote them."""

from collections.abc import Mapping

from pydantic import Field

from bot.core.diff import plain_text
from bot.core.outline import MAX_DOCUMENT_BYTES
from bot.core.spec import Spec, parse_spec
from bot.core.subjects import DESIGN, SPEC, TASKS
from bot.core.tasks import Task, parse_tasks, problems_in
from bot.core.text import digest
from bot.core.values import Value


class Papers(Value):
    commit: str = ""
    changed: tuple[str, ...] = ()  # every path in which the branch differs from its base
    written: tuple[str, ...] = ()
    versions: dict[str, str] = Field(default_factory=dict)
    spec: Spec = Spec()
    tasks: tuple[Task, ...] = ()
    problems: dict[str, tuple[str, ...]] = Field(default_factory=dict)


def read_papers(commit: str, files: Mapping[str, bytes | None]) -> Papers:
    texts, unreadable = {}, {}
    for name, content in files.items():
        too_long = len(content or b"") > MAX_DOCUMENT_BYTES
        texts[name] = "" if too_long else plain_text(content or b"") or ""
        if too_long:
            unreadable[name] = (f"It is longer than {MAX_DOCUMENT_BYTES:,} bytes.",)
        elif not texts[name].strip():
            unreadable[name] = ("It is missing or empty.",)
    spec, tasks = parse_spec(texts[SPEC]), parse_tasks(texts[TASKS])
    faults = {SPEC: spec.problems, DESIGN: (), TASKS: tuple(problems_in(tasks, spec.requirements))}
    problems = faults | unreadable
    return Papers(
        commit=commit,
        written=tuple(name for name, content in files.items() if content),
        versions={name: digest(text) for name, text in texts.items()},
        spec=spec,
        tasks=() if problems[TASKS] else tasks,
        problems=problems,
    )
