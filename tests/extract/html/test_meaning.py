"""Meaning that is in the markup and not in the text, as common generators write it."""

from urllib.parse import quote

import pytest

from odysseus_web_mcp.extract.html.page import read_html
from tests.extract.html.pages import PARAGRAPHS, PROSE, URL, markdown, read, templated
from tests.extract.html.test_markdown import cases as examples
from tests.support.cases import cases, name_of, run_case

CASES = """tabs-labels tabs-hidden-panel icon-cells-svg icon-cells-img icon-cells-aria
    cell-with-listing invisible-cell diff-lines list-letters list-values struck-price
    code-line-spans code-line-divs code-no-extra-lines code-hover-cards katex-html-only
    katex-source-in-attribute formula-images formula-in-address shown-by-script embed-gist
    embed-srcdoc embed-iframe thread-forum thread-answers thread-issue
    api-method guard-hidden-text drop-cap ruby-readings"""


@pytest.mark.parametrize("case", cases(*CASES.split()), ids=name_of)
async def test_case(sim, case):
    await run_case(sim, case)


def main_view(inside):
    page = templated(f"<article><h1>Sea wall</h1>{PROSE}{inside}<p>{PARAGRAPHS[0][::-1]}</article>")
    return read(page).main.content


TABS = {
    "docusaurus": '<div><ul role="tablist"><li role="tab">npm<li role="tab">Yarn</ul><div>'
    '<div role="tabpanel">A</div><div role="tabpanel" hidden>B</div></div></div>',
    "bootstrap": '<ul class="nav nav-tabs"><li><a href="#a">npm</a><li><a href="#b">Yarn</a></ul>'
    '<div class="tab-content"><div id="a">A</div><div id="b" class="d-none">B</div></div>',
    "toggles": '<ul><li><a data-toggle="tab" href="#a">npm</a><li><a data-toggle="tab" href="#b">'
    'Yarn</a></ul><div id="a">A</div><div id="b" hidden>B</div>',
    "sphinx_tabs": '<div role="tablist"><button role="tab" aria-controls="a">npm</button>'
    '<button role="tab" id="t">Yarn</button></div><div id="a" role="tabpanel">A</div>'
    '<div aria-labelledby="t" role="tabpanel" hidden>B</div>',
    "starlight": '<starlight-tabs><div><ul role="tablist"><li><a role="tab" href="#a">npm</a>'
    '<li><a role="tab" href="#b"><i class="sr-only">x</i>Yarn</a></ul></div>'
    '<div id="a" role="tabpanel">A</div>'
    '<div id="b" role="tabpanel" hidden>B</div></starlight-tabs>',
    "vitepress": '<div class="tabs"><input type="radio"><label>npm</label><input type="radio">'
    '<label>Yarn</label></div><div class="blocks"><div class="language-sh active">A</div>'
    '<div class="language-sh">B</div></div>',
    "unnamed": "<div><div><button>npm</button> <button>Yarn</button></div><section>A</section>"
    '<section class="hidden">B</section></div>',
}


@pytest.mark.parametrize("html", TABS.values(), ids=TABS)
def test_each_panel_follows_its_label(html):
    assert markdown(html) == "**npm**\n\nA\n\n**Yarn**\n\nB"


def test_tabs_stay_in_the_main_view():
    assert "**npm**\n\nA\n\n**Yarn**\n\nB" in main_view(TABS["bootstrap"])


def test_buttons_that_are_no_tabs_show_nothing_hidden():
    buttons = "<div><button>Yes</button><button>No</button></div>"
    assert markdown(f"{buttons}<p>a</p><p hidden>secret</p><p>b</p>") == "Yes No\n\na\n\nb"


@examples(
    touching=("<p><span>GET</span><span>/a</span></p>", "GET /a"),
    before_text=("<h3><span>post</span>/a</h3>", "### post /a"),
    in_blocks=("<div>DELETE</div><div><code>/a/{id}</code></div>", "DELETE `/a/{id}`"),
    only_a_word=("<div>Post</div><div>Share</div>", "Post\n\nShare"),
)
def test_method_labels(html, expected):
    assert markdown(html) == expected


@examples(
    sprite=('<svg><use href="/i.svg#icon-check"></use></svg>', "✓"),
    lucide=('<div><span><svg class="lucide lucide-x"><path/></svg></span></div>', "✗"),
    material_ui=('<svg data-testid="CloseIcon"><path/></svg>', "✗"),
    ligature=('<span class="material-icons">done</span>', "✓"),
    file_name=('<img src="/img/yes.png?v=2">', "✓"),
    minus=('<i class="bi bi-dash"></i>', "–"),
    own_words=('<i class="fa-check grey" title="Nicht enthalten"></i>', "Nicht enthalten"),
    spoken_wins=('<svg class="check"></svg><span class="sr-only">Non</span>', "Non"),
    checkbox=('<input type="checkbox" checked disabled>', "✓"),
    before_text=('<i class="fa fa-times"></i>Add-on', "✗ Add-on"),
    layout_classes=('<div class="gap-x-2 no-wrap"></div>', ""),
    hidden_label=('<span hidden title="secret"></span>', ""),
)
def test_icon_cells(html, expected):
    table = markdown(f"<table><tr><th>A<th>B<tr><td>x<td>{html}</table>")
    assert table.endswith(f"| x | {expected} |")


@pytest.mark.parametrize(
    "cell", ['<td class="invisible">s', '<td style="opacity:0">s', "<td></td><td hidden>s"]
)
def test_a_cell_keeps_its_column_if_it_keeps_its_space(cell):
    table = markdown(f"<table><tr><th>A<th>B<th>C<tr><td>x{cell}<td>z</table>")
    assert table.endswith("| x |  | z |")


def test_rows_with_listings_name_their_columns():
    table = (
        '<table><tr><th>Clé<th>Exemple<tr><td rowspan="2">a<td><pre>if x:\n  y</pre>'
        "<tr><td>aucun</table>"
    )
    assert markdown(table) == "Clé: a\nExemple:\n```\nif x:\n  y\n```\n\nClé: a\nExemple: aucun"


@examples(
    expressive_code=(
        '<div class="ec-line"><div>a</div></div><div class="ec-line highlight del"><div>b</div>'
        '</div><div class="ec-line highlight ins"><div>c</div></div>',
        " a\n-b\n+c",
    ),
    diff_by_tags=("<del>a</del>\n<ins>b</ins>\nc <ins>d</ins>", "-a\n+b\n c d"),
    diff_with_signs=(
        '<span class="token deleted">-a</span>\n<span class="token inserted">+b</span>\n c',
        "-a\n+b\n c",
    ),
    chroma=(
        '<span style="display:flex"><span style="user-select:none">1</span><span>a\n</span></span>'
        '<span style="display:flex"><span style="user-select:none">2</span> b\n</span>',
        "a\n b",
    ),
    data_line=("<span data-line>a</span><span data-line> b</span>", "a\n b"),
    tooltip=('<span class="tooltip">f<span class="tooltiptext">int</span></span>()', "f()"),
    tooltip_role=('f<span role="tooltip">int</span>()', "f()"),
    hidden=('a<span style="font-size:0">; rm -r x</span>', "a"),
)
def test_listings(html, expected):
    assert markdown(f"<pre><code>{html}</code></pre>") == f"```\n{expected}\n```"


def stack(kind, *rows, below=True):
    inside = "".join(f'<span><span class="pstrut"></span>{row}</span>' for row in rows)
    table = f'<span class="vlist-r"><span class="vlist">{inside}</span></span>'
    return f'<span class="{kind}"><span class="vlist-t{" vlist-t2" * below}">{table}</span></span>'


def katex(inside):
    return f'<span class="katex"><span class="katex-html">{inside}</span></span>'


def glyphs(text):
    return "".join(f'<mjx-mi><mjx-c class="mjx-c{ord(c):X}"></mjx-c></mjx-mi>' for c in text)


@examples(
    subscript=(katex("x" + stack("msupsub", "i")), "$x_{i}$"),
    both_scripts=(katex("x" + stack("msupsub", "i", "2")), "$x_{i}^{2}$"),
    root=(katex(stack("mord sqrt", stack("mfrac", "b", "", "a"), "")), r"$\sqrt{\frac{a}{b}}$"),
    limits=(
        katex(stack("mop op-limits", '<span class="sizing">i</span>', "∑", "n")),
        "$∑_{i}^{n}$",
    ),
    accent=(katex(stack("mord accent", "x", "ˉ", below=False)), r"$\bar{x}$"),
    matrix=(
        katex(f'<span class="mtable">{stack("col", "a", "c")}{stack("col", "b", "d")}</span>'),
        r"$\begin{matrix}a & b \\ c & d\end{matrix}$",
    ),
    display=(f'<span class="katex-display">{katex("x")}</span>', "$$x$$"),
    mathjax=(
        f"<mjx-container><mjx-msup>{glyphs('𝑥')}<mjx-script>{glyphs('2')}</mjx-script></mjx-msup>",
        "$x^{2}$",
    ),
    mathjax_svg=(
        '<mjx-container><svg><g data-mml-node="mfrac"><g><use data-c="31"/></g>'
        '<g><use data-c="1D45B"/></g><rect/></g></svg></mjx-container>',
        r"$\frac{1}{n}$",
    ),
    wordpress=(f'<p><img src="/latex.php?latex=a+{quote("+")}+b&bg=fff">', "$a + b$"),
    codecogs=('<p><img src="/png.image?\\dpi{110}a+b&space;c">', "$a+b c$"),
    alt_only=('<img src="/_images/9f.png" alt="\\alpha_{1}">', r"$\alpha_{1}$"),
    gloves=('<p>a<img src="/latex.jpg?w=3"><img src="/math?width=3">', "a"),
    switch=('<div data-math="katex"><p>a</p><p>b</p></div>', "a\n\nb"),
)
def test_formulas(html, expected):
    assert markdown(html) == expected


@examples(
    sphinx=('<ol class="upperroman simple" start="4"><li>x<li>y</ol>', "IV. x\nV. y"),
    by_style=('<ol style="list-style: lower-latin" start="26"><li>x<li>y</ol>', "z. x\naa. y"),
    on_the_item=('<ol><li type="A">x<li>y</ol>', "A. x\n2. y"),
    numbered_ul=('<ul style="list-style-type:decimal"><li>x</ul>', "1. x"),
    lacking=('<ul><li><i class="fa fa-check"></i>x<li><i class="fa fa-xmark"></i>y', "- x\n- ✗ y"),
    struck_by_class=('<p><span class="text-sm line-through">9 €</span> 5 €', "~~9 €~~ 5 €"),
    struck_by_sheet=(
        '<style>.alt{text-decoration:line-through}</style><p><b class="alt">9</b> 5',
        "~~9~~ 5",
    ),
    struck_blocks=("<del><p>a</p><p>b</p></del><p>c", "~~a~~\n\n~~b~~\n\nc"),
    struck_twice=('<div style="text-decoration-line:line-through"><s>a</s></div>', "~~a~~"),
    sidenote=(
        '<p>So<span class="sidenote">See page nine.</span> on.',
        "So [Note: See page nine.] on.",
    ),
    hidden_note=(
        '<p>So<span class="footnote-content" hidden>Voir page neuf.</span>.',
        "So [Note: Voir page neuf.].",
    ),
    cited_note=('<p>So<sup><a href="#x">1</a></sup><p id="x" hidden>1 Ibid.', "So[1]\n\n1 Ibid."),
    floated_cap=('<p><span style="display:block;float:left">E</span>s war', "Es war"),
    block_cap=('<div class="dropcap">E</div><p>s war', "Es war"),
    picture_cap=('<p><img src="e.png" alt="E">s war', "Es war"),
    frame=(
        '<iframe title="Map [1]" src="//m.example/1"></iframe>',
        "[Embedded: Map (1), //m.example/1]",
    ),
    video=('<video controls><source src="/a.mp4">No video</video>', "[Embedded: /a.mp4]"),
    no_embeds=(
        '<p>a<iframe src="/t" width="1"></iframe><video autoplay src="/bg.mp4"></video>'
        '<iframe hidden srcdoc="secret"></iframe>',
        "a",
    ),
)
def test_lists_notes_and_embeds(html, expected):
    assert markdown(html) == expected


def test_a_cited_note_and_an_embed_stay_in_the_main_view():
    page = templated(
        f'<article><h1>Sea wall</h1>{PROSE}<iframe src="/chart"></iframe>'
        f'<p>{PARAGRAPHS[1][:80]}<sup><a href="#n1">1</a></sup> {PARAGRAPHS[2][9:]}</article>'
    )
    notes = (
        '<footer><ol><li id="n1"><a href="/s">Survey</a><li><a href="/o">Other</a></ol></footer>'
    )
    content = read(page + notes).main.content
    assert "[Embedded: /chart]" in content
    assert content.endswith("1. Survey")


@pytest.mark.parametrize(
    ("script", "shows"),
    [
        ('$(function () { $("#late").fadeIn(); });', True),
        ("const el = document.querySelector('#late');\nel.hidden = false;", True),
        ('window.onload = () => { byId("late").removeAttribute("hidden") }', True),
        ('form.onsubmit = function () { $("#late").show(); }', False),
        ('if (failed) $("#late").show();', False),
        ('document.getElementById("late").style.display = "none";', False),
    ],
)
def test_text_that_a_script_shows_on_loading(script, shows):
    page = f'{PROSE * 2}<div id="late" hidden><p>Später.</p></div><script>{script}</script>'
    assert ("Später" in markdown(page)) is shows


@pytest.mark.parametrize(
    "tag", ['<script src="a.js"/>', "<title/>", "<textarea />", '<div class="hidden"/>', "<pre/>"]
)
def test_a_self_closed_element_of_xhtml_swallows_nothing(tag):
    source = f'<html xmlns="http://www.w3.org/1999/xhtml"><body>{tag}<p>a</p><script>b</script>'
    assert read_html(source, URL).main.content == "a"


def test_a_slash_before_an_end_tag_is_ignored_as_in_a_browser():
    source = '<html xmlns="http://www.w3.org/1999/xhtml"><p>a</p><div hidden/>secret</div>'
    assert read_html(source, URL).main.content == "a"
