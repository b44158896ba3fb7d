from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.core.errors import GatecrewError
from bot.core.new_app import NewApp
from bot.github.manifest import web_address


def asked(address="crew.example", organisation="acme", name="Crew"):
    return NewApp.asked(address, organisation, name, github="https://github.com")


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (" Crew.Example ", "https://crew.example"),
        ("HTTPS://crew.example:443/", "https://crew.example"),
        ("https://crew.example:8443/webhook", "https://crew.example:8443"),
        ("https://équipe.example", "https://xn--quipe-9ra.example"),
    ],
)
def test_an_address_is_taken_as_people_type_it(typed, meant):
    assert asked(typed).address == meant


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"address": ""}, "Give the public address"),
        ({"address": "ftp://crew.example"}, "Give the public address"),
        ({"address": "http://crew.example"}, "must be https"),
        ({"address": "crew.example/gatecrew"}, "end after its host"),
        ({"address": "me:pass@crew.example"}, "end after its host"),
        ({"address": "http://localhost:8080"}, "tunnel"),
        ({"address": "https://[::1]"}, "tunnel"),
        ({"organisation": ""}, "organisation's name"),
        ({"organisation": "acme/../x"}, "organisation's name"),
        ({"name": " "}, "1 to 34"),
        ({"name": "n" * 35}, "1 to 34"),
    ],
)
def test_what_github_could_not_use_is_refused(changes, words):
    with pytest.raises(GatecrewError, match=words):
        asked(**changes)


@given(st.text() | st.text("ab1.:/[]@?#% "), st.none() | st.just("acme") | st.text())
def test_any_answer_is_refused_or_settled(address, organisation):
    with suppress(GatecrewError):
        app = asked(address, organisation)
        assert app.address.startswith("https://")
        assert app.address.count("/") == 2


@pytest.mark.parametrize(
    ("api", "web"),
    [
        ("https://api.github.com", "https://github.com"),
        ("https://api.acme.ghe.com/", "https://acme.ghe.com"),
        ("https://api.acme.example:8443/api/v3/", "https://api.acme.example:8443"),
    ],
)
def test_the_web_pages_are_found_from_the_api(api, web):
    assert web_address(api) == web
