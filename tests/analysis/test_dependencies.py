import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.analysis.dependencies import is_manifest, new_dependencies

# Each manifest has a gap, and a case fills it in one way and then in another.
MANIFESTS = {
    "pyproject.toml": '[project]\nname = "shop"\n%s\n',
    "requirements/dev.txt": "pytest\n%s\n",
    "Pipfile": '[packages]\npytest = "*"\n%s\n',
    "setup.cfg": "[options]\ninstall_requires =\n  click\n%s\n",
    "setup.py": 'needs = ["click"]\n%s\nsetup(install_requires=needs)\n',
    "web/package.json": '{%s "name": "shop"}',
    "go.mod": "module shop\n\nrequire (\n\ta.io/x v1.0.0\n)\n%s\n",
    "Cargo.toml": '[dependencies]\nlog = "1"\n%s\n',
    "pom.xml": "<project>\n%s\n</project>\n",
    "app/build.gradle.kts": "dependencies {\n%s\n}\n",
    "Gemfile": "gem 'rake'\n%s\n",
    ".npmrc": "%s\n",
}
A = 'dependencies = ["a"]\n'
CHANGES = {
    "pyproject.toml": [
        ("", 'dependencies = ["Py_Yaml >= 6"]', "py-yaml added (>=6)"),
        (A, 'dependencies = ["a<2"]', "a changed from any version to <2"),
        (A, 'dependencies = ["a[x]"]', "a changed from any version to [x]"),
        (A, 'dependencies = ["a@git+https://x"]', "a changed from any version to @ git+https://x"),
        ("", 'optional-dependencies.x = ["a"]', "a added (any version)"),
        ("", '[dependency-groups]\nx = ["a==1", {include-group = "y"}]', "a added (==1)"),
        ("", '[build-system]\nrequires = ["a==1"]', "a added (==1)"),
        ("", '[tool.poetry.group.x.dependencies]\na = {git = "u"}', "a added (git u)"),
        ("", '[[tool.poetry.source]]\nurl = "u"', "source added (url u)"),
        ("", '[[tool.uv.index]]\nurl = "u"', "source added (url u)"),
        (A, A + '[tool.uv.sources]\na = {path = "p"}', "source of a added (path p)"),
        (A + '[tool.uv.sources]\na = {path = "p"}', A, "source of a is no longer path p"),
        ("", '[tool.uv]\noverride-dependencies = ["a<1"]', "override of a added (<1)"),
        ("", '[tool.hatch.envs.x]\nextra-dependencies = ["a<1"]', "a added (<1)"),
        ("", "dependencies = [", "pyproject.toml changed, and could not be read"),
        ("", "dependencies = 3", "pyproject.toml changed, and could not be read"),
        ('dependencies = ["a.b>1,<2", "c"]', 'dependencies = ["c", "A-B (<2, >1)"] # x', None),
        (A + '[tool.uv.sources]\na = {path = "p"}', "", None),
        ("", 'version = "2"\n[tool.hatch.version]\nsource = "vcs"\n[tool.ruff]\nfix = true', None),
        ("", '[tool.poetry.dependencies]\npython = "^3.12"', None),
    ],
    "requirements/dev.txt": [
        ("a==1", "a==\\\n2", "a changed from ==1 to ==2"),
        ("", "# note \\\na==1", "a added (==1)"),
        ("", "-e git+https://x#egg=a", "git+https://x#egg=a added (any version)"),
        ("", "--extra-index-url=u", "source added (--extra-index-url u)"),
        ("-i u", "", "source is no longer --index-url u"),
        ("", "-r more.list", "-r added (more.list)"),
        ("-i u\na==1\nb", "a == 1 \\\n  --hash=sha256:0  # why\n--index-url u", None),
    ],
    "Pipfile": [
        ("", '[docs]\na = "==1"', "a added (==1)"),
        ('a = "*"', 'A = {version = "*"}\n[scripts]\nx = "y"', None),
    ],
    "setup.cfg": [
        ("", "  a>1", "a added (>1)"),
        ("", "[options.extras_require]\nx = a>1", "a added (>1)"),
        ("", "python_requires = >=3.11\n[metadata]\nname = 100%", None),
    ],
    "setup.py": [
        ("", 'needs.append("a")', "setup.py changed in what looks like a dependency"),
        ('V = "1.0"', 'V = "1.1rc1"\nabout = dict(keywords=["shop"])  # "a"', None),
    ],
    "web/package.json": [
        ("", '"devDependencies": {"a": "^1"},', "a added (^1)"),
        (
            '"dependencies": {"a": "1"},',
            '"dependencies": {"a": "npm:b"},',
            "a changed from 1 to npm:b",
        ),
        ("", '"overrides": {"a": {"b": "2"}},', "override of a added (b 2)"),
        ("", '"pnpm": {"overrides": {"a": "2"}},', "override of a added (2)"),
        ("", '"dependencies": null, "workspaces": ["x"], "version": "2",', None),
    ],
    "go.mod": [
        ("", 'require "b.io/y" v2.0.0 // indirect', "b.io/y added (v2.0.0)"),
        ("", "replace(\n a.io/x => ../x\n)", "source of a.io/x added (../x)"),
        ("", "require b.io/y", "go.mod changed, and could not be read"),
        ("go 1.21", "go 1.22\nretract (\n v0.1.0\n)\nrequire ()", None),
    ],
    "Cargo.toml": [
        ("", "[target.'cfg(unix)'.dev-dependencies.a]\nversion = '1'", "a added (1)"),
        ('a = "1"', 'a = {version = "1", package = "b"}', "a changed from 1 to package b, 1"),
        ("", '[patch.crates-io]\nlog = {git = "u"}', "source of log added (git u)"),
        ('a = "1"', 'a = {version = "1", features = ["x"]}', None),
    ],
    "pom.xml": [
        ("", "<artifactId>a</artifactId>", "pom.xml changed in what looks like a dependency"),
        ("<artifactId>a</artifactId>", "<name>Shop</name>", None),
    ],
    "app/build.gradle.kts": [
        ("", "api(libs.a)", "app/build.gradle.kts changed in what looks like a dependency"),
        ("", "// api(libs.a)", None),
    ],
    "Gemfile": [("", "gem 'a'", "Gemfile changed"), ("", "", None)],
    ".npmrc": [("", "registry=u", ".npmrc changed")],
}
SPELLINGS = (
    str.encode,
    lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    lambda text: text.encode("utf-16"),
)


@pytest.mark.parametrize(
    ("path", "old", "new", "said"), [(path, *case) for path in CHANGES for case in CHANGES[path]]
)
def test_a_change_is_described_alike_however_the_file_is_encoded(path, old, new, said):
    for spelt in SPELLINGS:
        before, after = (MANIFESTS[path] % old).encode(), spelt(MANIFESTS[path] % new)

        assert new_dependencies(path, before, after) == ([said] if said else [])


def test_deleting_a_manifest_installs_nothing_but_deleting_a_lock_may():
    assert new_dependencies("requirements.txt", b"-i u\na\n", b"") == []
    assert new_dependencies("uv.lock", b"version = 1", b"") == ["uv.lock changed"]


def test_only_manifests_are_read():
    known = [*MANIFESTS, "dev-requirements.in", "a/Shop.csproj", "pnpm-lock.yaml", ".gitmodules"]
    others = ["docs/requirements.md", "lock.py", "notes.txt", "mypackage.json", "my_setup.py"]

    assert list(filter(is_manifest, known + others)) == known
    assert new_dependencies("notes.txt", b"", b"requests") == []


def test_nesting_too_deep_to_parse_is_held():
    assert "could not be read" in new_dependencies("package.json", b"", b"[" * 100_000)[0]


WRITERS = {
    "requirements.txt": lambda pins: "".join(f"{name}=={pin}\n" for name, pin in pins),
    "pyproject.toml": lambda pins: f"project.dependencies = {[f'{n}=={v}' for n, v in pins]}",
    "package.json": lambda pins: json.dumps({"dependencies": dict(pins)}),
    "go.mod": lambda pins: "".join(f"require {name} v{pin}\n" for name, pin in pins),
    "Cargo.toml": lambda pins: "".join(f'dependencies.{name} = "{pin}"\n' for name, pin in pins),
}
pins = st.dictionaries(st.sampled_from("abcde"), st.sampled_from("123"))


@given(st.sampled_from(list(WRITERS)), pins, pins)
def test_just_the_new_and_repinned_packages_are_named(path, old, new):
    before, after = (WRITERS[path](side.items()).encode() for side in (old, new))

    named = [description.split()[0] for description in new_dependencies(path, before, after)]

    assert named == sorted(name for name in new if new[name] != old.get(name))


@given(st.sampled_from([(path, case[1]) for path in CHANGES for case in CHANGES[path]]), st.data())
def test_a_damaged_manifest_still_gets_short_printable_answers(case, data):
    path, filling = case
    whole = (MANIFESTS[path] % filling).encode()
    at = data.draw(st.integers(0, len(whole)))
    damaged = whole[:at] + data.draw(st.binary(max_size=4)) + whole[at + 1 :]

    for description in new_dependencies(path, whole, damaged):
        assert 0 < len(description) <= 200
        assert "\n" not in description
