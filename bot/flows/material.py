"""What there is to read of a subject: all of it, or only what is new since a judge last did."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest

from bot.analysis.house_rules import read_house_rules
from bot.analysis.leads import find_leads
from bot.analysis.reading import readable, skip_reasons
from bot.core.config import ReviewConfig
from bot.core.delegation import Excerpt, Inputs
from bot.core.diff import BINARY, Diff, paths_of
from bot.core.errors import GatecrewError
from bot.core.following import touched_lines
from bot.core.gates import Seen
from bot.core.house_rules import Rulebook
from bot.core.leads import Lead
from bot.core.outbox import Coverage
from bot.core.portions import Portion, overview, split
from bot.core.position import Position
from bot.core.subjects import is_code
from bot.workspace.replay import overlaid, replayed
from bot.workspace.repository import Repository

MAX_BENEATH = 80_000  # characters; if a new base has changed more, the change is read afresh
MAX_CROSSING_LEADS = 40


@dataclass(frozen=True)
class Material:
    repository: Repository
    inputs: Inputs
    at: Position
    config: ReviewConfig

    @cached_property
    def diff(self) -> Diff:
        span = self.inputs.span
        return self.repository.diff(span.base, span.head).within(self.inputs.paths)

    @cached_property
    def skipped(self) -> dict[str, str]:
        if not is_code(self.inputs.subject):
            return {}
        return skip_reasons(
            self.repository, self.at.base_tip, self.diff, self.config.skip, self.rulebook.paths
        )

    @property
    def skipped_paths(self) -> tuple[str, ...]:
        return paths_of(file for file in self.diff.files if file.path in self.skipped)

    @property
    def reduced(self) -> tuple[str, ...]:
        return tuple(
            file.path for file in self.whole.readable.files if file.is_reduced and file.blob
        )

    @cached_property
    def coverage(self) -> Coverage:
        reduced = tuple(file.path for file in self.whole.readable.files if file.is_reduced)
        return Coverage(files=len(self.diff.files), skipped=self.skipped, reduced=reduced)

    @cached_property
    def rulebook(self) -> Rulebook:
        return read_house_rules(self.repository, self.at.base_tip)

    @cached_property
    def whole(self) -> "News":
        return News(self, self.diff)

    def since(self, seen: Seen | None) -> "News":
        """Whatever keeps the earlier reading from being traced, such as a lost commit, voids it."""
        if seen:
            with suppress(GatecrewError):
                news = self._news(seen)
                is_more = news.portions[1:] and len(news.portions) > len(self.whole.portions)
                if len(news.beneath) <= MAX_BENEATH and not is_more:
                    return news
        return self.whole

    def _news(self, seen: Seen) -> "News":
        """Files that were not read line by line are kept out, or a rename could pass them off."""
        repository, span = self.repository, self.inputs.span
        earlier = replayed(repository, seen.span, self.at.span.base)
        unread = {*seen.unread, *seen.skipped, *({*seen.reduced} - {*self.reduced})}
        # Text that was turned binary would from then on differ only as a binary.
        unread |= {f.path for f in self.diff.files if f.encodings and f.encodings[1] == BINARY}
        read = overlaid(repository, earlier, span.base, unread)
        read = overlaid(repository, read, span.head, self.skipped_paths)
        # A task's fault may have been mended in a file that the task never touched.
        diff = repository.diff(read, span.head).within(
            None if self.inputs.task else self.inputs.paths
        )
        changed = repository.changed_paths(earlier, span.head) if self.skipped else []
        skipped = tuple(path for path in changed if path in self.skipped)
        return News(self, diff, seen, self._beneath(seen), skipped)

    def _beneath(self, seen: Seen) -> str:
        """What a new base has done to the change's files, those it relies on, and their uses."""
        repository, old, new = self.repository, seen.span.base, self.at.span.base
        if old == new:
            return ""
        leads = [lead for part in self.whole.leads for lead in part if lead.tie != "history"]
        own = paths_of(self.whole.readable.files)
        rules = (rule.path for rule in self.rulebook.concerning(own))
        relied_on = {*own, *rules, *seen.relied_on, *_definitions(leads)}
        moved = {*repository.changed_paths(old, new)} & {*relied_on, *(at.path for at in leads)}
        diff = repository.diff(old, overlaid(repository, old, new, moved))
        relied_on |= {
            lead.path
            for lead in leads
            if (file := diff.by_path.get(lead.path)) and any(map(file.shows, lead.lines))
        }
        return readable(repository, diff.within(relied_on), ()).numbered()


@dataclass(frozen=True)
class News:
    material: Material
    diff: Diff
    seen: Seen | None = None
    beneath: str = ""
    skipped: tuple[str, ...] = ()  # those that have changed since

    @property
    def is_nothing(self) -> bool:
        has_news = self.diff.files or self.beneath or self.skipped or self._owes_last_pass
        return self.seen is not None and not has_news

    @property
    def is_split(self) -> bool:
        """If so, a last pass follows the parts."""
        return len(self.portions) > 1 or self._owes_last_pass

    @property
    def _owes_last_pass(self) -> bool:
        return self.seen is not None and not self.seen.as_a_whole

    @cached_property
    def readable(self) -> Diff:
        return readable(self.material.repository, self.diff, self.material.skipped)

    @cached_property
    def portions(self) -> tuple[Portion, ...]:
        return () if self.seen and not self.readable.files else split(self.readable)

    @cached_property
    def overview(self) -> str:
        return overview(self.material.diff, self.material.skipped, self.portions)

    @cached_property
    def leads(self) -> list[tuple[Lead, ...]]:
        groups = [portion.files for portion in self.portions]
        if not is_code(self.material.inputs.subject):
            return [() for _ in groups]
        return find_leads(self.material.repository, self.material.at.span, groups)

    @property
    def relied_on(self) -> set[str]:
        earlier = self.seen.relied_on if self.seen else ()
        return {*earlier, *_definitions(lead for part in self.leads for lead in part)}

    @property
    def fresh(self) -> dict[str, frozenset[int] | None] | None:
        """Where a minor finding may be raised: None is anywhere. Passed code gets no more."""
        if not self.seen:
            return None
        own = self.material.diff.by_path
        beyond = {lead.path: None for part in self.leads for lead in part if lead.path not in own}
        return beyond | {file.path: touched_lines(file) for file in self.diff.files}

    def parts(self) -> list[Excerpt]:
        if not self.is_split:
            return []
        return [
            self._excerpt.but(diff=portion.text, part=number, leads=leads)
            for number, (portion, leads) in enumerate(
                zip(self.portions, self.leads, strict=True), 1
            )
        ]

    def as_a_whole(self) -> Excerpt:
        if self.is_split:
            parts = self.material.whole if self._owes_last_pass else self
            leads = _crossing(parts.portions, parts.leads)
            return self._excerpt.but(leads=leads, beneath=self.beneath)
        text = "".join(portion.text for portion in self.portions)
        return self._excerpt.but(diff=text, leads=sum(self.leads, ()), beneath=self.beneath)

    @cached_property
    def _excerpt(self) -> Excerpt:
        return Excerpt(
            overview=self.overview,
            diff=None,
            parts=len(self.portions),
            since=self.seen.span.head if self.seen else None,
            skipped=self.skipped,
        )


def _definitions(leads: Iterable[Lead]) -> set[str]:
    return {lead.path for lead in leads if lead.tie == "definition"}


def _crossing(portions: Sequence[Portion], leads: Sequence[Sequence[Lead]]) -> tuple[Lead, ...]:
    """The best of each part's leads into another part."""
    part_of = {file.path: n for n, portion in enumerate(portions) for file in portion.files}
    ranked = (
        [lead for lead in own if part_of.get(lead.path, number) != number]
        for number, own in enumerate(leads)
    )
    in_turn = [lead for rank in zip_longest(*ranked) for lead in rank if lead]
    return tuple(in_turn[:MAX_CROSSING_LEADS])
