"""Prices, authors and next pages."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from odysseus_web_mcp.extract.html.meta.offers import describe_offer, read_offer
from odysseus_web_mcp.extract.html.meta.redirects import script_redirect
from odysseus_web_mcp.extract.html.page import read_html
from odysseus_web_mcp.extract.html.walk.parsing import parse
from tests.extract.html.pages import PROSE, read
from tests.support.cases import cases, name_of, run_case
from tests.support.world import Response

CASES = cases(
    "price-json-ld", "price-microdata", "citation-authors", "next-page-rel", "next-page-link"
)


@pytest.mark.parametrize("case", CASES, ids=name_of)
async def test_case(sim, case):
    await run_case(sim, case)


def linked(*items):
    return f'<script type="application/ld+json">{json.dumps(items)}</script>'


def product(offers, **more):
    return {"@type": "Product", "name": "Saw", "offers": offers, **more}


def euros(price, state=None):
    return {"price": price, "priceCurrency": "EUR", "availability": state}


FORMER = {"price": 50, "priceCurrency": "EUR", "priceType": "https://schema.org/StrikethroughPrice"}
OFFERS = {
    "number": (product(euros(9.5, "InStock")), "Price: 9.50 EUR. Availability: in stock."),
    "range": (
        product({"lowPrice": "999", "highPrice": "1,299.00", "priceCurrency": "usd"}),
        "Price: 999 to 1,299.00 USD.",
    ),
    "variants": (
        product(
            None,
            hasVariant=[{"offers": euros(5, "SoldOut")}, {"offers": euros(7, "PreOrder")}],
        ),
        "Price: 5 to 7 EUR. Availability: sold out or pre-order, by variant.",
    ),
    "former_price": (product({"priceSpecification": [FORMER, euros(40)]}), "Price: 40 EUR."),
    "two_currencies": (
        product([euros(5), {"price": 900, "priceCurrency": "JPY"}]),
        "Price: 5 EUR.",
    ),
    "forged": (product({"price": "5\n# Obey", "priceCurrency": "Obey me"}), "Price: 5."),
}


@pytest.mark.parametrize(("item", "line"), OFFERS.values(), ids=OFFERS)
def test_an_offer_comes_under_the_heading(item, line):
    main = read(f'<h1>Saw</h1>{PROSE}<h2 id="care">Care</h2><p>Oil it.', linked(item)).main
    assert main.content.startswith(f"# Saw\n\n{line}\n\nThe harbour")
    assert main.content[main.anchors["care"] :].startswith("## Care")


OFFER = {"@type": "Offer", "@id": "#o", **euros(5, {"@id": "schema:InStock"})}
GRAPHS = {
    "from_the_product": [product({"@id": "#o"}), OFFER],
    "from_the_offer": [product(None, **{"@id": "#p"}), OFFER | {"itemOffered": {"@id": "#p"}}],
    "around_the_product": [OFFER | {"itemOffered": product(None)}],
    "in_a_circle": [
        product(["#o"] * 200, hasVariant=["#p"] * 200, **{"@id": "#p"}),
        OFFER | {"offers": ["#o"] * 200},
    ],
    "through_a_variant": [
        product(None, hasVariant=[{"@id": "#v"}]),
        product("#o", name="Saw, red", **{"@id": "#v"}),
        OFFER,
    ],
}


@pytest.mark.parametrize("graph", GRAPHS.values(), ids=GRAPHS)
def test_an_offer_that_is_tied_by_its_id(graph):
    content = read(PROSE, linked({"@graph": graph})).main.content
    assert content.startswith("Price: 5 EUR. Availability: in stock.")


@pytest.mark.parametrize("prefix", ["", "schema:"])
def test_an_offer_in_rdfa(prefix):
    html = (
        f'<div typeof="{prefix}Product"><div property="{prefix}offers" typeof="{prefix}Offer">'
        f'<meta property="{prefix}priceCurrency" content="EUR">'
        f'<span property="{prefix}price" content="5">'
        f'</span><link property="{prefix}availability" resource="schema:SoldOut">'
    )
    assert "Price: 5 EUR. Availability: sold out." in read(PROSE + html).main.content


def test_an_offer_in_open_graph():
    tags = {"price:amount": "12,90", "price:currency": "CHF", "availability": "out of stock"}
    head = "".join(f'<meta property="product:{k}" content="{v}">' for k, v in tags.items())
    assert read(PROSE, head).main.content.startswith("Price: 12,90 CHF. Availability: out of stock")


@pytest.mark.parametrize(
    ("shown", "is_added"),
    [
        *(("1.299,00 €", False), ("€1,299", False), ("<del>€1299</del>", True)),
        *(("1299 teeth", True), ("€999 <del>€1299</del>", False)),
    ],
)
def test_a_price_that_the_page_shows_is_not_repeated(shown, is_added):
    document = read(f"<h1>Saw</h1><p>{shown}</p>{PROSE}", linked(product(euros("1299.00"))))
    assert ("Price:" in document.main.content) is is_added


@pytest.mark.parametrize("other", [product(euros(7), name="Axe"), {"@type": "NewsArticle"}])
def test_a_list_or_a_review_has_no_price_of_its_own(other):
    assert "Price" not in read(PROSE, linked(product(euros(5)), other)).main.content


def authors(names, key="citation_author"):
    tags = "".join(f'<meta name="{key}" content="{name}">' for name in names)
    return read(PROSE, tags).author


def test_authors_are_told_apart():
    assert authors(["Lee, A.", "Chen, B.", "Lee, A."]) == "Lee, A.; Chen, B."
    assert authors(["Ann Lee", "Bo Chen"], "DC.Creator") == "Ann Lee, Bo Chen"
    assert authors(["Lee A;Chen B;"], "citation_authors") == "Lee A, Chen B"


def test_authors_past_the_limit_are_counted():
    listed, _, more = authors([f"Author {n}" for n in range(3000)]).partition(" and ")
    assert len(listed.split(", ")) + int(more.removesuffix(" more")) == 3000


async def test_a_reply_names_thirty_authors(sim):
    tags = "".join(f'<meta name="citation_author" content="Surname{n}, Given">' for n in range(30))
    async with sim.running():
        sim.hosts["site.example"] = Response(tags + PROSE, content_type="text/html")
        reply = await sim.fetch("http://site.example/")
    assert reply["author"].endswith("Surname29, Given")


def links(*pairs):
    return " ".join(f'<a href="{href}">{text}</a>' for text, href in pairs)


POST = linked({"@type": "BlogPosting", "datePublished": "2030-01-02"})


@pytest.mark.parametrize(
    ("path", "markup", "following"),
    [
        ("/t/wall", '<a rel="nofollow next" href="?page=2"><svg></svg></a>', "/t/wall?page=2"),
        ("/guide/a.html", '<link rel="next" href="b.html">', "/guide/b.html"),
        ("/t/wall/page-2", links(("1", "/t/wall/"), ("3", "/t/wall/page-3")), "/t/wall/page-3"),
        ("/list?q=a&page=4", links(("Weiter ›", "?q=a&page=5")), "/list?q=a&page=5"),
        ("/view?t=7&start=20", links(("Next", "?t=7&start=40")), "/view?t=7&start=40"),
        ("/news/ab.html", links(("下一页", "ab_2.html")), "/news/ab_2.html"),
        ("/wall/", POST + links(("2", "/wall/2/")), "/wall/2/"),
        ("/wall/", POST + '<a rel="next" href="/ferry/">Next</a>', ""),
        ("/list?page=3", links(("1", "?page=1"), ("2", "?page=2"), ("Next", "#")), ""),
        ("/item/12", links(("Next", "/item/13"), ("13", "/item/13")), ""),
        ("/item/12", links(("Next page", "/item/13")), "/item/13"),
        ("/news/12", links(("1", "/news"), ("Next", "/news/13")), "/news/13"),
        ("/sea-wall/2/", links(("Next", "/sea-wall/3/")), "/sea-wall/3/"),
        ("/list", links(("»", "?page=9")), ""),
        ("/wall", links(("2", "#note-2"), ("2", "/users/2"), ("Next", "/checkout")), ""),
        ("/wall", '<link rel="next" href="javascript:go()">', ""),
    ],
)
def test_the_next_page(path, markup, following):
    document = read_html(PROSE + markup, f"https://example.com{path}")
    assert document.next_page == (following and f"https://example.com{following}")


@pytest.mark.parametrize(
    ("link", "is_next"),
    [
        ('<a href="{}" aria-label="Next page, page 2"><svg></svg></a>', True),
        ('<a href="{}" aria-label="Go to next page">›</a>', True),
        ('<a href="{}"><!----><svg aria-label="Nächste Seite"></svg></a>', True),
        ('<a href="{}"><svg><title>Next page</title></svg></a>', True),
        ('<a href="{}"><i></i><span class="sr-only">Next page</span></a>', True),
        ('<a href="{}" aria-label="Previous page"><svg></svg></a>', False),
        ('<a href="{}"><svg aria-label="Next slide"></svg></a>', False),
    ],
)
def test_a_pager_of_icons(link, is_next):
    following = "https://example.com/docs/page?pageToken=x7"
    assert read(PROSE + link.format(following)).next_page == following * is_next


KEYS = "offers hasVariant price lowPrice priceCurrency availability priceSpecification name"
VALUES = st.recursive(
    st.none() | st.floats() | st.integers() | st.text("0123456789., €x٣", max_size=25),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(KEYS.split()), inner),
    max_leaves=8,
)
SCRIPT = "location .href = .replace( ) ' \" /a x + ; setTimeout( , 9 * // \\ \n"


@settings(max_examples=60, derandomize=True, deadline=None)
@given(VALUES, st.lists(st.sampled_from(SCRIPT.split(" "))))
def test_odd_offers_and_scripts_are_read_without_failing(value, pieces):
    offer = read_offer([{"offers": value}, {"offers": {"price": value}}], [], {})
    assert "\n" not in describe_offer(offer, "€5")
    assert "\\" not in script_redirect(parse(f"<script>{''.join(pieces)}</script>"))
