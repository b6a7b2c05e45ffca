"""Ordinary markup that looks like an old price, a power, a note, a tab or hidden text."""

import pytest

from tests.extract.html.pages import PROSE, markdown
from tests.extract.html.test_markdown import cases as examples
from tests.extract.html.test_styled_meaning import LINKS, cell

CROSS = '<svg><path d="M6 18L18 6M6 6l12 12"/></svg>'


@pytest.mark.parametrize(
    "html",
    [
        '<ul><li class="price-list__item">Cut $20<li class="price-list__item">Shave $10</ul>',
        '<div class="plan standard price-card">$20</div><div class="basic price-card">$10</div>',
        '<span class="price regular">$20</span> <span class="price child">$10</span>',
        '<span class="price-before-tax">$20</span> <span class="price">$18</span>',
        '<table><tr><th>Close<th>Last<tr><td class="previous-price">12<td class="price">9</table>',
        '<span class="strikePrice">$150</span>',
        '<p class="old-town-price">Tour $20</p>',
        '<span data-testid="regular-price">$20</span>',
        '<span class="hover:line-through">$20</span> <span class="max-md:line-through">$9</span>',
    ],
)
def test_prices_that_hold_are_not_struck(html):
    assert "~~" not in markdown(html)


@examples(
    keyword=('<code><span class="super">super</span>.init()</code>', "`super.init()`"),
    badge=('Ann <span class="badge super">Superhost</span>', "Ann Superhost"),
    small_badge=('Hat<span style="font-size:80%;vertical-align:top">NEW</span>', "HatNEW"),
    unit=('<b>$9</b><span class="sub">/month</span>', "$9/month"),
    cents=('$19<span class="sup">.99</span> <span class="sup">USD</span>', "$19.99 USD"),
    base=('101<span class="sub">2</span>', "101₂"),
    isotope=('of <span class="sup">14</span>C', "of ^14C"),
    power=('2<sup title="to the power of two">2</sup>', "2^2 [Note: to the power of two]"),
    trademark=('Acme<sup title="Registered trademark">®</sup>', "Acme®"),
    tooltip=('See <a class="footnote" href="/t" title="Read our terms">terms</a>', "See terms"),
    after_struck=("<span><s>$35</s></span><span>Today only</span>", "~~$35~~ Today only"),
    slogan=('So <img src="a.jpg" alt="Coffee + Code = Love">', "So ![Coffee + Code = Love]"),
    photo=('So <img src="inline-1.png" alt="Cat">', "So ![Cat]"),
    greek=('So <img src="a.gif" alt="y = sqrt(theta)">', "So $y = sqrt(theta)$"),
)
def test_phrases(html, expected):
    assert markdown(f"<p>{html}</p>") == expected


@pytest.mark.parametrize(
    "html",
    [
        '<h3>Post</h3><div style="max-height:0;overflow:hidden"><p class="a">kept</p></div>',
        '<div style="font-size:0"><span class="a">kept</span><span class="b">too</span></div>',
        '<div style="color:#000;background:#000"><a href="/a">kept</a></div>',
        '<div style="color:#fff;background:#fff"><p class="text-dark">kept</p></div>',
        '<button style="opacity:0px">kept</button>',
        '<div class="entry" style="opacity:0"><p>One</p><p>Two</p><p>kept</p></div>',
    ],
)
def test_text_that_a_reader_sees_or_can_open_stays(html):
    assert "kept" in markdown(PROSE + html)


@pytest.mark.parametrize(
    "html",
    [
        '<input type="checkbox"><label>I agree</label><div class="help-panel">Terms</div>',
        '<div class="tab" title="One">A<p>a</div><div title="Admin" hidden>secret<p>b</div>',
        '<x-tabulator><div title="A">a<p>1</div><div title="B" hidden>secret<p>2</div>',
        LINKS.format("a", "b") + '<div id="a">A</div><div id="b" class="modal" hidden>secret</div>',
        '<p><a href="#" @click="a = 1">Like</a><a href="#" @click="a = 2">Share</a></p><p>A<p>B',
        '<ul><li><a href="/a" @click="shut()">A</a><li><a href="/b" @click="shut()">B</a></ul>'
        '<div x-show="first">One</div><div x-show="second">Two</div>',
    ],
)
def test_forms_tooltips_and_dialogs_are_no_tabs(html):
    text = markdown(html)
    assert "**" not in text
    assert "secret" not in text


@examples(
    star=('<path d="M2 2l8 8M2 10l8-8"/><path d="M6 0v4"/>', "[icon]"),
    boxed_cross=('<path d="M0 0h12v12H0z"/><path d="M2 2l8 8M2 10l8-8"/>', "✗"),
    small_chart=('<polyline points="0 10 10 11 30 10 60 11"/>', "[icon]"),
)
def test_drawings(html, expected):
    assert cell(html) == expected


def test_a_green_arrow_is_no_tick():
    arrow = '<svg class="text-green-500"><path d="M5 15l7-7 7 7"/></svg>'
    assert "| x | [green icon] |" in markdown(f"<table><tr><th>A<th>B<tr><td>x<td>{arrow}</table>")


def test_a_cross_that_closes_a_menu_is_no_mark():
    items = f"<li><button>{CROSS} Close</button><li>{CROSS}<ul><li>Events</ul>"
    assert "✗" not in markdown(f"<ul>{items}</ul>")
