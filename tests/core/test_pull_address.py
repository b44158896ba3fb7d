import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.core.errors import GatecrewError
from bot.core.pull_address import parse_pull_address

API = "https://api.git.example"
URL = "https://git.example/acme/shop.js/pull/12"
ENDINGS = ("", "/", "/files", "/commits/4f2a91c", "#discussion_r1", "?w=1", ".diff", ".", "\r\n")


@pytest.mark.parametrize(
    "text",
    [
        *(URL + ending for ending in ENDINGS),
        f" <{URL}>",
        URL.removeprefix("https://"),
        URL.replace("git.example", "WWW.Git.Example"),
    ],
)
@pytest.mark.parametrize("api", [API, f"{API}/", "https://git.example/api/v3"])
def test_it_is_read_as_people_paste_it(text, api):
    assert parse_pull_address(text, api) == ("acme/shop.js", 12)


@pytest.mark.parametrize(
    "text",
    [
        "12",
        f"{URL}x",
        f"{URL} {URL}",
        URL.replace("pull", "issues"),
        URL.replace("shop.js", ".."),
        URL.replace("git.example", "git.example@other.example"),
    ],
)
def test_anything_else_is_refused_with_an_example(text):
    with pytest.raises(GatecrewError, match=r"such as https://git\.example/OWNER"):
        parse_pull_address(text, API)


@given(st.from_regex(r"[a-z]{0,3}\.?git\.example\.?[a-z]{0,3}(:8443)?", fullmatch=True))
def test_only_the_configured_host_is_taken(host):
    if host not in ("git.example", "www.git.example"):
        with pytest.raises(GatecrewError, match="GATECREW_GITHUB_URL"):
            parse_pull_address(URL.replace("git.example", host), API)
