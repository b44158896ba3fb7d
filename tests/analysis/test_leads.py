"""Leads, from real commits."""

import pytest

from bot.analysis.leads import clues, find_leads, shelf
from bot.analysis.leads.syntax import definitions_in
from bot.core.values import Span
from bot.workspace.checkout import Checkout
from bot.workspace.process import GitError
from tests.support.project import Project

GAP = "\n" * 8  # keeps what follows out of a hunk
PRICES = "def net_price(gross):\n    return gross - 1\n"
DEARER = {"prices.py": PRICES.replace("- 1", "- 2")}
CART = "from prices import net_price\n\ntotal = net_price(3)\n"


class Change:
    def __init__(self, folder, before, after, history=()):
        self.project = Project(folder / "checkout", before)
        for files in history:
            self.project.commit(files)
        base = self.project.git("rev-parse", "HEAD")
        self.span = Span(base=base, head=self.project.commit(after))
        self.repository = Checkout(self.project.path).borrow(folder / "borrowed.git")
        self.files = self.repository.diff(base, self.span.head).files

    def leads(self, **options):
        (leads,) = find_leads(self.repository, self.span, [self.files], **options)
        return {lead.path: lead for lead in leads}


@pytest.fixture
def change(tmp_path):
    return lambda *args, **options: Change(tmp_path, *args, **options)


def told(lead):
    return lead.tie, lead.lines, lead.reason.split("; ")[0]


@pytest.mark.parametrize(
    ("suffix", "definition"),
    [
        ("py", "class Till:\n    def net_price(self):\n        return 1\n"),
        ("js", "export const net_price = () => {\n  return 1;\n};\n"),
        ("ts", "class Till {\n  async net_price(a: number): Promise<T> {\n    return 1;\n  }\n}\n"),
        ("go", "func (t *Till) net_price() int {\n\treturn 1\n}\n"),
        ("rs", "impl Till {\n    pub(crate) fn net_price(&self) -> u8 {\n        1\n    }\n}\n"),
        ("java", "class Till {\n  public int net_price()\n  {\n    return 1;\n  }\n}\n"),
        ("rb", "def net_price\r\n  1\r\nend\r\n"),
    ],
)
def test_a_changed_body_leads_to_its_callers(change, suffix, definition):
    till, cart = f"till.{suffix}", f"shop/cart.{suffix}"
    before = {till: definition, cart: "net_prices()\nx.net_price()\n", "idle.py": "pass\n"}

    leads = change(before, {till: definition.replace("1", "2")}).leads()

    assert told(leads[cart]) == ("caller", (2,), "uses `net_price`, which changed")
    assert leads[cart].origin == till


@pytest.mark.parametrize(
    "line",
    ["    if (ready) {", "  } else if (a) {", "    return total(a);", "  const sum = 1;",
     "  describe('it', function () {", "const fs = require('fs');", "    limit = 3"],
)  # fmt: skip
def test_statements_and_local_variables_define_nothing(line):
    assert list(definitions_in(line)) == []


@pytest.mark.parametrize("head", ["(gross{})", "(\n    gross{},\n)"])
def test_a_changed_signature_is_named_as_such(change, head):
    prices = f"def net_price{head}:\n    return 1\n"
    before = {"prices.py": prices.format(""), "cart.py": CART}

    lead = change(before, {"prices.py": prices.format(", rate")}).leads()["cart.py"]

    assert told(lead) == ("caller", (1, 3), "uses `net_price`, whose declaration changed")


def test_removing_a_function_leads_to_its_users_and_not_to_those_of_the_one_above(change):
    kept = "def tax_rate():\n" + "    pass\n" * 5 + "\n\n"
    before = {"prices.py": kept + PRICES, "cart.py": CART, "tax.py": "tax_rate()\n"}

    leads = change(before, {"prices.py": kept}).leads()

    reason = "still uses `net_price`, whose definition left `prices.py`"
    assert told(leads["cart.py"]) == ("leftover", (1, 3), reason)
    assert "tax.py" not in leads


def test_a_replaced_string_is_found_in_any_kind_of_file(change):
    before = {"app.py": 'get("max-retries")\n', "deploy.yml": "a: 1\nmax-retries: 3\n"}

    lead = change(before, {"app.py": 'get("attempts")\n'}).leads()["deploy.yml"]

    reason = "still has `max-retries`, which the change removed from `app.py`"
    assert told(lead) == ("leftover", (2,), reason)


def test_a_moved_file_leads_to_what_still_names_it(change):
    before = {"old_prices.py": PRICES, "Makefile": "run:\n\tpython old_prices.py\n"}

    lead = change(before, {"old_prices.py": None, "prices.py": PRICES}).leads()["Makefile"]

    assert (lead.tie, lead.lines) == ("leftover", (2,))


def test_new_code_leads_to_the_definitions_that_it_uses(change):
    before = {"shape.rs": "// Shapes\npub enum ShapeKind {\n    Round,\n}\n"}
    after = {"ui/draw.rs": "match kind {\n    ShapeKind::Round => 1,\n}\n"}

    lead = change(before, after).leads()["shape.rs"]

    assert (lead.tie, lead.lines[0]) == ("definition", 2)
    assert lead.reason.startswith("defines `ShapeKind`, which the changed lines use")


def test_a_changed_method_leads_to_its_overriders(change):
    base = "class Base:\n    def to_row(self):\n        return 1\n"
    before = {"base.py": base, "child.py": "class Child:\n    def to_row(self): ...\n"}

    lead = change(before, {"base.py": base.replace("1", "2")}).leads()["child.py"]

    assert told(lead) == ("overrider", (2,), "defines its own `to_row`, as `base.py` does")


def test_a_private_helper_leads_to_the_callers_of_what_calls_it(change):
    prices = f"def _rate():\n    return 1\n{GAP}def net_price(gross):\n    return _rate()\n"
    before = {"prices.py": prices, "cart.py": CART}

    leads = change(before, {"prices.py": prices.replace("1", "2")}).leads()

    assert told(leads["cart.py"])[2] == "uses `net_price`, which relies on changed code"
    assert told(leads["prices.py"]) == ("caller", (12,), "uses `_rate`, which changed")


def test_a_field_that_is_set_leads_to_its_readers(change):
    before = {"scan.py": "pass\n", "report.py": "print(index.dead_links)\n"}

    lead = change(before, {"scan.py": "found.dead_links.append(1)\n"}).leads()["report.py"]

    assert told(lead)[:2] == ("reader", (1,))


def test_a_new_file_leads_to_where_its_siblings_are_listed(change):
    before = {"rules/tabs.py": "a\n", "rules/quotes.py": "b\n", "all.toml": "\nr = 'tabs quotes'\n"}

    lead = change(before, {"rules/spaces.py": "c\n"}).leads()["all.toml"]

    assert (lead.tie, lead.lines) == ("sibling", (2,))


@pytest.mark.parametrize(
    ("source", "test"),
    [
        ("shop/till.py", "tests/test_till.py"),
        ("cmd/7/main.go", "cmd/7/main_test.go"),
        ("src/till/index.ts", "src/till.spec.ts"),
        ("src/main/Till.java", "src/test/TillTest.java"),
        ("pkg/7/list.go", "pkg/7/list_test.go"),
    ],
)
def test_the_matching_test_comes_first(change, source, test):
    namesakes = {f"pkg/{number}/list_test.go": "x\n" for number in range(40)}

    leads = change(namesakes | {source: "a\n", test: "b\n"}, {source: "c\n"}).leads()

    assert [(lead.path, lead.tie) for lead in leads.values()] == [(test, "test")]


def test_history_ties_files_that_share_no_name_unless_the_commit_was_sweeping(change):
    before = {f"{number}.txt": "" for number in range(40)} | {"a.py": "", "b.sql": ""}
    history = [{"a.py": "1", "b.sql": "1"}, {"a.py": "2"}, {"a.py": "3", "b.sql": "3"}]

    (lead,) = change(before, {"a.py": "4"}, history).leads().values()

    assert told(lead) == ("history", (), "was in 2 of the last 3 commits to `a.py`")


def test_a_file_changed_in_another_group_is_a_lead_and_ones_own_hunks_are_not(change):
    made = change({"prices.py": PRICES}, DEARER | {"cart.py": CART})
    cart, prices = made.files

    apart = find_leads(made.repository, made.span, [[cart], [prices], []])

    assert [[lead.path for lead in leads] for leads in apart] == [["prices.py"], ["cart.py"], []]
    assert made.leads() == {}


def test_leads_and_their_lines_are_limited_and_tests_do_not_crowd_out_code(change):
    tests = {f"tests/test_{number}.py": CART * 9 for number in range(20)}
    callers = {f"z{number}.py": CART * 9 for number in range(3)}

    leads = change({"prices.py": PRICES} | tests | callers, DEARER).leads(limit=4)

    assert list(leads) == ["z0.py", "z1.py", "z2.py", "tests/test_0.py"]
    assert all(0 < len(lead.lines) <= 5 for lead in leads.values())


def test_a_common_name_is_followed_into_the_files_that_name_its_module(change):
    strangers = {f"other/{number}.py": "net_price()\n" for number in range(120)}

    leads = change(strangers | {"prices.py": PRICES, "cart.py": CART}, DEARER).leads()

    assert list(leads) == ["cart.py"]


def test_borrowed_binary_and_minified_files_are_no_leads(change):
    others = {"vendor/a.py": CART, "b.bin": CART + "\0" * 9, "c.js": "net_price();" * 999}

    assert change({"prices.py": PRICES} | others, DEARER).leads() == {}


def test_text_from_the_repository_is_one_short_line_in_a_reason(change):
    line = 'say("stop\x1b[2J\u2028now {term} ' + "and again " * 20 + '")\n'
    odd = "odd\nname.py"

    reason = change({odd: line, "b.py": line}, {odd: "pass\n"}).leads()["b.py"].reason

    assert reason.isprintable()
    assert max(map(len, reason.split("`")[1::2])) <= 60


def test_of_a_repository_too_large_to_read_the_nearest_files_are_read(change, monkeypatch):
    monkeypatch.setattr(shelf, "MAX_BYTES", len(CART))
    before = {"z/prices.py": PRICES, "a/cart.py": CART, "z/cart.py": CART}

    leads = change(before, {"z/prices.py": DEARER["prices.py"]}).leads()

    assert list(leads) == ["z/cart.py"]


@pytest.mark.parametrize(
    ("command", "left"), [("log", ["cart.py"]), ("ls-tree", []), ("cat-file", [])]
)
def test_a_failure_of_git_costs_only_leads(change, monkeypatch, command, left):
    made = change({"prices.py": PRICES, "cart.py": CART}, DEARER)
    git = made.repository.git

    def failing(*args, **options):
        if args[0] == command:
            raise GitError(128, "broken")
        return git(*args, **options)

    monkeypatch.setattr(made.repository, "git", failing)

    assert list(made.leads()) == left


def test_a_shallow_clone_still_gives_leads(change, tmp_path):
    made = change({"prices.py": PRICES, "cart.py": CART}, DEARER, history=[{"a.txt": "a"}])
    made.project.git("clone", "--depth=2", made.project.path.as_uri(), str(tmp_path / "shallow"))
    made.repository = Checkout(tmp_path / "shallow").borrow(tmp_path / "shallow.git")

    assert {path: lead.tie for path, lead in made.leads().items()} == {"cart.py": "caller"}


def test_a_large_change_keeps_its_strong_clues(change, monkeypatch):
    monkeypatch.setattr(clues, "_LINES_A_CHANGE", 0)
    before = {"prices.py": f"a = 1\nb = 2\n{PRICES}", "cart.py": CART}

    assert change(before, {"prices.py": ""}).leads()["cart.py"].tie == "leftover"


def test_rusts_inline_tests_are_not_taken_for_changed_code(change):
    source = "fn a() {}\n" + GAP + "#[cfg(test)]\nmod tests {\n    fn set_up() {\n        1\n"
    before = {"a.rs": source, "b.rs": "set_up();\n"}

    assert change(before, {"a.rs": source.replace("1", "2")}).leads() == {}
