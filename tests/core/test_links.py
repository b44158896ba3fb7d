import time

import pytest

from bot.core.links import issue_references


def references(text):
    return issue_references(text, "github.com", "acme/shop")


@pytest.mark.parametrize(
    ("description", "numbers"),
    [
        ("Fixes #12", (12,)),
        ("As in #3. CLOSES: Acme/Shop#12, resolved #4 and fix #12.", (12, 4)),
        ("See #3. Fixes https://github.com/acme/shop/issues/12#issuecomment-1", (12,)),
        ("See #3. Fixes [the crash](https://github.com/acme/shop/issues/12)", (12,)),
        ("Prefixes #3 (see #5), and #3 again", (3, 5)),
        ("Fixes other/shop#12, like #3", (3,)),
        ("Fixes https://github.com/other/shop/issues/12", ()),
        ("Fixes https://example.com/acme/shop/issues/12", ()),
        ("Fixes [#12](https://github.com/other/shop/issues/12)", ()),
        ("Colour #12ab34, &#39;, page#2, example.com/#4, #0", ()),
        ("<!-- Fixes #1\r\nor #2 -->\r\n#3 <!-- Fixes #4", (3,)),
        ("```\r\nFixes #1\r\n```\r\n#3\n~~~~ log\nFixes #2\n~~~\n#4", (3,)),
        ("`Fixes #1` ``a ` #2`` <code>#4</code> #3", (3,)),
        ("`<!--` opens a comment. Fixes #3", (3,)),
        ("Log:\n\n    Fixes #1\n    #2\n#3", (3,)),
        ("- Tax\n\n    - Fixes #3", (3,)),
        ("", ()),
    ],
)
def test_what_a_description_refers_to(description, numbers):
    assert references(description) == numbers


def test_a_long_list_costs_few_requests():
    assert references(" ".join(f"#{n}" for n in range(1, 999))) == tuple(range(1, 11))


@pytest.mark.parametrize("piece", ["`", "a/", "[", "fix ", " ", "\n", "> ", "a."])
def test_the_longest_description_is_read_at_once(piece):
    start = time.process_time()

    assert references(piece * (65_536 // len(piece))) == ()
    assert time.process_time() - start < 1
