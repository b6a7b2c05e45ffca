import pytest

from odysseus_web_mcp.net.secret_urls import may_hold_secret
from odysseus_web_mcp.net.urls import parse_url
from tests.support.world import Response


@pytest.mark.parametrize(
    "target",
    [
        "/gone?access_token=T",
        "/f?X-Amz-Signature=ab",
        "/f?page=2&unheard_of=word",
        "/f?id=9f8e7d",
        "/f?9f8e7d",
        "/f?t=qzhwkfmb",
        "/f?p=1;token=x",
        "/f?u=https%3A%2F%2Fb.example%2F%3Ftoken%3Dx",
        "/cart;jsessionid=AB",
        "/d/1BxiMVs0XRA5nFMd/edit",
        "/f/123e4567-e89b-12d3-a456-426614174000",
        "/password-reset/plain",
        "/users/ann%40b.example",
        "/f/830271649503817",
    ],
)
def test_what_may_hold_a_secret(target):
    assert may_hold_secret(parse_url(f"https://a.example{target}"))


@pytest.mark.parametrize(
    "target",
    [
        "/",
        "/2019/05/the-secret-garden.html",
        "/docs/v2.1/HttpClient",
        "/wiki/M%C3%BCnchen_(Stadt)",
        "/index.php?title=Main_Page&page=2",
        "/?p=1234#access_token=never-sent",
    ],
)
def test_what_does_not(target):
    assert not may_hold_secret(parse_url(f"https://a.example{target}"))


async def test_the_archive_is_not_offered_a_token(sim):
    sim.hosts["a.example"] = Response("Not here", 404)
    async with sim.running():
        for host in ("a.example", "gone.example"):
            reply = await sim.fetch(f"http://{host}/gone?access_token=T")
            assert reply["exit_code"] and "archive.org" not in str(reply)
