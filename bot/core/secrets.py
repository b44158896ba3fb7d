"""What credentials look like, and how they are taken out of text, in linear time."""

import re
from collections.abc import Iterable
from typing import Any

REDACTED = "[redacted]"
PRIVATE_KEY = "A private key"

_KEY_HEADER = r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
# Each begins with fixed text, which is what keeps the search fast.
_FORMATS = {
    "An AWS access key": r"A[KS]IA[A-Z2-7]{16}(?![^\W_])",
    "An AWS secret key": r"(?i:(?:aws_?secret_?(?:access_?)?|secret_?access_?)key)"
    r"""["']? {0,8}[:=] {0,8}["']?[A-Za-z0-9+/]{40}(?![\w+/])""",
    "A GitHub token": r"gh[opsur]_[A-Za-z0-9]{36,255}(?![^\W_])",
    "A GitHub App's token": r"ghs_\d{1,12}_[\w-]{16,}+(?:\.[\w-]++){0,2}",
    "A fine-grained GitHub token": r"github_pat_\w{70,255}",
    "A GitLab token": r"glpat-[\w-]{20,255}",
    "An Anthropic API key": r"sk-ant-[a-z]{3,5}\d\d-[\w-]{40,255}",
    "An OpenAI API key": r"sk-(?:(?:proj|svcacct|admin)-[\w-]{60,255}|[A-Za-z0-9]{48}\b)",
    "A Slack token": r"xox[abeprs]-\d{8,14}-[A-Za-z0-9-]{20,255}",
    "A Slack webhook": r"hooks\.slack\.com/services/T\w{8,12}/B\w{8,12}/\w{24}",
    "A live Stripe key": r"[rs]k_live_[A-Za-z0-9]{24,255}",
    "A SendGrid key": r"SG\.[\w-]{22}\.[\w-]{43}",
    "A Google client secret": r"GOCSPX-[\w-]{28}",
    "An npm token": r"npm_[A-Za-z0-9]{36}(?![^\W_])",
    "A PyPI token": r"pypi-AgE[\w-]{60,255}",
    "A Hugging Face token": r"hf_[A-Za-z]{34}\b",
    "An Azure storage key": r"AccountKey=(?!Eby8vdM0)[A-Za-z0-9+/]{86}==",  # not the emulator's
    # Code that only recognises keys has the header too, with nothing after it.
    PRIVATE_KEY: _KEY_HEADER
    + r"""(?:[\s"'+,]|\\[rn]){0,80}+[A-Za-z0-9+/]{40,}+"""
    + r"""(?:(?:[\s"'+,]|\\[rn]){1,80}+[\w+/]{16,})?""",
}
CREDENTIALS = {kind: re.compile(pattern, re.ASCII) for kind, pattern in _FORMATS.items()}

IN_URL = re.compile(
    r"://(?P<user>[\w.%-]{0,64}):(?P<value>[^\s:/@'\"]{6,128}+)@(?P<host>[\w.-]{1,255}+)"
)
ASSIGNED = re.compile(
    r"""(?: (?P<signing>secret[_-]?key|(?:jwt|session|cookie)[_-]?secret)
          | passw(?:or)?d | (?<![a-z])(?:pass|pwd) | passphrase | senha | secret | token
          | (?:api|access|private)[_-]?key )
        ["']?[\])]? (?::\ ?str(?:ing)?)? \ {0,8}
        (?: := | => | [:=]
          # The default of an environment variable.
          | (?: \|\| | \?\? | or | (?-i:(?<=[A-Z]["'])),(?:\ ?default=)? )(?=\ {0,8}["'`]) )
        \ {0,8} (?P<quote>["'`]?) (?P<value>[^\s"'`]{8,200}+) (?P=quote)
        (?!\ (?:\|\||\?\?|or)\ ["'`])""",
    re.IGNORECASE | re.VERBOSE,
)
LABEL = re.compile(r"test|secret|passw|token|senha", re.IGNORECASE)
# A template, a path or a reference. A long random key may begin with one of their signs.
NO_PASSWORD = re.compile(r"[<>{}\[\]\\]|^[/.]|^[$%#@].{,40}$|^\$\w+\$|://")
_NAME = re.compile(r"[A-Za-z]+\d?([_.:/-]([A-Za-z]+\d?|\d{1,3}))+|[A-Za-z]+\d")

_TOKENS = (
    *(pattern for kind, pattern in CREDENTIALS.items() if kind != PRIVATE_KEY),
    re.compile(r"eyJ[\w-]{8,255}+\.eyJ[\w-]++\.[\w-]{16,}+", re.ASCII),  # a JSON web token
    re.compile(r"eC1hY2Nlc3MtdG9rZW46[A-Za-z0-9+/]++=*"),  # "x-access-token:" in git's header
)
# Between a key's lines may stand a diff's sign, a line number, a time or a string's quotes.
_KEY_LINES = r"(?>(?:(?!-----).){0,120}?[A-Za-z0-9+/]{40,}+)++(?:(?:(?!-----).){0,120}+-----)?"
_KEY = re.compile(_KEY_HEADER + _KEY_LINES, re.DOTALL)
_KEY_BACKWARDS = re.compile(r"-----(?:KCOLB )?YEK ETAVIRP[A-Z ]{0,20} DNE-----" + _KEY_LINES, re.S)
_BASE64 = re.compile(r"[A-Za-z0-9+/=]{16,}")
_CODE_OR_TEMPLATE = re.compile(r"[(){}<>\[\]|;`\\]|^\$[A-Z_]+$|^\*+$|^(?i:password|secret)$")
_VERSION = re.compile(r"[\^~=v]*\d+\.\d+")
_AS_A_VARIABLE = re.compile(r"[A-Z_]+(=|: )[\w+/=!-]+")
# Without quotes or capitals it may be a name in code, and few of those have two numbers in them.
_AS_A_SETTING = re.compile(r"[\w-]+(=|: )[^.]*\d[A-Za-z]+\d")
_BY_ITSELF = re.compile(
    r"(?:Bearer |Basic |[Aa]uthorization: token |://(?=[\w-]{20,255}+@))(?P<value>[\w+/=.~-]{20,}+)",
    re.ASCII,
)
_SPARED = "\u200b"
_ORDINARY_WORD = re.compile(r".{0,7}|[A-Za-z]{8,15}|-----.*-----")

_own: dict[str, None] = {}


def keep_secret(secrets: Iterable[str]) -> None:
    """From now on this process redacts each line of these too, unless it is a mere word."""
    lines = (line.strip() for secret in secrets for line in re.split(r"\n|\\n", secret))
    _own.update(dict.fromkeys(line for line in lines if not _ORDINARY_WORD.fullmatch(line)))


def redacted(text: str) -> str:
    text = _KEY.sub(_without_key, text)
    if "-----END " in text:  # a quoted log may have lost the key's beginning
        text = _KEY_BACKWARDS.sub(lambda key: _BASE64.sub(REDACTED[::-1], key[0]), text[::-1])[::-1]
    for token in _TOKENS:
        text = token.sub(REDACTED, text)
    for secret in sorted(_own, key=len, reverse=True):
        text = text.replace(secret, REDACTED)
    for guess, without in _GUESSES.items():
        text = guess.sub(without, text)
    return text


def beyond_guessing(text: str) -> str:
    """Marked so that only a sure secret is redacted: a person must see all that they approve."""

    def spare(found: re.Match[str]) -> str:
        is_at_risk = _GUESSES[found.re](found) != found[0]
        return _with_value(found, _SPARED + found["value"]) if is_at_risk else found[0]

    for guess in _GUESSES:
        text = guess.sub(spare, text)
    return text


def redacted_json(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: redacted_json(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(redacted_json, value))
    return redacted(value) if isinstance(value, str) else value


def looks_random(value: str) -> bool:
    """Whether letters and digits are mixed, as they are not in names and labels."""
    is_mixed = re.search(r"\d", value) and re.search("[A-Za-z]", value)
    return bool(is_mixed and not _NAME.fullmatch(value) and not LABEL.search(value))


def _without_key(key: re.Match[str]) -> str:
    return _BASE64.sub(REDACTED, key[0])


def _without_password(url: re.Match[str]) -> str:
    is_an_image = url["host"] == "sha256"
    return url[0] if url["value"] == url["user"] or is_an_image else _without_value(url)


def _without_assigned(pair: re.Match[str]) -> str:
    value = pair["value"]
    is_literal = pair["quote"] or _AS_A_VARIABLE.fullmatch(pair[0]) or _AS_A_SETTING.match(pair[0])
    is_other = NO_PASSWORD.search(value) or _VERSION.match(value)
    return _without_random(pair) if is_literal and not is_other else pair[0]


def _without_random(found: re.Match[str]) -> str:
    return _without_value(found) if looks_random(found["value"]) else found[0]


def _without_value(found: re.Match[str]) -> str:
    is_kept = _SPARED in found["value"] or _CODE_OR_TEMPLATE.search(found["value"])
    return found[0] if is_kept else _with_value(found, REDACTED)


def _with_value(found: re.Match[str], value: str) -> str:
    text, (start, end) = found.string, found.span("value")
    return f"{text[found.start() : start]}{value}{text[end : found.end()]}"


_GUESSES = {IN_URL: _without_password, _BY_ITSELF: _without_random, ASSIGNED: _without_assigned}
