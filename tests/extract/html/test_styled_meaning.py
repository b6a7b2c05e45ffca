"""Meaning that only a style, a drawing or an attribute carries, and markup that only looks so."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.extract.html.pages import markdown
from tests.extract.html.test_markdown import cases as examples
from tests.extract.html.test_meaning import main_view


@examples(
    by_style=('10<span style="vertical-align: super">6</span> m', "10^6 m"),
    by_class=('10<span class="sup">-3</span> H<span class="sub">2</span>O', "10^-3 H₂O"),
    by_sheet=('<style>.c3{vertical-align:super}</style>x<span class="c1 c3">2</span>', "x^2"),
    by_offset=('x<span style="position:relative;top:-.5em;font-size:75%">n</span>', "x^n"),
    below=('x<span style="position:relative;bottom:-.25em;font-size:.75em">i</span>', "x_i"),
    twice=('x<sup><span style="vertical-align:super">2</span></sup>', "x^2"),
    around_tag=('x<span class="superscript"><sup>2</sup></span>', "x^2"),
    cents=('$19<span class="align-super">99</span>', "$19.99"),
    note=('So<span class="sup"><a href="#n">1</a></span>', "So[1]"),
    subtitle=('Ann <span class="sub">editor</span>', "Ann editor"),
    sentence=('a <span class="super">A very good offer</span>', "a A very good offer"),
)
def test_superscripts_and_subscripts(html, expected):
    assert markdown(f"<p>{html}</p>") == expected


@pytest.mark.parametrize(
    "attribute",
    [
        'class="productPrice_oldPrice__5_zAQ"',
        'class="c-price--lg--old"',
        'class="card_compare-at-price__L7"',
        'class="text-strikethrough"',
        'class="regular-price"',
        'class="was"',
        'class="styles_listPrice__m"',
        'class="product-price__original"',
        'data-a-strike="true"',
        'data-testid="old-price"',
        'data-testid="productListPrice"',
        'class="text-sm md:line-through"',
    ],
)
def test_a_former_price_is_struck_out(attribute):
    html = f'<p><span {attribute}>1.299,00 €</span> <span class="price">999,50 €</span>'
    assert markdown(html) == "~~1.299,00 €~~ 999,50 €"


@pytest.mark.parametrize(
    "html",
    [
        '<span class="regular-price">$20</span>',
        '<span class="original-price">$20</span> <span class="price">$30</span>',
        '<span class="regular-price">$20</span> <span class="price">$2/kg</span>',
        '<span class="list-price">$20</span> <span class="price-saving">$5</span>',
        '<span class="price has-old-price">$20</span>',
        '<span class="price--sold-out price-holder bold-price">$20</span>',
        '<span class="old-price-box"><i>$30</i> <b>$20</b></span>',
    ],
)
def test_a_current_price_is_not(html):
    assert "~~" not in markdown(html)


def test_a_price_with_a_copy_for_screen_readers_is_given_once():
    copies = '<span class="usa-sr-only">$48</span><span aria-hidden="true">$48</span>'
    assert markdown(f'<span data-a-strike="true">{copies}</span>') == "~~$48~~"


@pytest.mark.parametrize(
    "style",
    [
        *("font-size:0", "transform:scale(0)", "opacity:0", "height:0;overflow:hidden"),
        *("color:#fff;background:#fff", "position:absolute;left:10000px"),
    ],
)
@pytest.mark.parametrize("wrapper", ["", 'class="box"'])
def test_a_wrapper_hides_children_that_have_classes(style, wrapper):
    html = f'<div {wrapper} style="{style}"><p class="a"><span class="b">secret</span></p></div>'
    assert markdown(f"<p>shown</p>{html}") == "shown"


@pytest.mark.parametrize(
    "html",
    [
        '<div style="font-size:0"><div class="col-6">kept</div></div>',
        '<div style="font-size:0"><p class="text-base">kept</p></div>',
        '<div class="fade-up" style="opacity:0"><p>kept</p></div>',
        '<div data-w-id="7" style="opacity:0"><p>kept</p></div>',
        '<p class="mt-4" style="opacity:0">kept</p>' * 4,
    ],
)
def test_layouts_and_animations_with_the_same_styles_stay(html):
    assert "kept" in markdown(html)


LINKS = '<ul><li><a href="#{0}">npm</a><li><a href="#{1}">Yarn</a></ul>'
TABS = {
    "titles": '<div><div class="tab-pane" title="npm">A</div>'
    '<div class="tab-pane" title="Yarn" hidden>B</div></div>',
    "data_titles": '<div class="tabs"><section data-title="npm">A</section>'
    '<section data-title="Yarn" hidden>B</section></div>',
    "aria_labels": '<div role="tabpanel" aria-label="npm">A</div>'
    '<div role="tabpanel" aria-label="Yarn">B</div>',
    "icons": '<div role="tablist"><button role="tab" title="npm"><svg></svg></button><button role='
    '"tab"><img alt="Yarn"></button></div><div role="tabpanel">A</div><div role="tabpanel">B</div>',
    "shoelace": '<sl-tab-group><sl-tab slot="nav" panel="b">Yarn</sl-tab><sl-tab slot="nav" '
    'panel="a">npm</sl-tab><sl-tab-panel name="a">A</sl-tab-panel><sl-tab-panel name="b">B'
    "</sl-tab-panel></sl-tab-group>",
    "components": '<x-tabs><x-tab label="npm">A</x-tab><x-tab label="Yarn">B</x-tab></x-tabs>',
    "radios": '<div><input type="radio"><label>npm</label><div class="sd-tab-content">A</div>'
    '<input type="radio"><label>Yarn</label><div class="sd-tab-content">B</div></div>',
    "data_keys": '<ul><li data-tab="y">Yarn<li data-tab="n">npm</ul>'
    '<div data-tab-content="n">A</div><div data-tab-content="y" hidden>B</div>',
    "alpine": """<nav><a href="#" @click.prevent="tab = 'y'">Yarn</a><a href="#" x-on:click="tab"""
    """='n'">npm</a></nav><div x-show="tab === 'n'">A</div><div x-show="tab=='y'" hidden>B</div>""",
    "two_boxes": '<div class="tabs"><div><b>npm</b><b>Yarn</b></div><div><div class="tab-panel">A'
    '</div><div class="tab-panel" hidden>B</div></div></div>',
    "anchors": LINKS.format("a", "b") + '<div id="a">A</div><div id="b" hidden>B</div>',
    "jquery_ui": f'<div id="tabs">{LINKS.format("tabs-1", "tabs-2")}<div id="tabs-1">A</div>'
    '<div id="tabs-2">B</div></div>',
    "in_one_box": f'<div class="tabs">{LINKS.format("a", "b")}<div id="a">A</div>'
    '<div id="b">B</div></div>',
}


@pytest.mark.parametrize("html", TABS.values(), ids=TABS)
def test_each_panel_follows_its_label(html):
    assert "**npm**\n\nA\n\n**Yarn**\n\nB" in main_view(html)
    assert markdown(html).count("npm") == 1


def test_a_panel_that_a_script_fills_says_so():
    html = TABS["anchors"].replace("hidden>B", "hidden>").replace("<ul>", '<ul role="tablist">')
    assert markdown(html).endswith("**Yarn** [Empty until a script loads it]")


def test_contents_tooltips_and_links_to_dialogs_make_no_panels():
    assert "**" not in markdown(LINKS.format("a", "b") + '<div id="a">A</div><div id="b">B</div>')
    tips = '<div class="tab" title="Use npm">npm</div><div class="tab" title="Use Yarn">Yarn</div>'
    assert markdown(tips) == "npm\n\nYarn"
    dialogs = '<div id="a" hidden>secret</div><div id="b" hidden>secret</div>'
    assert "secret" not in markdown(LINKS.format("a", "b") + dialogs)


def cell(drawing):
    table = markdown(f"<table><tr><th>A<th>B<tr><td>x<td><svg>{drawing}</svg></table>")
    return table.rpartition("| x | ")[2].removesuffix(" |")


@examples(
    stroke=('<path d="M5 13l4 4L19 7"/>', "✓"),
    polyline=('<polyline points="20 6 9 17 4 12"/>', "✓"),
    in_circle=('<path d="M9 12l2 2 4-4m6 2a9 9 0 11-18 0 9 9 0 0118 0z"/>', "✓"),
    filled=('<path d="M0 0h24v24H0z"/><path d="M9 16L5 12l-1.5 1.5L9 19 21 7l-1.5-1.5z"/>', "✓"),
    cross=('<path d="M6 18L18 6M6 6l12 12"/>', "✗"),
    lines=('<line x1="18" y1="6" x2="6" y2="18"/><line x1="6" y1="6" x2="18" y2="18"/>', "✗"),
    thick=('<path d="M19 7l-2-2-5 5-5-5-2 2 5 5-5 5 2 2 5-5 5 5 2-2-5-5z"/>', "✗"),
    dash=('<path d="M5 12h14"/>', "–"),
    chevron=('<path d="M19 9l-7 7-7-7"/>', "[icon]"),
    plus=('<path d="M12 4v16m8-8H4"/>', "[icon]"),
    life_buoy=('<path d="M5 5l4 4m6 6l4 4M19 5l-4 4m-6 6l-4 4"/>', "[icon]"),
    diamond=('<path d="M12 2l10 10-10 10L2 12z"/>', "[icon]"),
)
def test_an_unnamed_icon_is_known_by_its_shape(html, expected):
    assert cell(html) == expected


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*"MmLlhVaCz0 ,.-", "1 1", "9" * 400, "1e-999", "4-7"])))
def test_any_path_is_read(pieces):
    assert cell(f'<path d="{"".join(pieces)}"/>') in ("✓", "✗", "–", "[icon]")


def test_a_cell_that_is_only_a_class():
    row = '<tr><td>x<td class="table-yes"><td class="is-unavailable"><td class="col-no">'
    assert markdown(f"<table><tr><th>A<th>B<th>C<th>D{row}</table>").endswith("| x | ✓ | ✗ |  |")


@examples(
    amp=('<amp-vimeo data-videoid="7"></amp-vimeo>', "https://vimeo.com/7"),
    chart=(
        '<script src="//datawrapper.example/a1/embed.js"></script>',
        "//datawrapper.example/a1/",
    ),
)
def test_embeds(html, expected):
    assert markdown(f"<p>a</p>{html}") == f"a\n\n[Embedded: {expected}]"


def test_a_drawn_cross_before_a_list_item():
    assert markdown('<ul><li><svg><path d="M6 18L18 6M6 6l12 12"/></svg> SSO</ul>') == "- ✗ SSO"


@examples(
    signs=('So <img src="a.gif" alt="E = mc^2">.', "So $E = mc^2$."),
    alone=('<img src="a.gif" alt="a^2+b^2=c^2">', "$a^2+b^2=c^2$"),
    variable=('For <img src="a.gif" alt="x_1"> only', "For $x_1$ only"),
    by_file=('So <img src="/img/eq12.png" alt="2n + 1">', "So $2n + 1$"),
    in_words=('<img src="/math/9f.png" alt="x squared">', "![x squared]"),
    in_a_box=('<div><img src="img12.png" alt="F = m a"></div>', "$F = m a$"),
    address=('So <img src="a.gif" alt="9f?s=150&d=mp">', "So ![9f?s=150&d=mp]"),
    photo=('So <img src="formula-1.jpg" alt="Car">', "So"),
)
def test_formula_images_with_plain_alt_text(html, expected):
    assert f"\n\n{expected}\n\n" in main_view(f"<p>{html}</p>")


NOTE = "[Note: See page nine.]"


@examples(
    empty_mark=('<span data-footnote="See page nine."></span> on', f"So {NOTE} on"),
    title=('<sup title="See page nine.">1</sup> on', f"So[1] {NOTE} on"),
    link=('<sup><a href="#" title="See page nine.">1</a></sup>.', f"So[1] {NOTE}."),
    popover=('<a class="footnote" data-content="See <i>page</i> nine.">*</a>', f"So* {NOTE}"),
    named=('<span class="footnote-ref" data-note="See page nine.">1</span>', f"So[1] {NOTE}"),
    by_role=('<span role="doc-footnote" hidden>See page nine.</span>', f"So {NOTE}"),
    by_popover=("<span popover>See page nine.</span>", f"So {NOTE}"),
    only_label=('<sup><a href="#n" title="Jump to footnote 1">1</a></sup>', "So[1]"),
    has_copy=(
        '<sup><a href="#n" title="See page nine.">1</a></sup><p id="n">See page nine.',
        "So[1]\n\nSee page nine.",
    ),
    epub=(
        '<a epub:type="noteref" href="#n">1</a></p><aside epub:type="footnote" id="n" hidden>Ibid.',
        "So[1]\n\nIbid.",
    ),
)
def test_footnotes(html, expected):
    assert markdown(f"<p>So{html}") == expected
