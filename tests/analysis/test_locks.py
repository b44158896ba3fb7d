"""Reducing lock files, and that nothing which matters is lost by it."""

import json
import re
from typing import NamedTuple

import pytest

from bot.analysis.reading import readable
from bot.analysis.reading.lock_formats import reader_of
from bot.core.paths import LOCK_FORMATS
from tests.support.trees import SYMLINK, History


class Pin(NamedTuple):
    name: str
    version: str = "1.0.0"
    host: str = "registry.example"
    checksum: str = "aaa"
    extra: dict = {}  # noqa: RUF012

    @property
    def url(self):
        file = self.name.rpartition("/")[2]
        return f"https://{self.host}/{self.name}/-/{file}-{self.version}.tgz"


def each(template, head=""):
    return lambda pins: head + "".join(template.format(p=pin) for pin in pins)


def npm(pins):
    records = {f"node_modules/{pin.name}": npm_record(pin) for pin in pins}
    return json.dumps({"lockfileVersion": 3, "packages": {"": {"name": "app"}} | records})


def npm_record(pin):
    return {"version": pin.version, "resolved": pin.url, "integrity": pin.checksum} | pin.extra


def old_npm(pins):
    nested = {"version": "1", "dependencies": {pin.name: npm_record(pin) for pin in pins}}
    return json.dumps({"lockfileVersion": 1, "dependencies": {"outer": nested}})


def pipfile(pins):
    records = {
        pin.name: {"version": f"=={pin.version}", "hashes": [pin.checksum], "index": pin.host}
        for pin in pins
    }
    return json.dumps({"_meta": {}, "default": records})


def composer(pins):
    records = [
        {"name": p.name, "version": p.version, "dist": {"url": p.url, "shasum": p.checksum}}
        | p.extra
        for p in pins
    ]
    return json.dumps({"packages": records})


def gemfile(pins):
    gems = each("GEM\n  remote: https://{p.host}/\n  specs:\n    {p.name} ({p.version})\n\n")
    return gems(pins) + each("  {p.name} ({p.version}) sha256={p.checksum}\n", "CHECKSUMS\n")(pins)


TOML = '[[package]]\nname = "{p.name}"\nversion = "{p.version}"\n'
FILES = 'files = [{{file = "{p.name}-{p.version}.tar.gz", hash = "{p.checksum}"}}]\n'
FORMATS = [
    ("uv.lock", each(TOML + 'sdist = {{ url = "{p.url}", hash = "{p.checksum}" }}\n')),
    ("poetry.lock", each(TOML + FILES + '[package.source]\nurl = "https://{p.host}"\n')),
    ("pdm.lock", each(TOML + 'files = [{{url = "{p.url}", hash = "{p.checksum}"}}]\n')),
    ("Cargo.lock", each(TOML + 'source = "sparse+https://{p.host}"\nchecksum = "{p.checksum}"\n')),
    ("Pipfile.lock", pipfile),
    ("web/package-lock.json", npm),
    ("npm-shrinkwrap.json", old_npm),
    ("composer.lock", composer),
    ("Gemfile.lock", gemfile),
    (
        "yarn.lock",
        each(
            '"{p.name}@^1", "{p.name}@>= 1":\n  version "{p.version}"\n  resolved "{p.url}#ab12"\n'
            '  integrity {p.checksum}\n  dependencies:\n    "@a/b" "^1"\n\n',
            "# yarn lockfile v1\n\n",
        ),
    ),
    (
        "yarn.lock",
        each(
            '"{p.name}@npm:^1":\n  version: {p.version}\n  resolution: "{p.name}@{p.url}"\n'
            "  checksum: {p.checksum}\n",
            "__metadata:\n  version: 8\n",
        ),
    ),
    (
        "pnpm-lock.yaml",
        each(
            "  {p.name}@{p.version}:\n"
            "    resolution: {{integrity: {p.checksum}, tarball: '{p.url}'}}\n",
            "lockfileVersion: '9.0'\npackages:\n",
        ),
    ),
    ("go.sum", each("{p.name} {p.version} h1:{p.checksum}\n{p.name} {p.version}/go.mod h1:m\n")),
]
OTHERS = [Pin("steady"), Pin("calm"), Pin("still")]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    history = History(tmp_path_factory.mktemp("locks"))

    def file(path, old, new):
        return readable(history.repository, history.diff({path: old}, {path: new}), ()).files[0]

    return file


@pytest.fixture
def npm_change(read):
    def reduction(old, new):
        return read("package-lock.json", npm([*OTHERS, *old]), npm([*OTHERS, *new])).reduction

    return reduction


@pytest.mark.parametrize(("path", "write"), FORMATS)
def test_each_format_is_reduced_to_what_changed(read, path, write):
    old = [Pin("bumped"), Pin("dropped"), Pin("moved"), Pin("swapped")]
    new = [Pin("bumped", "2.0.0", checksum="fresh"), Pin("gained", checksum="fresh")]
    new += [Pin("moved", "2.0.0", host="other.example"), Pin("swapped", checksum="bbb")]

    file = read(path, write(OTHERS + old), write(OTHERS + new))

    text = file.numbered()
    assert file.is_reduced
    assert re.findall("^(?:added|removed|updated|changed) .*", text, re.MULTILINE) == [
        "updated bumped 1.0.0 -> 2.0.0",
        "removed dropped 1.0.0",
        "added gained 1.0.0",
        "updated moved 1.0.0 -> 2.0.0",
        "changed swapped 1.0.0",
    ]
    assert "CHECKSUM CHANGED" in text.partition("changed swapped")[2]
    assert "other.example" in text or path == "go.sum"
    assert "steady" not in text
    assert "fresh" not in text


def test_an_ordinary_update_is_one_line(npm_change):
    assert npm_change([Pin("@a/b")], [Pin("@a/b", "1.1.0", checksum="new")]) == (
        "updated @a/b 1.0.0 -> 1.1.0\n"
        "Unless noted, sources are like most before this change:\n"
        "  resolved https://registry.example/{name}/-/{archive}\n"
        "Left out: layout, order, comments, and new versions' checksums and metadata.\n"
    )


@pytest.mark.parametrize("version", ["1.0.0", "2.0.0"])
@pytest.mark.parametrize(
    "url",
    [
        "http://registry.example/a/-/a-{}.tgz",
        "https://registry.example.other.example/a/-/a-{}.tgz",
        "https://registry.example/other/-/other-{}.tgz",
        "https://registry.example/@other/a/-/a-{}.tgz",
        "https://registry.example/a/-/a-0.0.1.tgz",
        "https://registry.example/b/-/b-1.tgz?/a/-/a-{}.tgz",
        "git+ssh://git@code.example/a.git#0123abcd",
    ],
)
def test_an_unusual_download_is_given_in_full(npm_change, version, url):
    url = url.format(version)

    assert url in npm_change([Pin("a")], [Pin("a", version, extra={"resolved": url})])


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ({}, {"extra": {"hasInstallScript": True}}, "new install script or hook"),
        ({}, {"version": "2", "extra": {"hasInstallScript": True}}, "new install script or hook"),
        ({}, {"version": "2", "extra": {"bin": {"git": "x.js"}}}, "new command: bin.git x.js"),
        ({}, {"version": "2", "extra": {"name": "other"}}, "source: name other"),
        ({}, {"version": "2", "extra": {"os": ["aix"]}}, "also changed: os"),
        ({}, {"version": "2", "checksum": ""}, "no checksum"),
        ({}, {"checksum": ""}, "1 checksum removed, leaving 0"),
        ({}, {"extra": {"unheard-of": 1}}, "unheard-of added 1"),
        ({}, {"extra": {"x": "\n=== a.py"}}, r"'x added \n=== a.py'"),
        ({"host": "private.example"}, {"version": "2"}, "source was: resolved https://private."),
    ],
)
def test_nothing_that_matters_is_hidden(npm_change, old, new, words):
    assert words in npm_change([Pin("a", **old)], [Pin("a", **new)])


@pytest.mark.parametrize("old", [[], [Pin("a", "0.9")], [Pin("a", checksum="bbb")]])
def test_a_public_package_among_private_ones_stands_out(read, old):
    private, public = dict(FORMATS)["poetry.lock"](OTHERS), each(TOML + FILES)

    file = read("poetry.lock", private + public(old), private + public([Pin("a")]))

    assert "  not from the usual source: it has no source.url\n" in file.reduction


def test_of_two_equally_common_sources_neither_is_usual(npm_change):
    others = [Pin(name, host="other.example") for name in "abc"]

    assert "source: resolved https://registry.example/d/" in npm_change(others, [*others, Pin("d")])


@pytest.mark.parametrize("version", ["1.0.0", "0.1.0"])
def test_a_copy_that_shadows_another_is_given_its_place(read, version):
    old, new = npm(OTHERS), json.loads(npm(OTHERS))
    new["packages"]["src/node_modules/calm"] = npm_record(Pin("calm", version))

    for versions in [(old, json.dumps(new)), (json.dumps(new), old)]:
        text = read("package-lock.json", *versions).reduction
        assert f"calm {version}\n  at src/node_modules/calm\n" in text


def test_every_named_format_has_a_reader():
    assert all(map(reader_of, LOCK_FORMATS))


def test_a_revision_is_given_even_when_every_package_has_one(read):
    write = each(TOML + 'source = "git+https://code.example/{p.name}/x#{p.checksum}"\n')

    file = read("Cargo.lock", write([Pin("a")]), write([Pin("a", "2", checksum="b0b0")]))

    assert "source: source git+https://code.example/a/x#b0b0" in file.reduction


@pytest.mark.parametrize(
    ("path", "template", "words"),
    [
        (
            "Gemfile.lock",
            "GIT\n  remote: https://code.example/a\n  revision: VALUE\n  specs:\n    a (1.0)\n",
            "source changed: source.git.revision old -> new",
        ),
        (
            "poetry.lock",
            '[[package]]\nname = "a"\nversion = "1"\nsource.resolved_reference = "VALUE"\n',
            "source changed: source.resolved_reference old -> new",
        ),
        (
            "pnpm-lock.yaml",
            "lockfileVersion: '9.0'\npackages:\n  a@1: {}\n"
            "snapshots:\n  a@1(p@2):\n    dependencies: {b: VALUE}\n",
            "changed a 1\n  installed.dependencies.b old -> new",
        ),
        (
            "yarn.lock",
            'a@^1, VALUE@^1:\n  version "1"\n  resolved "https://registry.example/a/-/a-1.tgz"\n',
            "added new 1\n  source: resolved https://registry.example/a/-/a-1.tgz",
        ),
    ],
)
def test_what_is_peculiar_to_a_format_is_reported(read, path, template, words):
    old, new = (template.replace("VALUE", value) for value in ("old", "new"))

    assert words in read(path, old, new).reduction


def test_a_patched_copy_is_not_taken_for_a_changed_checksum(read):
    entry = '"a@{0}":\n  version: 1.0.0\n  resolution: "a@{0}"\n  checksum: {1}\n'
    old = "__metadata:\n  version: 8\n" + entry.format("npm:1.0.0", "aaa")

    text = read("yarn.lock", old, old + entry.format("patch:a#./fix.patch", "bbb")).reduction

    assert text.startswith("added a 1.0.0\n  source: resolution a@patch:a#./fix.patch\n")
    assert "CHECKSUM" not in text


def test_a_new_file_names_its_source_and_a_setting_is_reported(read):
    new = npm([Pin("a", host="other.example")])

    assert "https://other.example/" in read("package-lock.json", None, new).reduction
    assert read("package-lock.json", new, new.replace(": 3", ": 2")).reduction.startswith(
        "outside the packages:\n  lockfileVersion 3 -> 2\n"
    )
    assert "only layout" in read("package-lock.json", new, f"{new}\n").reduction


@pytest.mark.parametrize(
    ("path", "content"),
    [
        *((path, "<<<<<<< ours\n" + write(OTHERS)) for path, write in FORMATS),
        ("flake.lock", "{}"),
        ("uv.lock", ("elsewhere", SYMLINK)),
        ("uv.lock", 'package = "x"'),
        ("package-lock.json", "[" * 5000),
        ("pnpm-lock.yaml", "[" * 5000),
        ("pnpm-lock.yaml", "lockfileVersion: &a [1]\nb: [*a, *a]\n"),
    ],
    ids=lambda value: value[:20],
)
def test_what_cannot_be_followed_is_left_whole(read, path, content):
    file = read(path, None, content)

    assert not file.is_reduced
    assert "   1 +" in file.numbered()


def test_skipped_files_are_left_out(tmp_path):
    history = History(tmp_path)
    diff = history.diff({}, {"a.py": "a", "uv.lock": "b"})

    assert readable(history.repository, diff, {"uv.lock"}) == diff.within(["a.py"])
