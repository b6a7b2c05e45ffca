"""The fixtures refuse settings that could reach a real provider, before anything starts."""

import pytest

from tests.support.launch import Server, environment
from tests.support.loopback import RealProvider


@pytest.mark.parametrize(
    "settings",
    [
        {"SEARCH_PROVIDER_CHAIN": ""},
        {"SEARCH_PROVIDER_CHAIN": "searxng, DuckDuckGo"},
        {"SEARCH_PROVIDER_CHAIN": "tavily", "SEARXNG_URL": "http://127.0.0.1:1"},
        {"SEARXNG_URL": "http://127.0.0.1.example"},
    ],
)
def test_an_environment_with_a_real_provider_is_refused(settings):
    with pytest.raises(RealProvider):
        environment("data", **settings)


def test_a_server_is_not_started_without_a_chain():
    with pytest.raises(RealProvider):
        Server({}, command=["/no/such/program"])


async def test_a_simulation_needs_a_fake_host_for_each_provider(sim):
    with pytest.raises(RealProvider):
        async with sim.running("bing", BING_URL=""):
            pass
