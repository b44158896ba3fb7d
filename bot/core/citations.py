"""Citations in a model's text: `[path:12]`, `[path:12-20]` and `[commit 4f2a91c]`."""

import re
from dataclasses import dataclass
from urllib.parse import quote

from bot.core.text import escape, escape_line, printable

_FENCE = r"^ {0,3}(?P<fence>`{3,})[\w+-]* *\n(?s:.*?)\n {0,3}(?P=fence) *$"
_CODE = rf"{_FENCE}|(?<!`)`[^`\n]+`(?!`)"
_PATH = r"(?:[^\[\]`:\n]|\[[\w.-]+\]){1,300}"  # some frameworks name a folder `[id]`
_PLACE = rf"(?P<path>{_PATH}):(?P<first>[0-9]{{1,9}})(?:-(?P<last>[0-9]{{1,9}}))?"
_CITATION = rf"\[(?P<label>commit (?P<commit>[0-9a-f]{{7,64}})|{_PLACE})\]"
_LAYOUT = r"^(?P<heading>#{1,6}) +|(?P<gap>\n\s*\n)"
# Code comes first, so that nothing inside it is taken for anything else.
_TOKEN = re.compile(rf"{_CODE}|{_CITATION}|{_LAYOUT}", re.MULTILINE)
# GitHub renders these, and shows their lines only when asked to.
_RENDERED = (".md", ".markdown", ".mdx", ".rst", ".adoc", ".org", ".csv", ".tsv", ".ipynb", ".svg")
# Private-use characters, which hold the place of our own markup while the rest is escaped.
_SLOT, _GAP = "\ue000", "\ue001"


@dataclass(frozen=True)
class Lines:
    path: str
    first: int
    last: int

    def permalink(self, web_url: str, head: str) -> str:
        query = "?plain=1" if self.path.lower().endswith(_RENDERED) else ""
        end = f"-L{self.last}" if self.last != self.first else ""
        return f"{web_url}/blob/{head}/{quote(self.path)}{query}#L{self.first}{end}"


@dataclass(frozen=True)
class Commit:
    id: str

    def permalink(self, web_url: str, head: str) -> str:
        return f"{web_url}/commit/{self.id}"


Citation = Lines | Commit


def citations_in(text: str) -> dict[str, Citation]:
    """Each by its label. What stands in code is not a citation."""
    tokens = _TOKEN.finditer(_clean(text))
    return {token["label"]: _citation(token) for token in tokens if token["label"]}


def rendered(text: str, head: str, web_url: str | None) -> list[str]:
    """The paragraphs of a text whose citations have been checked at `head`.

    With the repository's `web_url` they are safe Markdown, which keeps headings, lists and code,
    and whose only links are the citations. Without it they are for a terminal.
    """
    markup: list[str] = []

    def set_aside(token: re.Match[str]) -> str:
        if token["gap"]:
            return _GAP
        if not web_url or not (token["heading"] or token["label"]):
            return token[0]
        if token["heading"]:
            markup.append("#" * max(len(token["heading"]), 3) + " ")  # below our own
        else:
            label = re.sub(r"[_*]", r"\\\g<0>", escape_line(token["label"]))
            markup.append(f"[{label}]({_citation(token).permalink(web_url, head)})")
        return _SLOT

    def made_safe(paragraph: str) -> str:
        safe = escape(paragraph).replace(f"!{_SLOT}", f"\\!{_SLOT}")  # or it would be an image
        return re.sub(_SLOT, lambda _: markup.pop(0), safe)

    paragraphs = filter(str.strip, _TOKEN.sub(set_aside, _clean(text)).split(_GAP))
    return list(map(made_safe, paragraphs) if web_url else paragraphs)


def _clean(text: str) -> str:
    return printable(text).replace(_SLOT, "").replace(_GAP, "").strip()


def _citation(token: re.Match[str]) -> Citation:
    if token["commit"]:
        return Commit(token["commit"])
    return Lines(token["path"], int(token["first"]), int(token["last"] or token["first"]))
