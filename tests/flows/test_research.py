"""The research supervisor, through the real SDK and the Messages stand-in."""

import threading
from collections import deque
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from bot.agents.bench import Bench
from bot.agents.loop import run_agent
from bot.cli.in_process import MemoryLedger, PlainCalls
from bot.core.budget import Account, Cap
from bot.core.citations import Commit, Lines, citations_in, rendered
from bot.core.inquiry import Inquiry
from bot.core.patience import Patience
from bot.core.research import MAX_DELEGATIONS
from bot.core.values import Span
from bot.flows.research import as_markdown, as_text, research
from bot.model.client import Model
from bot.model.prices import read_prices
from bot.simulator.demo import Scenario
from bot.simulator.model import opening_text, replies
from bot.simulator.model.replies import call, together
from bot.workspace.repository import Repository
from tests.core.test_text import FRAGMENTS, LIVE
from tests.support.cast import Actor

WEB = "https://github.test/acme/shop"
REPORT = "The price is one [shop.py:2]."
FINISH = call("finish", summary="That is all.")
FLAW = {
    "severity": "blocking",
    "title": "It is wrong.",
    "body": "See [shop.py:1].",
    "remedy": "Fix.",
}


def to(role, *draws_on, objective="Look into it."):
    return call(f"delegate_to_{role}", objective=objective, draws_on=draws_on, output="A list.")


def work(text=REPORT, summary="In brief."):
    return call("submit", text=text, summary=summary)


class Study:
    def __init__(self, project, cast):
        self.project, self.critic = project, cast.critic
        cast.supervisor = self.supervisor = Actor(cast.api, "You are the supervisor")
        cast.researcher = self.researcher = Actor(cast.api, "You are the researcher")
        cast.weigher = self.analyst = Actor(cast.api, "You are the research analyst")
        cast.writer = self.writer = Actor(cast.api, "You are the writer")
        self.bench = Bench(
            durable=PlainCalls(lambda delegation: run_agent(self.bench, delegation)),
            model=Model(cast.api.key, cast.api.url),
            prices=read_prices(),
            patience=Patience(0),
            ledger=MemoryLedger(),
            source=lambda *commits: Repository(project.path / ".git"),
            workshop=None,
            progress=lambda who, what: None,
        )

    def writes_at_once(self, *drafts):
        self.supervisor.then(to("writer"), FINISH)
        self.writer.then(*drafts or [work()])

    def run(self, usd=10):
        head = self.project.git("rev-parse", "HEAD")
        inquiry = Inquiry(
            text="How are prices set?",
            span=Span(base=head, head=head),
            trusted=head,
            models={"analyst": "claude-sonnet-5-6", "critic": "claude-opus-5-6"},
            account=Account(run="r", name="r", cap=Cap(usd=usd, setting="CAP"), phase="research"),
        )
        return research(self.bench, inquiry)


@pytest.fixture
def study(project, cast):
    return Study(project, cast)


def tools_of(actor):
    return [tool["name"] for tool in actor.script.requests[0]["tools"]]


def test_the_demo_scenario_ends_approved_after_one_revision(study, cast):
    scenario = Scenario("research")
    head = study.project.commit(scenario.files)
    scenario.load_replies(cast.api)

    found = study.run()

    assert (found.approved, found.cycles, found.findings) == (True, 1, ())
    assert [item.role for item in found.delegations] == [*["researcher"] * 2, "analyst", "writer"]
    page = as_markdown(found, WEB)
    assert "### Options" in page
    assert f"[export.py:7-9]({WEB}/blob/{head}/export.py#L7-L9)" in "".join(page)
    assert "names no currency [export.py:7-9], so" in as_text(found)


def test_the_supervisor_gets_summaries_and_the_work_travels_by_reference(study):
    study.supervisor.then(to("researcher"), to("analyst"), to("writer", "D1"), FINISH)
    study.researcher.then(work("Every fact.", "Some facts."))
    study.analyst.then(work("Every option."))
    study.writer.then(work())
    study.critic.approves()

    assert study.run().report == REPORT

    delegates = [f"delegate_to_{role}" for role in ("researcher", "analyst", "writer")]
    assert tools_of(study.supervisor) == [*delegates, "finish"]
    assert not {"write_file", "edit_file", "delete_file", "run"} & set(tools_of(study.critic))
    assert study.supervisor.results[0][0].endswith("\nSome facts.")
    assert "Every fact." not in str(study.supervisor.script.requests)
    (brief,) = study.writer.briefs
    assert "Every fact." in brief and "Every option." not in brief
    for block in ("Objective\n\nLook into it.", "Inputs", "Output", "Tools", "Limits"):
        assert f"\n# {block}\n" in brief
    assert study.critic.script.requests[0]["model"] == "claude-opus-5-6"


def test_calls_in_one_turn_run_four_at_once_and_each_gets_its_own_result(study):
    four, running, most = threading.Barrier(4, timeout=20), [], []

    def answer(request):
        number = int(opening_text(request).partition("Question ")[2][0])
        running.append(number)
        most.append(len(running))
        if number < 4:
            four.wait()
        running.remove(number)
        return replies.refusal() if number == 2 else work(summary=f"Answer {number}")

    study.researcher.script.always(answer)
    questions = [to("researcher", objective=f"Question {number}") for number in range(6)]
    study.supervisor.then(together(*questions), FINISH)

    study.run()

    assert max(most) == 4
    for number, (text, failed) in enumerate(study.supervisor.results):
        assert text.startswith(f"D{number + 1},") and failed == (number == 2)
        assert ("declined" if failed else f"Answer {number}") in text


@pytest.mark.parametrize(
    ("bad", "words"),
    [
        (to("writer", "D1"), "no finished work named D1"),
        (call("delegate_to_writer", objective="Write."), "output: Field required"),
        (call("read_file", path="shop.py"), "no tool named read_file"),
    ],
)
def test_a_bad_call_fails_alone(study, bad, words):
    study.supervisor.then(together(to("researcher"), bad), FINISH)
    study.researcher.then(work())

    assert len(study.run().delegations) == 1

    (_, first_failed), (text, failed) = study.supervisor.results
    assert not first_failed and failed and words in text


def test_delegations_are_capped_and_the_last_is_the_writers(study):
    many = [to("researcher")] * MAX_DELEGATIONS
    study.supervisor.then(together(*many, to("writer"), to("writer")), FINISH)
    study.researcher.script.always(work())
    study.writer.then(work())
    study.critic.approves()

    assert len(study.run().delegations) == MAX_DELEGATIONS

    refusals = [text for text, failed in study.supervisor.results if failed]
    assert "kept for the writer" in refusals[0] and "are used" in refusals[1]


@pytest.mark.parametrize(
    ("ending", "words"),
    [
        ([FINISH], "finished without a report"),
        ([to("writer", f"X{number}") for number in range(9)], "all of its 10 turns"),
        ([replies.say("Done.")] * 4, "did not call `finish`"),
    ],
)
def test_ending_without_a_report_says_so_with_what_was_learnt(study, ending, words):
    study.supervisor.then(to("researcher"), *ending)
    study.researcher.then(work(summary="Prices are fixed."))

    found = study.run()

    assert found.report is None and not found.approved
    for page in (as_text(found), "\n".join(as_markdown(found, WEB))):
        assert all(part in page for part in ("No report", words, "Prices are fixed.", "try again"))


def test_no_call_is_made_beyond_the_spend_cap(study):
    assert "raise CAP" in study.run(usd=0.01).reason


def test_a_report_outlives_its_supervisor(study):
    study.supervisor.then(to("writer"), replies.refusal())
    study.writer.then(work())
    study.critic.approves()

    assert study.run().approved


def test_a_blocker_that_survives_two_revisions_is_shown_with_the_report(study):
    study.writes_at_once(work("First."), work("Second.", "C1 is mistaken."), work("Third."))
    study.critic.rejects(FLAW).rejects(holds=["C1"]).rejects(holds=["C1"])

    found = study.run()

    assert (found.report, found.approved, found.cycles) == ("Third.", False, 2)
    assert "It is wrong." in study.writer.briefs[1] and "First." in study.writer.briefs[1]
    assert "C1 is mistaken." in study.critic.briefs[1]
    page = as_markdown(found, WEB)
    assert page[1].startswith("**Not approved: 1 blocking**") and "shop.py#L1" in page[2]


def test_a_finding_is_not_closed_by_omission_and_a_minor_one_starts_no_cycle(study):
    study.writes_at_once(work(), work())
    study.critic.rejects(FLAW).approves()
    study.critic.approves(FLAW | {"severity": "minor", "title": "A nit."}, settles=["C1"])

    found = study.run()

    assert "exactly one entry for each of C1" in study.critic.results[0][0]
    assert found.approved and [finding.id for finding in found.findings] == ["C2"]


@pytest.mark.parametrize(
    "reply", [replies.refusal(), call("submit", verdict="incomplete", summary="Too long.")]
)
def test_a_critic_without_a_verdict_approves_nothing(study, reply):
    study.writes_at_once()
    study.critic.then(reply)

    found = study.run()

    assert found.report == REPORT and "Not approved" in as_text(found)
    assert found.reason in as_text(found)


def test_a_failed_revision_leaves_the_report_and_its_findings(study):
    study.writes_at_once(work(), replies.refusal())
    study.critic.rejects(FLAW)

    found = study.run()

    assert (found.report, found.approved, len(found.findings)) == (REPORT, False, 1)
    assert "The writer did not finish" in found.reason


def test_citations_that_lead_nowhere_go_back(study):
    head = study.project.git("rev-parse", "HEAD")
    elsewhere = study.project.git("commit-tree", "HEAD^{tree}", "-m", "On no branch")
    places = ["no.py:1", "shop.py:3", "shop.py:0", "shop.py:2-1", "../shop.py:1", ".github:1"]
    bad = [f"[{label}]" for label in (*places, "commit abcdef0", f"commit {elsewhere}")]
    good = f"[shop.py:1-2] [commit {head[:7]}] `rows[1:2]`"
    study.writes_at_once(work(" ".join([good, *bad])), work(good))
    study.critic.approves()

    assert study.run().report == good

    ((objections, _),) = study.writer.results
    assert all(label in objections for label in bad)
    assert objections.count("Correct or remove") == len(bad)


class Journal:
    """Keeps results in order, as the server does, and gives them back on a replay."""

    def __init__(self, inner):
        self.inner, self.entries, self.replaying, self.in_step = inner, deque(), False, False

    def step(self, name, shape, action):
        if self.replaying:
            recorded, result = self.entries.popleft()
            assert recorded == name
            return result
        assert not self.in_step
        self.in_step = True
        self.entries.append((name, action()))
        self.in_step = False
        return self.entries[-1][1]

    def parallel(self, delegations):
        return self.step(list(delegations), None, lambda: self.inner.parallel(delegations))


def test_a_replay_comes_to_the_same_result_with_no_io(study, cast):
    scenario, live = Scenario("research"), study.bench
    study.project.commit(scenario.files)
    scenario.load_replies(cast.api)
    journal = Journal(PlainCalls(lambda delegation: run_agent(live, delegation)))
    study.bench = replace(live, durable=journal)
    first = study.run()

    journal.replaying = True
    study.bench = replace(study.bench, model=None, source=None, ledger=None, progress=print)

    assert study.run() == first and not journal.entries


CITED = ["[a.py:1]", "[b c/[id]/__d__.md:2-3]", "[commit abc1234]", "[<b>@x(:1]", "!", "(", ")"]
texts = st.lists(st.sampled_from([*FRAGMENTS, *CITED * 3, "# ", "\ue000", "\ue001"]), max_size=14)


@settings(max_examples=1500)
@given(texts.map("".join))
def test_the_only_live_markup_is_a_link_to_a_citation_that_was_checked(text):
    checked = {citation.permalink(WEB, "f00d") for citation in citations_in(text).values()}

    blocks = (
        MarkdownIt().enable("table").parse("\n\n".join([*rendered(text, "f00d", WEB), "Ours."]))
    )

    for token in (part for block in blocks for part in (block, *(block.children or ()))):
        assert token.type not in ("html_block", "html_inline", "image")
        assert token.type != "link_open" or token.attrs["href"] in checked
        assert token.type != "text" or not LIVE.search(token.content.replace(WEB, ""))
    assert blocks[-2].content == "Ours."


@given(st.from_regex(r"[a-zé_][\w .()/-]{0,20}", fullmatch=True), st.integers(1, 9999))
def test_a_citation_in_prose_is_found_and_linked(path, line):
    text = f"So [{path}:{line}], since [commit abc1234]."
    cited = [Lines(path, line, line), Commit("abc1234")]

    (paragraph,) = rendered(text, "f00d", WEB)

    assert list(citations_in(text).values()) == cited
    tokens = MarkdownIt().parseInline(paragraph)[0].children
    links = [token.attrs["href"] for token in tokens if token.type == "link_open"]
    assert links == [citation.permalink(WEB, "f00d") for citation in cited]
    assert rendered(text, "f00d", None) == [text]


def test_code_stays_whole_and_holds_no_citation():
    code = "```python\n# a comment\n\nrows[a:1]\n```"

    assert rendered(f"# Title\n\n{code}", "f00d", WEB) == ["### Title", code]
    assert not citations_in(code)


def test_a_list_item_may_begin_with_code():
    items = "- One.\n- `two`\n  - `three`"

    assert rendered(items, "f00d", WEB) == [items]
