"""Which hosts set-up may reach. Nothing here opens a connection."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.core.errors import GatecrewError
from bot.core.registries import Endpoint, destination, endpoint, is_local, listed


@pytest.mark.parametrize(
    ("address", "allowed", "locally"),
    [
        ("https://a.example/x", True, False),
        ("http://A.example./x", True, False),
        ("https://a.example:22", False, False),
        ("https://sub.a.example", False, False),
        ("https://a.example@other.example", False, False),
        ("https://b.example:8443", True, True),
        ("https://b.example", False, False),
        ("https://c.example", True, False),
        ("http://[::1]:3141", True, True),
    ],
)
def test_what_a_list_allows(address, allowed, locally):
    registries = listed(" a.example,B.example:8443, https://c.example/simple/\n[::1]:3141,")
    target = destination(address)

    assert (registries.allow(target), registries.allow_locally(target)) == (allowed, locally)


@pytest.mark.parametrize(
    "entry", ["*.example", "a:0", "a:99999", "a:b", "ftp://a", "[", "::1", "a;b", "http://u:pw@"]
)
def test_an_entry_that_is_no_host_is_an_error(entry):
    with pytest.raises(GatecrewError, match="GATECREW_REGISTRIES") as error:
        listed(f"a.example,{entry}")
    assert "pw" not in str(error.value)


@pytest.mark.parametrize(
    "address", ["127.9.9.9", "::1", "::ffff:127.0.0.1", "0.0.0.0", "::", "169.254.7.7", "fe80::7%a"]
)
def test_loopback_and_the_link_are_local(address):
    assert is_local(address, own=[])


def test_of_other_addresses_only_the_hosts_own_are_local():
    addresses = ["10.0.0.1", "::ffff:10.0.0.1", "10.0.0.2"]

    assert [is_local(address, ["10.0.0.1"]) for address in addresses] == [True, True, False]


@given(st.lists(st.sampled_from([*"a1.:[]@/%`\n é", "http://", "::1", ":80"])).map("".join))
def test_an_endpoint_reads_back_as_itself_and_holds_no_markup(text):
    if found := endpoint(text):
        assert isinstance(found, Endpoint)
        assert endpoint(str(found)) == found
        assert not set(str(found)) & set("`@/ \n")
