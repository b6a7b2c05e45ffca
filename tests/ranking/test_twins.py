import pytest

from odysseus_web_mcp.ranking.twins import twin_key

PAGE = "https://a.example/Doc_(x)?id=1&v=2"


@pytest.mark.parametrize(
    "twin",
    [
        "http://WWW.a.example.:80/Doc_(x)/?id=1&v=2#part",
        "https://a.example/Doc_%28x%29?v=2&id=1",
        "https://a.example/%44oc_(x)?utm_source=s&id=1&gclid=g&v=2&fbclid=f&msclkid=m&",
        f"{PAGE}#/",
    ],
)
def test_twins(twin):
    assert twin_key(twin) == twin_key(PAGE)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (PAGE, PAGE.replace("Doc", "doc")),
        (PAGE, PAGE.replace("id=1", "id=2")),
        (PAGE, PAGE.replace("a.example", "docs.a.example")),
        (PAGE, PAGE.replace("a.example", "a.example:8443")),
        (PAGE, PAGE.replace("&", "%26")),
        (PAGE, f"{PAGE}&ref=main"),
        (f"{PAGE}#/one", f"{PAGE}#/two"),
        ("https://a.example/a/b", "https://a.example/a%2Fb"),
        ("https://a.example/?x=1&x=2", "https://a.example/?x=2&x=1"),
        ("not a url", "nor this \ud800"),
    ],
    ids=ascii,
)
def test_distinct_pages(one, other):
    assert twin_key(one) != twin_key(other)
