import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from odysseus_web_mcp.extract.html.page import read_html
from odysseus_web_mcp.messages.failures import Code, Failure
from tests.extract.html.pages import URL, markdown, read, whole


@pytest.mark.parametrize(
    ("source", "limit"),
    [
        ("<div>" * 400_000 + "x" + "</div>" * 400_000, "20,000 elements deep"),
        ("<ul><li>x" * 30_000, "20,000 elements deep"),
        ("".join(f"<b id={n}>x" for n in range(5000)), "2,000 formatting tags"),
        ("".join(f"<p><b id={n}>x" for n in range(3000)), "leaves tags open"),
        ("<p>" + "".join(f"<i id={n}>" for n in range(300)) + "<p>x" * 9000, "leaves tags open"),
    ],
    ids=["divs", "lists", "bold", "bold_paragraphs", "reopened"],
)
def test_markup_that_would_swamp_the_parser_is_refused(source, limit):
    with pytest.raises(Failure, match=limit) as caught:
        read(source)
    assert caught.value.code is Code.TOO_LARGE


@pytest.mark.parametrize(
    "source",
    [
        "<table>" + "".join(f"<tr><td><div><font id={n}>x" for n in range(11_000)),
        "<ul>" + "<li><span>x" * 21_000,
        "<p><font size=2>x" * 3000,
        "<script>" + "'<div>'+" * 30_000 + "</script>x",
    ],
    ids=["cells", "items", "fonts", "script"],
)
def test_sloppy_markup_is_read(source):
    assert markdown(source).endswith("x")


@pytest.mark.parametrize("opening", ["<div>", "<blockquote>", "<ol><li>", "<sup>", "<table><td>"])
def test_deep_nesting_gives_output_of_linear_size(opening):
    content = markdown(f"{opening}x " * 2000)
    assert content.count("x") == 2000
    assert len(content) < 2000 * 40


def test_huge_spans_add_next_to_nothing():
    row = '<tr><td colspan="999999999" rowspan="999999999">a<td colspan="1000">b'
    content = markdown(f"<table><tr><th>A<th>B{row * 500}</table>")
    assert content.count("a") >= 500
    assert len(content) < 60_000


def test_a_ragged_table_is_not_padded_to_a_square():
    content = markdown("<table><tr>" + "<th>h" * 2000 + "<tr><td>x" * 2000)
    assert content.count("x") == 2000
    assert len(content) < 60_000


def test_a_long_menu_of_options_is_cut_in_the_main_view():
    page = read_html("<select>" + "<option>size" * 30_000, "https://a.example/")
    assert page.full.content.count("size") == 30_000
    content = page.main.content
    assert content.endswith("size, …")
    assert len(content) < 400


def test_a_lone_surrogate_is_survived():
    assert markdown("<p>a\ud800b</p>").encode() in (b"ab", "a\ufffdb".encode())


TAGS = "p div span b h2 ul ol li dl dd blockquote pre code table tr td th caption sup del nav"
WORDS = st.from_regex(r"w[a-z]{3,6}", fullmatch=True)
ATTRIBUTES = st.sampled_from(["", "", ' id="a"', ' id="b"', ' colspan="2"', ' rowspan="3"'])


def wrapped(inner):
    element = st.builds(
        lambda tag, attribute, parts: f"<{tag}{attribute}>{''.join(parts)}</{tag}>",
        st.sampled_from(TAGS.split()),
        ATTRIBUTES,
        st.lists(inner, max_size=4),
    )
    return element | st.builds('<a href="/{}">{}</a>'.format, WORDS, inner)


NOISE = [
    "<br>",
    "<!--SECRET-->",
    "<script>SECRET</script>",
    "<i hidden>SECRET</i>",
    "\u200b",
    "|`#",
]
PAGES = st.recursive(WORDS.map(" [{}] ".format) | st.sampled_from(NOISE), wrapped, max_leaves=25)


def check_places(document):
    for text in (document.main, whole(document)):
        for heading in text.headings:
            assert text.content.startswith(f"{'#' * heading.level} {heading.text}", heading.offset)
        assert len({heading.fragment for heading in text.headings}) == len(text.headings)
        for offset in text.anchors.values():
            assert offset == 0 or text.content[offset - 1] == "\n"
        for offset, index in text.link_spots:
            assert 0 <= offset < len(text.content)
            assert index < len(document.links)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(PAGES, max_size=4).map("".join))
def test_every_visible_word_survives_and_nothing_hidden_does(body):
    document = read(body)
    content = whole(document).content
    assert all(word in content for word in body.split() if word.startswith("[w"))
    assert "SECRET" not in content
    assert "\u200b" not in content
    assert all(word in content for word in document.main.content.split() if word.startswith("[w"))
    check_places(document)


SOUP = [f"<{slash}{tag}>" for tag in TAGS.split() for slash in ("", "/")]
SOUP += [
    "<a href=#x>",
    "<a href=/y id=z>",
    "<math>",
    "<svg>",
    "<noscript>",
    "<select>",
    "<button>",
    "¶",
    "x",
]


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.sampled_from(SOUP) | st.text(max_size=4), max_size=40).map("".join))
def test_any_tag_soup_gives_consistent_places(source):
    check_places(read_html(source, URL))


MARKED = "div span p li table tr td button label a sup pre svg iframe time h2 del mjx-container dt"
CLASSES = """comment comment-body username katex katex-html vlist-t mfrac msupsub mtable tabs
    tab-pane dropcap sidenote strike invisible fa-times score line ins mjx-cD800"""
MARKS = ["", "", "role=tab", "role=tabpanel", "hidden", "href=#n", "href=/u/a", "id=n", "src=/a"]
MARKS += ["data-tex=x^2", "srcdoc=x", "type=i", "value=0", "colspan=2", "datetime=2020-01-01"]
MARKS += [f"class={name}" for name in CLASSES.split()]


def test_any_mix_of_meaningful_markup_is_read():
    chance = random.Random(1)

    def markup(depth):
        if not depth or chance.random() < 0.2:
            return chance.choice(["x", "GET", "/a", "~~", " ", "<!---->", "– a", "<img alt=A>"])
        tag, inside = chance.choice(MARKED.split()), [markup(depth - 1) for _ in range(2)]
        return f"<{tag} {' '.join(chance.choices(MARKS, k=2))}>{''.join(inside)}</{tag}>"

    for _ in range(100):
        check_places(read(markup(4) * 2))
