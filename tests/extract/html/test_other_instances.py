"""Corner cells, scripts, accepted marks, MathJax 2 and hidden notes, as other sites write them."""

import pytest

from tests.extract.html.pages import PARAGRAPHS, PROSE, markdown, read


@pytest.mark.parametrize(
    "corner",
    [
        "<th hidden></th>",
        '<th class="hidden">x</th>',
        '<th class="opacity-0">x</th>',
        "<th class=c>x<style>.c{visibility:hidden}</style></th>",
    ],
)
def test_an_unseen_corner_cell_keeps_its_place(corner):
    text = markdown(f"<table><tr>{corner}<th>A<th>B<tr><th>r<td>1<td>2</table>")
    assert text == "|  | A | B |\n| --- | --- | --- |\n| r | 1 | 2 |"


def test_a_hidden_first_column_leaves_no_corner():
    text = markdown("<table><tr><th hidden>x<th>A<th>B<tr><td hidden>x<td>1<td>2</table>")
    assert text == "| A | B |\n| --- | --- |\n| 1 | 2 |"


def test_numbered_cells_of_a_grid_keep_their_columns():
    head = "".join(f"<div role=columnheader>{name}</div>" for name in "ABC")
    row = "<div role=gridcell>r</div><div role=gridcell aria-colindex=3>1</div>"
    text = markdown(f"<div role=grid><div role=row>{head}</div><div role=row>{row}</div></div>")
    assert text.endswith("| r |  | 1 |")


@pytest.mark.parametrize(
    ("script", "shows"),
    [
        ('byId("m").classList.add("show")', True),
        ('document.querySelectorAll(".late").forEach(e => e.hidden = false)', True),
        ('$(".late").each(function () { $(this).css({display: "block"}) })', True),
        ('m.style["display"] = "block"', True),
        ('byId("m").style.removeProperty("display")', True),
        ('onload = init; function init() { byId("m").style.cssText = "" }', True),
        ('function failed() { byId("m").style.display = "block" }', False),
        ('$(".late").css({display: "none"})', False),
        ('x = byId("m").style.display == "block"', False),
        ('byId("m").setAttribute("style", "display:none")', False),
    ],
)
def test_what_a_script_shows(script, shows):
    page = f'{PROSE * 2}<div id="m" class="late" hidden><p>Later.</p></div>'
    assert ("Later" in markdown(f"{page}<script>{script}</script>")) is shows


@pytest.mark.parametrize(
    ("mark", "is_accepted"),
    [
        ("<span>✓ Best Answer</span>", True),
        ('<svg aria-label="Accepted"></svg>', True),
        ('<i title="Marked as solution"></i>', True),
        ("<b>已采纳</b>", True),
        ("<button><span>Best answer</span></button>", False),
        ("<span hidden>Accepted</span>", False),
        ("<span>12 solutions</span>", False),
    ],
)
def test_an_accepted_mark_in_words(mark, is_accepted):
    posts = [
        f'<div class="answer"><div><a class="author" href="/u/{name}">{name}</a> '
        f'<time datetime="2024-01-03">Jan</time>{mark if name == "bob" else ""}</div>'
        f'<div class="post-body"><p>{text}</p></div></div>'
        for name, text in zip(("al", "bob", "cy"), PARAGRAPHS, strict=False)
    ]
    text = markdown("<h1>Why?</h1>" + "".join(posts))
    assert text.count("· accepted") == text.count("bob · 2024-01-03 · accepted") == is_accepted


MATHML = "<math><msup><mi>x</mi><mn>2</mn></msup></math>"


@pytest.mark.parametrize(
    "formula",
    [
        f'<span class="MathJax_Preview">x2</span>'
        f'<span class="MathJax" data-mathml="{MATHML}">x2</span>',
        f'<span class="MathJax_SVG"><svg></svg><span>{MATHML}</span></span>',
        f'<span class="MathJax">x2</span><script type="math/mml">{MATHML}</script>',
        '<span class="MathJax_PHTML">x2</span><script type="math/tex">x^{2}</script>',
        '<span class="MathJax_Preview">x^{2}</span>',
    ],
)
def test_mathjax_2_gives_each_formula_once(formula):
    assert markdown(f"<p>So {formula} holds.</p>") == "So $x^{2}$ holds."


@pytest.mark.parametrize(
    ("mark", "note"),
    [
        ('<a href="#n">[1]</a>', '<aside id="n" hidden>A note.</aside>'),
        ('<a href="#n">*</a>', '<aside id="n" role="tooltip" hidden>A note.</aside>'),
        ('<sup><a href="#n">1</a></sup>', '<aside hidden><ol><li id="n">A note.</ol></aside>'),
        ('<sup aria-details="n">1</sup>', '<aside id="n" hidden>A note.</aside>'),
    ],
)
def test_a_footnote_in_a_hidden_aside(mark, note):
    page = f"<article>{PROSE}<p>It is so, as the engineers said last year.{{}}</p>{note}</article>"
    assert "A note." in read(page.format(mark)).main.content
    assert "A note." not in markdown(page.format(""))


def spans(name, *parts):
    return f'<span class="{name}">{"".join(parts)}</span>'


def placed(name, **tops):
    parts = [f'<span style="top: {top}em">{spans("mi", x)}</span>' for x, top in tops.items()]
    return spans(name, f"<span>{''.join(parts)}</span>")


@pytest.mark.parametrize(
    ("drawn", "tex"),
    [
        (spans("mjx-msubsup", spans("mjx-base", "x"), spans("mjx-sup", "2")), "x^{2}"),
        (spans("mjx-numerator", "a") + spans("mjx-denominator", "b"), r"\frac{a}{b}"),
        (spans("mjx-msqrt", spans("mjx-surd", "√"), spans("mjx-mi", "x")), r"\sqrt{x}"),
        (placed("msubsup", x=-4, n=-4.4), "x^{n}"),
        (spans("MJXp-msubsup", "x", spans("MJXp-mn MJXp-script", "2")), "x^{2}"),
        (placed("msubsup", x=-4, i=-3.8), "x_{i}"),
        (placed("msubsup", x=-4, n=-4.4, i=-3.8), "x^{n}_{i}"),
        (placed("mfrac", a=-4.6, b=-3.3), r"\frac{a}{b}"),
    ],
)
def test_mathjax_2_with_neither_source_nor_mathml(drawn, tex):
    assert markdown(f"<p>So {spans('MathJax', drawn)} holds.</p>") == f"So ${tex}$ holds."
