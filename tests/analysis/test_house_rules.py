import pytest

from bot.analysis.house_rules import MAX_FILE_BYTES, is_house_rule, read_house_rules
from bot.core.errors import GatecrewError
from bot.core.house_rules import MAX_CHARACTERS_IN_ALL, MAX_RULE_CHARACTERS, Rulebook
from bot.workspace.repository import Repository

INSTRUCTIONS = ".github/instructions/web/a.instructions.md"


@pytest.fixture
def repository(tmp_path):
    return Repository.at(tmp_path / "repository.git")


@pytest.fixture
def tree(repository):
    def make(files, links=()):
        made = repository.git("mktree").decode().strip()
        for path, text in files.items():
            made = repository.with_file(
                made, path, text if isinstance(text, bytes) else text.encode()
            )
        for path, target in dict(links).items():
            made = repository.with_file(made, path, target.encode(), mode="120000")
        return made

    return make


@pytest.fixture
def book(repository, tree):
    return lambda *args: read_house_rules(repository, tree(*args))


def texts(rulebook, *paths):
    return [rule.text for rule in rulebook.concerning(paths)]


def test_a_rule_speaks_for_its_folder_and_the_general_come_first(book):
    rules = book(
        {
            "[web]/.claude/CLAUDE.md": "web",
            "[web]/app/REVIEW.md": "app",
            ".github/copilot-instructions.md": "copilot",
            "AGENTS.md": "all",
            "vendor/lib/AGENTS.md": "theirs",
        }
    )

    assert [(rule.scope, rule.text) for rule in rules.concerning(iter(["[web]/app/a.js"]))] == [
        ("every file", "copilot"),
        ("every file", "all"),
        ("files under [web]/", "web"),
        ("files under [web]/app/", "app"),
    ]
    assert texts(rules) == texts(rules, "[web]x/a", "vendor/lib/a") == ["copilot", "all"]
    assert Rulebook.model_validate_json(rules.model_dump_json()) == rules


@pytest.mark.parametrize(
    ("front", "reached"),
    [
        ('applyTo: "**/*.ts, docs/**"', "src/a.ts docs/a.md"),
        ("applyTo: 'src/**/*.{ts,{tsx,py}}' # code", "src/a.ts src/b/a.tsx"),
        ('applyTo: ["./docs/*", "*.{tsx, py}"]', "src/b/a.tsx docs/a.md"),
        ("applyTo:\n  - '*.ts'\n\n  - docs/\ndescription: '*.tsx'", "src/a.ts docs/a.md"),
        ("applyTo: >-\n  *.ts,\n  *.md", "src/a.ts docs/a.md"),
        ("applyTo: '!, *.ts'\nexcludeAgent: coding-agent", "src/a.ts"),
        ("applyTo: '**'\nexcludeAgent: \"code-review\"", ""),
        ("applyTo: '**'\nexcludeAgent: [coding-agent, code-review]", ""),
        ("description: On request", ""),
        ("applyTo: '" + "{a,b}" * 60 + "'", ""),
    ],
)
def test_copilots_instructions_go_by_their_front_matter(book, front, reached):
    rules = book({INSTRUCTIONS: f"---\n{front}\n---\nBe brief.\n"})

    paths = ("src/a.ts", "src/b/a.tsx", "docs/a.md")
    assert [path for path in paths if texts(rules, path) == ["Be brief."]] == reached.split()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_as_editors_save_it_means_the_same(book, encoding):
    saved = "---\r\napplyTo: '**'\r\n---\r\nNão\r\nSim\r\n".encode(encoding)

    assert texts(book({INSTRUCTIONS: saved})) == ["Não\nSim"]


def test_links_are_followed_within_the_commit_and_no_text_comes_twice(book):
    rules = book(
        {"AGENTS.md": "all", "common/ui.md": "ui", "common/CLAUDE.md": "linked folder"},
        {
            "CLAUDE.md": "AGENTS.md",
            "a/AGENTS.md": "../common/ui.md",
            "b/AGENTS.md": "../a/AGENTS.md",
            "c/.claude": "../common",
            "REVIEW.md": "REVIEW.md",
            "a/REVIEW.md": "/common/CLAUDE.md",
            "b/REVIEW.md": "../../common/CLAUDE.md",
        },
    )

    assert [(rule.scope, rule.text) for rule in rules.concerning(["a/x", "b/x"])] == [
        ("every file", "all"),
        ("files under a/ and files under b/", "ui"),
    ]
    assert texts(rules, "c/x") == ["all", "linked folder"]


def test_imports_are_followed_outside_code_and_take_their_importers_scope(book):
    own = "See @../docs/a.md. Ask @maria, not me@b.md or `@b.md`.\n```\n@b.md\n```\n@~/b.md @/b.md"
    rules = book(
        {
            "web/CLAUDE.md": "@AGENTS.md\n",
            "web/AGENTS.md": own,
            "web/b.md": "never",
            "docs/a.md": "First @b.md @../node_modules/c.md",
            "docs/b.md": "Second @a.md",
            "node_modules/c.md": "never",
        }
    )

    paths = [rule.path for rule in rules.concerning(["web/x"])]
    assert paths == ["web/AGENTS.md", "docs/a.md", "docs/b.md"]
    assert texts(rules, "docs/a.md") == []


def test_what_is_cut_says_so(book):
    files = {f"{name}/AGENTS.md": name * (MAX_RULE_CHARACTERS + 7) for name in "abcd"}
    rules = book(files | {"e/AGENTS.md": "e" * (MAX_FILE_BYTES + 1)})

    first, _, last = given = texts(rules, "a/x", "b/x", "c/x", "d/x")

    assert first == "a" * MAX_RULE_CHARACTERS + "\n[Cut for length: 7 characters left out.]"
    assert last.endswith("10007 characters left out.]\n[Left out for length: d/AGENTS.md.]")
    assert len("".join(given)) < MAX_CHARACTERS_IN_ALL + 200
    assert texts(rules, "e/x") == ["[Left out for length: e/AGENTS.md is over 1,000,000 bytes.]"]


@pytest.mark.parametrize(("count", "calls"), [(0, 1), (9, 3)])
def test_git_is_called_few_times(repository, tree, monkeypatch, count, calls):
    revision = tree({f"{n}/AGENTS.md": f"Rule {n}" for n in range(count)} | {"a": ""}, {"b": "a"})
    made, git = [], repository.git
    monkeypatch.setattr(
        repository, "git", lambda *args, **more: made.append(args) or git(*args, **more)
    )

    assert len(read_house_rules(repository, revision).pages) == count
    assert len(made) == calls


def test_a_house_rule_is_known_by_its_path():
    assert all(map(is_house_rule, ["a/b/REVIEW.md", ".claude/CLAUDE.md", INSTRUCTIONS]))
    assert not any(map(is_house_rule, ["MY_AGENTS.md", "vendor/AGENTS.md", f"a/{INSTRUCTIONS}"]))


def test_a_rulebook_knows_every_file_that_leads_to_a_rule(book):
    files = {"CLAUDE.md": "@docs/index.md", "docs/index.md": "@a.md", "docs/a.md": "See @new.md"}
    links = {"AGENTS.md": "docs/link.md", "docs/link.md": "b.md"}

    rules = book(files | {"docs/b.md": "Be kind.", "docs/other.md": "No rule."}, links)

    assert rules.paths == {*files, *links, "docs/b.md", "docs/new.md"}


def test_a_missing_rule_is_an_error_and_not_a_long_file(repository):
    row = f"100644 blob {'1' * 40}\tAGENTS.md\n".encode()
    revision = repository.git("mktree", "--missing", stdin=row).decode().strip()

    with pytest.raises(GatecrewError, match="lacks the content of a file"):
        read_house_rules(repository, revision)
