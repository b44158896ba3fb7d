"""Which issues a pull request's description says that it is for."""

import re

MAX_LINKED_ISSUES = 3
_MAX_CANDIDATES = 10  # each costs a request, and anyone can write a description

# What a reader does not take for prose. An opening that is never closed hides all the rest.
_NOT_PROSE = re.compile(
    r"""
      <!--.*?(?:-->|\Z)
    | <(?P<tag>pre|code)\b.*?(?:</(?P=tag)>|\Z)
    | ^[ \t>]*(?P<fence>`{3,}+(?![^\n]*`)|~{3,}+).*?(?:^[ \t>]*(?P=fence)[`~]*[ \t]*$|\Z)
    | (?:\A\n?|\n\n)(?:(?:[ ]{4}|\t)(?![ \t]*[-*+][ ])[^\n]*(?:\n|\Z))+
    | (?<!`)(?P<ticks>`++)[^\n]*?(?<!`)(?P=ticks)(?!`)
    """,
    re.VERBOSE | re.DOTALL | re.MULTILINE | re.IGNORECASE,
)
_LINK_TEXT = re.compile(r"\[[^\[\]\n]*\]\((?=https?://)")  # a link means where it leads
_REFERENCE = re.compile(
    r"""
    (?P<keyword>\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?[ \t]+<?)?
    (?<![\w/&.-])
    (?: https?://(?P<host>[\w.:-]+)/(?P<path>[\w.-]+/[\w.-]+)/issues/
      | (?P<name>[\w.-]+/[\w.-]+)?\# )
    (?P<number>[1-9][0-9]{0,8})\b
    """,
    re.VERBOSE | re.IGNORECASE,
)


def issue_references(description: str, host: str, repository: str) -> tuple[int, ...]:
    """The numbers of this repository that it closes or, if it closes none, that it mentions."""
    prose = _LINK_TEXT.sub("", _NOT_PROSE.sub("\n", description.replace("\r\n", "\n")))
    ours = [
        found
        for found in _REFERENCE.finditer(prose)
        if (found["host"] or host).lower().removeprefix("www.") == host.lower()
        and (found["path"] or found["name"] or repository).lower() == repository.lower()
    ]
    chosen = [found for found in ours if found["keyword"]] or ours
    return tuple(dict.fromkeys(int(found["number"]) for found in chosen))[:_MAX_CANDIDATES]
