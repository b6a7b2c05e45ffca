"""No socket is opened here: the rules are pure, and the network is a fake."""

from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import pytest
from hypothesis import given
from hypothesis import strategies as st

from odysseus_web_mcp.messages.failures import Code, Failure
from odysseus_web_mcp.messages.settings import Policy
from odysseus_web_mcp.net.addresses import special_use
from odysseus_web_mcp.net.guard import Guard
from odysseus_web_mcp.net.urls import parse_typed_url
from tests.support.pages import article
from tests.support.world import PUBLIC, Response, timed

IANA_IPV4 = """0.0.0.0/8 0.0.0.0/32 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16
    172.16.0.0/12 192.0.0.0/24 192.0.0.0/29 192.0.0.8/32 192.0.0.9/32 192.0.0.10/32 192.0.0.170/31
    192.0.2.0/24 192.31.196.0/24 192.52.193.0/24 192.88.99.0/24 192.168.0.0/16 192.175.48.0/24
    198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 224.0.0.0/4 240.0.0.0/4 255.255.255.255/32"""
IANA_IPV6 = """::/128 ::1/128 ::/96 ::ffff:0:0/96 64:ff9b:1::/48 100::/64 100:0:0:1::/64 2001::/23
    2001::/32 2001:1::1/128 2001:2::/48 2001:3::/32 2001:4:112::/48 2001:10::/28 2001:20::/28
    2001:30::/28 2001:db8::/32 2002::/16 2620:4f:8000::/48 3fff::/20 5f00::/16 fc00::/7 fe80::/10
    fec0::/10 ff00::/8"""
NEIGHBOURS = """1.0.0.0 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 126.255.255.255 128.0.0.0
    169.253.255.255 169.255.0.0 172.15.255.255 172.32.0.0 192.0.1.0 192.0.3.0 192.167.255.255
    192.169.0.0 198.17.255.255 198.20.0.0 223.255.255.255 2000::1 2001:200::1 2001:db9::1 2003::1
    ::ffff:11.0.0.0 64:ff9b::b00:0"""
SPELLINGS = """127.0.0.2 127.2 127.0.2 2130706434 0x7f000002 0x7F.0.0.2 0177.0.0.02 017700000002
    127.0.0.2. %31%32%37.0.0.2 １２７.０.０.２ 127。0。0。2 ⑫7.0.0.2 0 [::] [::1] [0:0:0:0:0:0:0:1]
    [::ffff:127.0.0.2] [::ffff:7f00:2] [::127.0.0.2] [64:ff9b::7f00:2] [2002:7f00:2::]
    localhost LOCALHOST. app.localhost printer.local db.internal 127.0.0.2\\@site.example
    127.0.0.2#@site.example"""


def is_refused(url):
    try:
        Guard(Policy()).check_host(parse_typed_url(url).host)
    except Failure as failure:
        return failure.code is Code.BLOCKED_DESTINATION
    return False


@pytest.mark.parametrize("block", (IANA_IPV4 + " " + IANA_IPV6).split())
def test_both_ends_of_each_special_block_are_refused(block):
    network = ip_network(block)
    assert special_use(network[0])
    assert special_use(network[-1])


@pytest.mark.parametrize("address", NEIGHBOURS.split())
def test_the_addresses_beside_them_are_public(address):
    assert special_use(ip_address(address)) is None


@pytest.mark.parametrize("host", SPELLINGS.split())
def test_every_spelling_of_a_private_host_is_refused(host):
    assert is_refused(f"http://{host}/")


@given(st.sampled_from(IANA_IPV4.split()), st.integers(0, 2**32))
def test_a_special_address_stays_refused_however_it_is_written(block, offset):
    network = ip_network(block)
    number = int(network[offset % network.num_addresses])
    octal = ".".join(f"0{byte:o}" for byte in number.to_bytes(4))
    for host in (number, hex(number), octal, f"[::ffff:{IPv4Address(number)}]"):
        assert is_refused(f"http://{host}/")


@given(st.ip_addresses(v=4))
def test_ipv4_inside_ipv6_is_judged_by_the_ipv4(address):
    for prefix in ("::ffff:", "64:ff9b::"):
        assert special_use(IPv6Address(prefix + str(address))) == special_use(address)
    assert special_use(IPv6Address((0x2002 << 112) | (int(address) << 80)))


@given(st.ip_addresses())
def test_we_are_never_laxer_than_the_standard_library(address):
    assert special_use(address) or address.is_global or address.ipv4_mapped


@given(st.text() | st.text("htps:/\\@[]#?.0127ax%é ").map("http://".__add__))
def test_any_text_is_a_stable_url_or_a_clear_refusal(text):
    try:
        url = parse_typed_url(text)
    except Failure as failure:
        assert failure.code is Code.INVALID_ARGUMENT
    else:
        assert parse_typed_url(str(url)) == url
        assert url.href.isascii()


@pytest.mark.parametrize("answers", [["127.0.0.2"], [PUBLIC, "127.0.0.2"], ["::1", PUBLIC]])
async def test_one_private_answer_refuses_the_name(sim, answers):
    sim.network.dns["site.example"] = answers
    async with sim.running():
        reply = await sim.fetch("http://site.example/")
    assert reply["error"]["code"] == "blocked_destination"
    assert "WEB_MCP_ALLOW_PRIVATE" in reply["error"]["message"]
    assert sim.network.dialled == []


async def test_a_resolver_that_changes_its_answer_gains_nothing(sim):
    answers = iter([[PUBLIC], ["127.0.0.2"]])
    sim.network.dns["site.example"] = lambda: next(answers)
    sim.hosts["site.example"] = Response(article(), headers={"Connection": "close"})
    async with sim.running():
        assert (await sim.fetch("http://site.example/a"))["success"]
        assert sim.network.lookups == ["site.example"]
        second = await sim.fetch("http://site.example/b")
    assert second["error"]["code"] == "blocked_destination"
    assert sim.network.dialled == [(PUBLIC, 80)]


@pytest.mark.parametrize(
    "target",
    ["http://127.0.0.2/", "//inner.example/", "file:///etc/hosts", "http://u:p@site.example/"],
)
async def test_each_redirect_is_checked(sim, target):
    sim.network.dns["inner.example"] = ["127.0.0.2"]
    sim.hosts["site.example"] = Response(status=302, headers={"Location": target})
    async with sim.running():
        reply = await sim.fetch("http://site.example/")
    assert reply["error"]["code"] == "blocked_destination"
    assert sim.network.dialled == [(PUBLIC, 80)]


async def test_a_vpns_stand_in_address_names_the_setting_that_allows_it(sim):
    sim.network.dns["site.example"] = ["198.18.0.7"]
    sim.hosts["site.example"] = Response(article())
    async with sim.running():
        refusal = await sim.fetch("http://site.example/")
    assert "WEB_MCP_ALLOW_PRIVATE=198.18.0.0/15" in refusal["error"]["message"]
    async with sim.running(ALLOW_PRIVATE="198.18.0.0/15"):
        assert (await sim.fetch("http://site.example/"))["success"]


async def test_an_allowed_name_allows_only_itself(sim):
    sim.network.dns = {"wiki.example": ["127.0.0.2"], "other.wiki.example": ["127.0.0.2"]}
    sim.hosts["wiki.example"] = Response(article())
    async with sim.running(ALLOW_PRIVATE="Wiki.example"):
        assert (await sim.fetch("http://wiki.example/"))["success"]
        for url in ("http://other.wiki.example/", "http://127.0.0.2/"):
            assert (await sim.fetch(url))["error"]["code"] == "blocked_destination"


async def test_a_providers_private_address_is_not_open_to_fetches(sim):
    sim.network.dns["searxng.example"] = ["127.0.0.2"]
    sim.hosts["searxng.example"] = Response('{"results": []}')
    async with sim.running():
        assert (await sim.search())["status"] == "empty"
        reply = await sim.fetch("http://searxng.example/search")
    assert reply["error"]["code"] == "blocked_destination"


@pytest.mark.parametrize(
    ("settings", "host", "allowed"),
    [
        ({"BLOCK_DOMAINS": "ads.example"}, "ads.example.", False),
        ({"BLOCK_DOMAINS": "ads.example"}, "x.ads.example", False),
        ({"BLOCK_DOMAINS": "ads.example"}, "roads.example", True),
        ({"BLOCK_DOMAINS": "bücher.example"}, "xn--bcher-kva.example", False),
        ({"ALLOW_DOMAINS": "*.docs.example"}, "v2.docs.example", True),
        ({"ALLOW_DOMAINS": "docs.example"}, "docs.example.evil.example", False),
        ({"ALLOW_DOMAINS": "a.example", "BLOCK_DOMAINS": "b.a.example"}, "b.a.example", False),
    ],
)
async def test_domain_lists(sim, settings, host, allowed):
    sim.hosts[host.rstrip(".")] = Response(article())
    async with sim.running(**settings):
        assert (await sim.fetch(f"http://{host}/"))["success"] is allowed
    assert bool(sim.network.lookups) is allowed


async def test_a_dead_ipv6_address_barely_delays_the_ipv4_one(sim):
    dead = ["2a00:1::1", "2a00:1::2", "2a00:1::3"]
    sim.network.dns["site.example"] = [*dead, PUBLIC]
    sim.network.silent_addresses = set(dead)
    sim.hosts["site.example"] = Response(article())
    async with sim.running():
        reply, seconds = await timed(sim.fetch("http://site.example/"))
    assert (reply["success"], seconds) == (True, 0.2)


async def test_an_unknown_name_is_a_dns_failure(sim):
    async with sim.running():
        reply = await sim.fetch("http://nowhere.example/")
    assert (reply["error"]["code"], reply["error"]["retryable"]) == ("dns_failure", True)
