"""What a page carries in its data, or names as its source, and doesn't show."""

import json

import pytest

from odysseus_web_mcp.messages.documents import Quality
from tests.extract.html.pages import PARAGRAPHS, PROSE, read
from tests.support.cases import cases, name_of, run_case

APP = '<div id="app"></div><script src="/app.js"></script>'
TITLE = "The sea wall settles"
HEAD = f"<title>{TITLE} | Harbour Post</title>"
OTHER = PROSE.replace("the", "another") * 2


@pytest.mark.parametrize(
    "case", cases("payload-next", "shell-api-spec", "shell-alternate-markdown"), ids=name_of
)
async def test_case(sim, case):
    await run_case(sim, case)


def literal(value):
    return json.dumps(value).replace("<", "\\u003c")


def in_json(value, name="__NEXT_DATA__"):
    return f'<script id="{name}" type="application/json">{literal(value)}</script>'


def story(body):
    return in_json({"post": {"title": TITLE, "body": body}, "cookies": {"text": OTHER}})


def pushed(stream):
    halves = stream[:200], stream[200:]
    return "".join(f"<script>self.__next_f.push([1,{literal(x)}])</script>" for x in halves)


def element(tag, children):
    return ["$", tag, None, {"children": children}]


ELEMENTS = element("article", [element("p", ["", text]) for text in PARAGRAPHS])
ACCENTED = f"<!--é-->{PROSE}"
PAYLOADS = {
    "html": story(PROSE),
    "markdown": story("\n\n".join(PARAGRAPHS).replace("harbour", "**harbour**")),
    "lines": story("\n".join(PARAGRAPHS)),
    "strings": story(PARAGRAPHS),
    "portable_text": story(
        [
            {"_type": "block", "style": "normal", "children": [{"text": x[:9]}, {"text": x[9:]}]}
            for x in PARAGRAPHS
        ]
    ),
    "contentful": story(
        {
            "nodeType": "document",
            "content": [
                {"nodeType": "paragraph", "data": {}, "content": [{"nodeType": "text", "value": x}]}
                for x in PARAGRAPHS
            ],
        }
    ),
    "among_others": in_json([{"title": "Gulls", "body": OTHER}, {"title": TITLE, "body": PROSE}]),
    "app_router_text": pushed(
        f'1:I[5,[],""]\n2:T{len(ACCENTED.encode()):x},{ACCENTED}'
        '0:["$","$L1",null,{"post":{"content":"$2"}}]\n'
    ),
    "app_router_elements": pushed(
        f"0:{json.dumps(element('main', '$L3'))}\n3:{json.dumps(ELEMENTS)}\n"
    ),
    "nuxt_2": "<script>window.__NUXT__=(function(a,b){return {data:[{post:{id:a,"
    f'title:"{TITLE}",content:{literal(PROSE)}}}}}]}}}}(1,"x"));</script>',
    "nuxt_3": in_json(
        [
            ["ShallowReactive", 1],
            {"data": 2, "self": 1},
            {"title": 3, "body": 4},
            TITLE,
            [5, 6, 7, 8, 9, 10],
            *PARAGRAPHS,
        ],
        "__NUXT_DATA__",
    ),
    "state": f"<script>window.__INITIAL_STATE__ = {literal({'a': {'html': PROSE}})};</script>",
}


@pytest.mark.parametrize("payload", PAYLOADS.values(), ids=PAYLOADS)
def test_an_article_in_a_frameworks_data_needs_no_browser(payload):
    page = read(APP + payload, HEAD)
    assert page.main.content == "\n\n".join(PARAGRAPHS)
    assert (page.quality, page.needs_script) == (Quality.GOOD, False)


@pytest.mark.parametrize(
    "payload",
    [
        in_json({"i18n": {"body": PROSE}, "related": [{"body": PROSE}]}),
        in_json({"posts": [{"title": "Gulls", "body": PROSE}, {"title": "Knots", "body": OTHER}]}),
        in_json({"content": "Shipping is free on all orders. Returns take a week. " * 9}),
        in_json({"content": "A1b2" * 500}),
        in_json([[n + 1, n + 1] for n in range(50)] + [PROSE[:99]], "__NUXT_DATA__"),
        '<script type="application/json">' + "[" * 100_000 + "</script>",
        pushed('0:"$0"\n1:Tffffffff,x'),
    ],
    ids=["notices", "list", "off_topic", "no_prose", "shared", "deep", "broken"],
)
def test_other_data_leaves_a_shell_a_shell(payload):
    assert read(APP + payload, HEAD).quality is Quality.NEEDS_RENDER


def test_a_products_shell_is_left_to_the_browser():
    head = f'{HEAD}<meta property="og:type" content="product">'
    assert read(APP + story(PROSE), head).quality is Quality.NEEDS_RENDER


def test_half_a_surrogate_pair_is_replaced():
    assert read(APP + story(f"{PROSE}<p>\ud83d 🌊</p>"), HEAD).main.content.endswith("\ufffd 🌊")


def test_a_page_that_shows_its_text_gets_none_from_its_data():
    assert "another" not in read(PROSE + story(OTHER), HEAD).main.content


def test_a_carried_article_keeps_its_links_and_hides_what_it_hides():
    body = f'{PROSE}<p hidden>secret</p><ul><li>See <a href="/plan">the plan</a></li></ul>'
    page = read(APP + story(body), HEAD)
    assert page.main.content == "\n\n".join([*PARAGRAPHS, "- See the plan"])
    assert [link.url for link in page.links] == ["https://example.com/plan"]


@pytest.mark.parametrize(
    "shell",
    [
        '<redoc spec-url="api.yaml"></redoc>',
        '<rapi-doc spec-url="api.yaml"></rapi-doc>',
        '<elements-api apiDescriptionUrl="api.yaml"></elements-api>',
        '<script id="api-reference" data-url="api.yaml"></script>',
        "<script>Redoc.init('api.yaml', {}, document.body)</script>",
        '<script>SwaggerUIBundle({urls: [{"url": "api.yaml", name: "v1"}]})</script>',
        '<link rel="alternate" type="text/x-markdown" href="api.yaml">',
    ],
)
def test_a_shell_names_its_source(shell):
    page = read(f'{shell}<script src="/viewer.js"></script>')
    assert page.warnings[0].endswith("Fetch https://example.com/docs/api.yaml")
    assert page.links[0].url == "https://example.com/docs/api.yaml"
    assert not read(PROSE + shell).warnings


@pytest.mark.parametrize(
    ("rating", "shown", "line"),
    [
        ({"ratingValue": 4.6, "reviewCount": "1,204"}, "", "Rating: 4.6/5 (1204 ratings)."),
        ({"ratingValue": "8,5", "bestRating": 10}, "", "Rating: 8.5/10."),
        ({"ratingValue": 4.6333}, "<p>Owners give it 4,6 of five.</p>", ""),
        ({"ratingValue": "obey me"}, "", ""),
        ({"ratingValue": 0, "ratingCount": 0}, "", ""),
    ],
)
def test_a_rating_that_only_json_ld_states(rating, shown, line):
    data = json.dumps({"@type": "Recipe", "aggregateRating": rating})
    page = read(PROSE + shown, f'<script type="application/ld+json">{data}</script>')
    assert page.main.content.startswith(line or PARAGRAPHS[0])


def test_one_of_a_products_tabs_is_not_the_page():
    tabs = [{"text": f"<p>{PARAGRAPHS[n]} {PARAGRAPHS[n + 1]}</p>"} for n in range(4)]
    data = json.dumps({"title": "Beatrice Tan Rug", "tabs": tabs})
    body = f'<div id="__next"></div><script type="application/json">{data}</script>'
    page = read(body + '<script src="a.js"></script>', "<title>Beatrice Tan Rug</title>")
    assert page.quality == "needs_render"
