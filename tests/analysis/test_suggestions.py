import json
import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.analysis.suggestions import applies_cleanly

FILES = {
    "a.py": "def f(x):\n    for y in x:\n        x += y\n        return x\n",
    "a.json": '{\n  "a": 1,\n  "b": 2\n}\n',
    "a.toml": "[a]\nb = 1\nc = 2\n",
    "a.yml": "a:\n  b: 1\n  c: 2\n",
    "a.ts": "if (a) {\n  b(1);\n}\n",
    "a.rs": "fn f() {\n    let a = 1;\n}\n",
    "a.vue": "<script>\nf(1)\n</script>\n",
    "a.xml": "<a>\n<b>1</b>\n</a>\n",
    "a.lua": "f(\n  g(1)\n)",
    "old.py": "print 'a'\nf(1)\n",
    "Makefile": "a:\n\tcc a.c\n",
}


@pytest.mark.parametrize(
    ("path", "line", "replacement", "is_sound"),
    [
        ("a.py", 3, "        x -= y\n", True),
        ("a.py", 3, "        if y:\n            x += y", True),
        ("a.py", 3, "", True),
        ("a.py", 4, "    return x", True),
        ("a.py", 4, "print(x)", False),
        ("a.py", 4, "        x += 1\nprint(x)", False),
        ("a.py", 3, "        x += y\n", False),
        ("a.py", 3, "        x += (y", False),
        ("a.py", 3, "        await y", False),
        ("a.py", 3, "        x -= y\n" * 11, False),
        ("a.py", 3, "        x -= y  # \u202e", False),
        ("a.py", 3, "        x -= y  # ```", False),
        ("a.py", 3, "        x -= y\r\n", False),
        ("a.json", 3, '  "b": 3', True),
        ("a.json", 3, '  "b": NaN', False),
        ("a.json", 3, "", False),
        ("a.toml", 3, "d = 2", True),
        ("a.toml", 3, "b = 2", False),
        ("a.yml", 3, "  c: 3", True),
        ("a.yml", 3, "c: 3", False),
        ("a.yml", 3, "c: 2", False),
        ("a.yml", 3, "  c: 'open", False),
        ("a.ts", 2, "  b(':)');", True),
        ("a.ts", 2, "  b(1 +);", False),
        ("a.ts", 3, "", False),
        ("a.rs", 2, "    let a = 2;", True),
        ("a.rs", 2, "    let a = 2", False),
        ("a.vue", 2, "f(2", False),
        ("a.xml", 2, "<b>2", False),
        ("a.lua", 2, "  g(h[1])", True),
        ("a.lua", 2, "  g(h[1)]", False),
        ("a.lua", 3, ", 2)", True),
        ("old.py", 2, "f(2)", True),
        ("old.py", 2, "f(2", False),
        ("Makefile", 2, "    cc b.c", False),
    ],
)
def test_a_replacement_must_leave_the_file_sound(path, line, replacement, is_sound):
    quote = FILES[path].split("\n")[line - 1]

    assert applies_cleanly(path, FILES[path].encode(), line, quote, replacement) is is_sound


@pytest.mark.parametrize(
    ("content", "line", "quote", "fits"),
    [
        (b"one\ntwo\n", 1, "one\ntwo\n", True),
        (b"one\ntwo", 2, "two\n", True),
        (b"\xef\xbb\xbfone\ntwo\n", 2, "two", True),
        (b"one\x0c\ntwo\n", 2, "two", True),
        (b"\xef\xbb\xbfone\n", 1, "one", False),
        (b"\xef\xbb\xbfone\n", 1, "\ufeffone", False),
        (b"one\r\n", 1, "one", False),
        (b"one\r\n", 1, "one\r", False),
        (b"one\n\xe9\n", 1, "one", False),
        (b"  one\n", 1, "one", False),
        (b"one\ntwo\n", 1, "two", False),
        (b"one\ntwo\n", -1, "one", False),
        (b"one\n", 1, "one\n\n", False),
        (b"one\n", 1, "", False),
        (b"one\n" * 11, 1, "one\n" * 11, False),
    ],
)
def test_the_quote_must_be_whole_lines_that_github_can_replace(content, line, quote, fits):
    assert applies_cleanly("notes.txt", content, line, quote, "new") is fits


def test_a_large_file_is_parsed_too():
    content = b"let a = 1;\n" * 4000

    assert applies_cleanly("a.js", content, 9, "let a = 1;", "let a = 2;")
    assert not applies_cleanly("a.js", content, 9, "let a = 1;", "let a = ;")


LOADERS = {
    "a.py": lambda text: compile(text, "", "exec"),
    "a.json": json.loads,
    "a.toml": tomllib.loads,
}


@settings(max_examples=400)
@given(st.sampled_from(sorted(LOADERS)), st.data())
def test_whatever_is_accepted_still_loads_once_committed(path, data):
    lines = FILES[path].splitlines(keepends=True)
    start = data.draw(st.integers(0, len(lines) - 1))
    end = data.draw(st.integers(start + 1, len(lines)))
    quote = "".join(lines[start:end])
    at, dropped = data.draw(st.integers(0, len(quote) - 1)), data.draw(st.integers(0, 3))
    typed = data.draw(st.text("1x ,:\"'([{}])#\n\r\t\0\ufeff", max_size=2))
    replacement = quote[:at] + typed + quote[at + dropped :]

    if applies_cleanly(path, FILES[path].encode(), start + 1, quote, replacement):
        block = replacement.removesuffix("\n")
        committed = "".join([*lines[:start], block and f"{block}\n", *lines[end:]])
        assert committed != FILES[path] and not {"\r", "\0", "\ufeff"} & set(committed)
        LOADERS[path](committed)
