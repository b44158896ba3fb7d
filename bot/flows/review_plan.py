"""Everything about a review that code settles before a model is called."""

from collections.abc import Iterable
from contextlib import suppress
from functools import cache, cached_property
from typing import get_args

from bot.agents.roles import judge
from bot.analysis.documents import design_system
from bot.analysis.project import read_config
from bot.analysis.reproduction import attempt
from bot.analysis.static import scan
from bot.core.budget import Account, tightest
from bot.core.delegation import Delegation, Excerpt, Inputs
from bot.core.diff import paths_of
from bot.core.errors import GatecrewError
from bot.core.estimate import Job, affordable_width
from bot.core.findings import Place
from bot.core.following import followed
from bot.core.gates import Gate, Seen
from bot.core.outbox import Round
from bot.core.paths import is_ui
from bot.core.portions import Portion
from bot.core.reproduction import Attempt
from bot.core.rounds import whereabouts
from bot.core.run import Run
from bot.core.subjects import CHANGE
from bot.core.text import digest
from bot.core.values import Judge, Value
from bot.flows.briefing import inputs_for
from bot.flows.crew import Crew
from bot.flows.material import Material, News


class Assignment(Value):
    """One role's share of the work."""

    parts: tuple[Delegation, ...]
    whole: Delegation
    paths: tuple[tuple[str, ...], ...]  # of each portion of the diff
    seen: Seen  # once all of it is read
    fresh: dict[str, frozenset[int] | None] | None


class Plan(Value):
    round: Round  # with what code found, and as yet no judge's word
    assignments: dict[Judge, Assignment]
    inputs: Inputs  # what every judge is told, and the linked issues
    changed: frozenset[str]
    width: int


def width_name(run: Run, gates: tuple[Gate, ...]) -> str:
    """A paused review goes on in the same waves, so that each agent is given what it was."""
    subject = gates[0].subject
    return digest(run.id, str(run.rounds), subject, repr(run.version_of(subject)))


class Planner:
    def __init__(self, crew: Crew, run: Run, gates: tuple[Gate, ...]) -> None:
        self._crew, self._run = crew, run
        self._subject = gates[0].subject
        shelf = crew.bench.shelf
        self._earlier_width = shelf.get(width_name(run, gates)) if shelf else None
        self._validators = {gate.validator for gate in gates}
        inputs = inputs_for(run, self._subject)
        self._repository = crew.repository(run, inputs.span.base, run.at.base_tip)
        self._config = read_config(self._repository, inputs.trusted)
        self._material = Material(self._repository, inputs, run.at, self._config.review)

    def plan(self) -> Plan:
        since = cache(self._material.since)
        judges = [name for name in get_args(Judge) if name in self._validators]
        news = {name: since(self._seen(name)) for name in judges}
        due = {name: news[name] for name in judges if not self._stands(name, news[name])}
        width = int(self._earlier_width or self._width(due))  # a refusal precedes the slower work
        round_ = self._examined(carried=tuple(name for name in judges if name not in due), due=due)
        assignments = {name: self._assignment(name, due[name]) for name in due}
        changed = frozenset(self._material.diff.by_path)
        inputs = self._common_inputs if due else self._material.inputs
        return Plan(
            round=round_, assignments=assignments, inputs=inputs, changed=changed, width=width
        )

    def _gate(self, name: Judge) -> Gate:
        return self._run.gate(self._subject, name)

    def _seen(self, name: Judge) -> Seen | None:
        """QA always starts over, as each proof must hold on the last commit."""
        seen, basis = self._gate(name).seen, self._run.version_of(self._subject).basis
        return seen if seen and name != "qa" and seen.basis == basis else None

    def _stands(self, name: Judge, news: News) -> bool:
        verdict = (gate := self._gate(name)).verdict
        is_sound = verdict is not None and verdict.approved != self._run.is_blocked(gate)
        return self._subject == CHANGE and is_sound and news.is_nothing

    def _width(self, due: dict[Judge, News]) -> int:
        parts: list[tuple[int, Job]] = []
        last, cached = [], set()
        for name, news in due.items():
            model, turn = self._model(name), judge(name, self._subject).tokens_per_turn
            price = self._crew.bench.prices.of(model)
            opening = (model, name == "qa", news.seen)
            sizes = [len(portion.text) + self._rules_size(portion) for portion in news.portions]
            if news.is_split and name != "qa":
                for number, size in enumerate(sizes):
                    job = Job(price, len(news.overview) + size, turn, opening in cached)
                    parts.append((number, job))
            size = len(news.overview) + len(news.beneath) + (0 if news.is_split else sum(sizes))
            last.append(Job(price, size, turn, opening in cached))
            cached.add(opening)
        room = tightest(self._crew.bench.ledger.tallies(self._account("critic")))
        in_order = [job for _, job in sorted(parts, key=lambda pair: pair[0])]
        return affordable_width(in_order, last, room)

    def _rules_size(self, portion: Portion) -> int:
        rules = self._material.rulebook.concerning(paths_of(portion.files))
        return sum(len(rule.text) for rule in rules)

    def _model(self, name: Judge) -> str:
        return self._crew.model(self._config, name)

    def _account(self, name: Judge) -> Account:
        return self._crew.account(self._config, self._run, name, self._subject)

    def _examined(self, carried: tuple[Judge, ...], due: Iterable[Judge]) -> Round:
        crew, run, material = self._crew, self._run, self._material
        named = {path for gate in run.reached if gate.seen for path in gate.seen.skipped}
        round_ = Round(
            subject=self._subject,
            span=run.at.span,
            version=run.version_of(self._subject),
            coverage=material.coverage,
            newly_skipped=tuple(path for path in material.skipped if path not in named),
            places=self._places(),
            retests=self._retests(due),
            carried=carried,
            max_inline_minor=self._config.review.max_inline_minor,
        )
        if "static" in self._validators:
            crew.bench.progress("harness", "static analysis")
            what = (material.inputs.span, material.diff, crew.trusted_tree(run))
            found = scan(crew.bench.workshop, self._repository, *what, self._config.analysis)
            round_ = round_.but(scan=found)
        if "qa" in self._validators and (evidence := run.evidence_for(self._subject)):
            round_ = round_.but(observations=evidence.within(material.inputs.paths).observations)
        return round_

    def _places(self) -> dict[str, Place]:
        """A finding whose commit is gone keeps the place that it had."""
        head, places = self._run.at.span.head, {}
        diff_from = cache(lambda commit: self._repository.diff(commit, head))
        for item in self._run.findings:
            if item.path and item.commit != head and (item.open or item.dismissal or not item.key):
                with suppress(GatecrewError):
                    place = Place(path=item.path, line=item.line)
                    places[whereabouts(item)] = followed(place, diff_from(item.commit))
        return places

    def _retests(self, due: Iterable[Judge]) -> dict[str, Attempt]:
        """Those of settled findings too, as a later push can bring a fault back."""
        crew, run, gates = self._crew, self._run, list(map(self._gate, due))
        probes = {
            item.reproduction.probe: item.id
            for item in run.findings
            if item.reproduction
            and not (item.withdrawn or item.dismissal)
            and any(gate.owns(item) for gate in gates)
        }
        retests = {}
        for probe, name in probes.items():
            crew.bench.progress("harness", f"running the reproduction of {name}")
            where = (self._repository, run.at.span.head, crew.trusted_tree(run))
            retests[probe.key] = attempt(crew.bench.workshop, *where, probe)
        return retests

    def _assignment(self, name: Judge, news: News) -> Assignment:
        material, paths = self._material, [paths_of(portion.files) for portion in news.portions]
        inputs, parts = self._inputs(name), news.parts() if name != "qa" else []
        whole = self._delegation(name, inputs, news.as_a_whole(), paths_of(material.diff.files))
        relied_on = {*news.relied_on, *(rule.path for rule in whole.inputs.rules)}
        return Assignment(
            parts=tuple(
                self._delegation(name, inputs, *part) for part in zip(parts, paths, strict=False)
            ),
            whole=whole,
            paths=tuple(paths),
            seen=Seen(
                span=self._run.at.span,
                basis=self._run.version_of(self._subject).basis,
                skipped=material.skipped_paths,
                reduced=material.reduced,
                summaries=news.seen.summaries if news.seen else (),
                relied_on=tuple(relied_on),
            ),
            fresh=news.fresh,
        )

    def _delegation(
        self, name: Judge, inputs: Inputs, excerpt: Excerpt, paths: Iterable[str]
    ) -> Delegation:
        return judge(name, self._subject).delegate(
            inputs.but(excerpt=excerpt, rules=self._material.rulebook.concerning(paths)),
            self._model(name),
            self._account(name),
        )

    def _inputs(self, name: Judge) -> Inputs:
        inputs, evidence = self._common_inputs, self._run.evidence_for(self._subject)
        if evidence and name != "qa":
            evidence = evidence.but(passed=(), coverage=None)
        if name != "critic":
            inputs = inputs.but(linked=())
        if name == "reviewer" and any(map(is_ui, self._material.diff.by_path)):
            found = design_system(self._repository, inputs.trusted, self._config.flow)
            inputs = inputs.but(design_system=found)
        return inputs.but(evidence=evidence and evidence.within(inputs.paths))

    @cached_property
    def _common_inputs(self) -> Inputs:
        inputs = self._material.inputs.but(
            language=self._config.review.language,
            linked=self._crew.publisher.linked_issues(self._run),
        )
        if path := inputs.documents.get(self._subject):
            authors = self._repository.authors(inputs.span, path)
            inputs = inputs.but(
                edited_by_people=bool(authors - {self._crew.publisher.author.email})
            )
        return inputs
