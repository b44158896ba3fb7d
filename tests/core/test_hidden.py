"""A prompt holds what a reader on GitHub sees: no more, and no less."""

import time
from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from bot.core.hidden import TANGLED, visible


def in_tags(text):
    return "".join(chr(0xE0000 + ord(letter)) for letter in text)


HIDDEN = [
    ("a<!-- SECRET -->b", "ab"),
    ("a\n\n<!--\n\n```\nSECRET\n```\n\n-->\nb", "a\n\n\nb"),
    ("a\r\n\r\n<!-- SECRET\r\n\r\nSECRET", "a\n\n"),
    ("<div>a<!--\n\n    SECRET", "<div>a"),
    ("<div title='\n\nSECRET", "<div>"),
    ("a <!<!-- -->-- SECRET -->b", "a b"),
    ("a <!\u200b-- SECRET -->b", "a b"),
    ("a<?SECRET?><!X SECRET><![CDATA[SECRET]]>b", "ab"),
    ("- a <!-- SECRET --> b\n  c", "- a  b\n  c"),
    ("a <!-- SECRET -->\n===", "a\n==="),
    ("a\n    <!-- SECRET -->", "a"),
    ("\\`<!-- SECRET -->`", "\\``"),
    ("https://a.test/`<!-- SECRET -->`", "https://a.test/``"),
    ("`a\n\nb<!-- SECRET -->`", "`a\n\nb`"),
    ("\u200b~~~\n<!-- SECRET -->", "~~~\n"),
    ("[//]: # (SECRET)\na", "\na"),
    ("> [SECRET]: javascript:x\n> 'SECRET'", "> "),
    ("[a][SECRET]\n\n[secret]: /b 'SECRET'", "[a](/b)\n\n"),
    ("a\n[^1]: SECRET and\nSECRET\n\n    SECRET\n\nb", "a\n\n\nb"),
    ("a[^1]\n\n[^1]: b\n\n    c<!-- SECRET -->", "a[^1]\n\n[^1]\n\nb\n\nc"),
    ("![SECRET [`SECRET`]](a.png 'SECRET')", "![](a.png)"),
    ("![SECRET]\n\n[SECRET]: a.png", "![](a.png)\n\n"),
    ('[a](b(c) "SECRET \\" `") [](SECRET) [d](<SECRET SECRET>)', "[a](b(c))  [d]"),
    ('<img alt="SECRET>" src="https://a.test/b">', '<img src="https://a.test/b">'),
    ("> a <b\n> SECRET data-x='SECRET'>c", "> a <b>c"),
    ("<div SECRET, SECRET>`<!-- SECRET -->`</div SECRET>", "<div>``</div>"),
    ("```py SECRET\na\n```", "```py\na\n```"),
    ("| a | b |\n|-|-|\n| ` | <!-- SECRET -->` | SECRET |", "| a | b |\n|-|-|\n| ` | ` ||"),
    ("a\u200b\u200d\u202e\u2066\ufeff\xadb\u200dc", "abc"),
    ("a&#8203;&#x202E;&zwj;&ZeroWidthSpace;&#xE0041;b", "ab"),
    (f"a{in_tags('SECRET')} `b{in_tags('SECRET')}`", "a `b`"),
    (f"🏴{in_tags('SECRET' + chr(127))} 😀\ufe01\ufe02\U000e0100", "🏴 😀"),
]
ORDINARY = [
    "a < b and c > d, List<int>, Map<string, int>, a<br />b &amp; &lt;!-- c --&gt;",
    "vec![1, 2], a[i][j], [a](https://a.test/b_(c)), <https://a.test>, <me@a.test>",
    "It chokes on <!-- in a name.",
    "`<!-- a -->` and `` ` ![b](c 'd') &#8203; \u200b ``",
    "```html\n<!-- a -->\n[//]: # (b)\n```",
    "1. a\n\n   ~~~\n   <img alt='b'>\n   ~~~",
    "a\n\n    <!-- b -->\n",
    "# a #\n\n> - [ ] b  \nc\n\n---\n\na | b\n-|-\n`c\\|d` | e",
    pytest.param("- a\n  > b\n" * 1000, id="a long list of quotations"),
    "<details><summary>Log</summary>\n\na\n\n</details>",
    "👩\u200d💻 ❤\ufe0f\u200d🔥 1\ufe0f\u20e3 🏴" + in_tags("gbsct\x7f"),
    "\u0645\u06cc\u200c\u0631\u0648\u0645 क्\u200dष 葛\U000e0100 ação",
]


@pytest.mark.parametrize(("markdown", "seen"), HIDDEN)
def test_what_github_does_not_show_is_dropped(markdown, seen):
    assert visible(markdown) == seen


@pytest.mark.parametrize("markdown", ORDINARY)
def test_code_and_ordinary_text_are_untouched(markdown):
    assert visible(markdown) == markdown


@pytest.mark.parametrize(
    "markdown", ["a " + "<!" * 9 + "<!-- -->" + "-- SECRET -->" * 9, ">" * 99 + "<!-- SECRET -->"]
)
def test_text_that_is_too_tangled_to_check_is_withheld(markdown):
    assert visible(markdown) == TANGLED


def on_the_page(markdown):
    words, browser = [], HTMLParser()
    browser.handle_data = words.append
    browser.feed(MarkdownIt().enable("table").render(markdown))
    return "".join(words)


PIECES = st.sampled_from(
    [
        *(
            "<!-- SECRET -->",
            "![SECRET](u)",
            "[a](u 'SECRET')",
            "<b c='SECRET'>",
            "[d]: u (SECRET)",
        ),
        *("<!-- ", " SECRET -->", "<div>", "`", "``", "```\n", "\n", "\n\n", "    ", "> ", "- "),
        *("\\", "[", "]", "![", "](u)", "[d]", "# ", "a", " ", "\u200b", "|", "\n-|-\n"),
    ]
)


@settings(max_examples=500)
@given(st.lists(PIECES, max_size=12).map("".join))
def test_no_word_survives_that_a_browser_would_not_show(markdown):
    seen = visible(markdown)

    assert seen.count("SECRET") <= on_the_page(markdown).count("SECRET")
    assert visible(seen) == seen


@pytest.mark.parametrize(
    "unit",
    [
        *("<!--", "<a b='", "<div a=", "<?", "[", "![a](", "[a](b '", "[^", "\\``", "&#", "\u200d"),
        *(
            "[a]: b '\n",
            ">```\nb\n",
            "\n[^a]: b",
            "|a" * 200 + "\n" + "|-" * 200 + "\nb" * 300 + "\n\n",
        ),
    ],
    ids=lambda unit: ascii(unit[:10]),
)
def test_hostile_text_of_the_greatest_length_that_github_takes_is_quick(unit):
    text = unit * (65_536 // len(unit))
    started = time.process_time()

    visible(text)
    visible(f"a {text}")

    assert time.process_time() - started < 10
