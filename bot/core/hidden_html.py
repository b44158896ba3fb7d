"""Raw HTML, read as a browser reads it, without its comments and attributes."""

import re

from bot.core.hidden_characters import seen_in_prose

_MARKUP = re.compile(
    r"""
      <!-- (?: -?> | .*? --!?> | (?P<open_comment> .* ) )
    | < (?P<name> /?[a-z][^\s/>]*+ )
      (?P<attributes> (?: =\s*+ (?: "[^"]*+" | '[^']*+' | (?P<open_quote> ["'].* ) | [^\s>]*+ )
                        | [^>] )*
      ) >?
    | <[!?/] [^>]*+ >?  # a comment too, to a browser
    """,
    re.VERBOSE | re.DOTALL | re.IGNORECASE | re.ASCII,
)
_ADDRESS = re.compile(r"""\s(?:href|src)=(["'])https?://[^\s"'<>]++\1""")


def seen_in_html(html: str) -> str:
    return seen_in_prose(_MARKUP.sub(_bare, html))


def hides_what_follows(html: str) -> bool:
    """A comment or a quotation mark that is left open runs on over the rest of the page."""
    return any(
        markup["open_comment"] is not None or markup["open_quote"]
        for markup in _MARKUP.finditer(html)
    )


def _bare(markup: re.Match[str]) -> str:
    """A tag keeps its name, since `List<int>` is one, and where it leads."""
    name, attributes = markup["name"], markup["attributes"]
    if not name:
        return ""
    if attributes.strip() in ("", "/"):
        return markup[0]
    address = _ADDRESS.search(attributes) if name in ("a", "img") else None
    return f"<{name}{address[0] if address else ''}>"
