import pytest

from tests.extract.html.pages import markdown, read


def cases(**named):
    return pytest.mark.parametrize(("html", "expected"), named.values(), ids=named.keys())


@cases(
    headings=("<h1>A</h1><p>b</p><h3>C <em>d</em></h3>", "# A\n\nb\n\n### C d"),
    heading_in_parts=("<h2><div>Step 1</div><div>Mix</div></h2>", "## Step 1 Mix"),
    heading_with_break=("<h2>One<br>two</h2>", "## One two"),
    heading_permalink=('<h2>Use<a href="#use">¶</a></h2>', "## Use"),
    heading_by_role=('<div role="heading" aria-level="3">Use</div>', "### Use"),
    heading_as_image=('<h1><img alt="Acme"></h1>', "# Acme"),
    false_heading=("<p># not a heading</p>", "\\# not a heading"),
    false_fence=("<p>```</p><p>after</p>", "\\```\n\nafter"),
    line_break=("<p>a<br>b<br> <br>c</p>", "a\nb\n\nc"),
    nested_list=("<ul><li>a<ol><li>b<li>c</ol><li>d</ul>", "- a\n  1. b\n  2. c\n- d"),
    list_numbers=('<ol start="9"><li>a<li>b<li value="20">c</ol>', "9. a\n10. b\n20. c"),
    reversed_list=("<ol reversed><li>a<li>b</ol>", "2. a\n1. b"),
    item_paragraphs=("<ol><li><p>a</p><p>b</p><li>c</ol>", "1. a\n\n   b\n2. c"),
    two_lists=("<ul><li>a</ul><ul><li>b</ul>", "- a\n\n- b"),
    task_list=('<ul><li><input type="checkbox" disabled checked> done</ul>', "- [x] done"),
    quote=("<blockquote><p>a<br>b</p><p>c</p></blockquote>", "> a\n> b\n>\n> c"),
    nested_quote=("<blockquote>a<blockquote>b</blockquote></blockquote>", "> a\n>\n> > b"),
    list_in_quote=("<blockquote><ul><li>a<li>b</ul></blockquote>", "> - a\n> - b"),
    definitions=("<dl><dt>A<dd>one<dd>two<dt>B<dd>three</dl>", "A\n: one\n: two\n\nB\n: three"),
    details=("<details><summary>Why?</summary>Because.</details>", "Why?\n\nBecause."),
    options=("<select><option>S<option>M</select>", "S, M"),
)
def test_structure(html, expected):
    assert markdown(html) == expected


@cases(
    link_text_only=('<p>See <a href="/x">the guide</a>.</p>', "See the guide."),
    styled_inside_word=("<p>un<b>believ</b><i>able</i></p>", "unbelievable"),
    drop_cap=("<p><span>O</span><span>nce</span></p>", "Once"),
    letters_in_spans=("<p><span>N</span><span>A</span><span>SA</span></p>", "NASA"),
    touching_labels=("<p><span>Price</span><span>$5</span><b>Sold</b></p>", "Price $5 Sold"),
    dotted_name=("<dt><span>os.</span><span>PathLike</span></dt>", "os.PathLike"),
    touching_links=('<p><a href="/a">one</a><a href="/b">two</a></p>', "one two"),
    price_in_parts=("<p><i>$</i><i>19</i><i>.</i><i>99</i></p>", "$19.99"),
    blocks_apart=("<div>one</div><div>two</div>", "one\n\ntwo"),
    japanese=("<p><span>東京</span><span>タワー</span></p>", "東京タワー"),
    ruby=("<p><ruby>漢<rp>(</rp><rt>kan</rt><rp>)</rp></ruby>字</p>", "漢字"),
    soft_breaks=("<p>hy&shy;phen<wbr>ation&nbsp;rule</p>", "hyphenation rule"),
    code_span=("<p>Call <code>f(<b>x</b>)</code>.</p>", "Call `f(x)`."),
    code_with_tick=("<p>Type <code>a`b</code></p>", "Type `` a`b ``"),
    old_price=("<p><del>$9</del> $5</p>", "~~$9~~ $5"),
    powers=("<p>10<sup>6</sup> e<sup>i + 1</sup> m<sup>-2</sup></p>", "10^6 e^(i + 1) m^-2"),
    ordinal_and_sign=("<p>1<sup>st</sup> Acme<sup>®</sup></p>", "1st Acme®"),
    cents=("<p>$19<sup>99</sup></p>", "$19.99"),
    subscripts=("<p>H<sub>2</sub>O x<sub>i</sub></p>", "H₂O x_i"),
    footnote=('<p>In 1999<sup><a href="#n1">1</a></sup>.</p>', "In 1999[1]."),
    footnote_inside_out=('<p>So<a href="#n1"><sup>2</sup></a></p>', "So[2]"),
    footnote_back_link=('<ol><li>Ibid. <a href="#r1">↩</a></ol>', "1. Ibid."),
    image=('<img src="a.png" alt="Sales doubled in May">', "[Figure: Sales doubled in May]"),
    idle_images=('<p>a<img alt="IMG_2041.jpg"><img alt="Company logo"><img alt=""></p>', "a"),
    emoji_image=('<p>Done <img alt="🎉"></p>', "Done 🎉"),
)
def test_inline_text(html, expected):
    assert markdown(html) == expected


@cases(
    indentation=(
        '<pre><code class="language-python">'
        "def f():\n\tif x:\n        y  =  1\n\n    z\n</code></pre>",
        "```python\ndef f():\n\tif x:\n        y  =  1\n\n    z\n```",
    ),
    first_line_indented=("<pre>\n    a\n  b</pre>", "```\n    a\n  b\n```"),
    language_on_wrapper=(
        '<div class="highlight-rust"><div class="highlight"><pre>x</pre></div></div>',
        "```rust\nx\n```",
    ),
    fence_inside=("<pre>```\nx\n```</pre>", "````\n```\nx\n```\n````"),
    in_a_list=(
        "<ol><li>Run<pre>a\n  b</pre><li>Rest</ol>",
        "1. Run\n\n```\na\n  b\n```\n\n2. Rest",
    ),
    copy_buttons=(
        "<div><button><span>Copy</span></button><pre><button>📋</button>ls</pre></div>",
        "```\nls\n```",
    ),
    inline_numbers=(
        '<pre><span class="linenos">1</span>a\n<span class="linenos">2</span>  b</pre>',
        "```\na\n  b\n```",
    ),
    gutter_cell=(
        "<table><tr><td><pre>1\n2</pre><td><pre>a\n  b</pre></table>",
        "```\na\n  b\n```",
    ),
    numbers_as_output=("<pre>1\n2\n3</pre>", "```\n1\n2\n3\n```"),
    lines_as_elements=(
        "<pre><div>a</div><div></div><div>  b</div></pre>",
        "```\na\n\n  b\n```",
    ),
    lines_with_newlines=(
        '<pre><span class="line">a</span>\n<span class="line"></span>\n'
        '<span class="line">  b</span></pre>',
        "```\na\n\n  b\n```",
    ),
    lines_with_breaks=(
        '<pre><span class="token-line">a<br></span><span class="token-line"> b<br></span></pre>',
        "```\na\n b\n```",
    ),
    lines_as_rows=(
        '<table class="js-file-line-container">'
        '\n<tr>\n  <td class="blob-num">1</td>\n  <td>a</td>\n'
        '</tr>\n<tr>\n  <td class="blob-num">2</td>\n  <td>  b</td>\n</tr></table>',
        "```\na\n  b\n```",
    ),
    without_pre=("<div><code>a<br>&nbsp;&nbsp;b</code></div>", "```\na\n  b\n```"),
    markup_as_text=("<pre>&lt;b&gt; &amp;&amp; c</pre>", "```\n<b> && c\n```"),
)
def test_code(html, expected):
    assert markdown(html) == expected


@cases(
    plain=(
        "<table><tr><th>A<th>B<tr><td>x | y<td>1<br>2</table>",
        "| A | B |\n| --- | --- |\n| x \\| y | 1 2 |",
    ),
    caption=(
        "<table><caption>Tides</caption><tr><th>A<th>B<tr><td>1<td></table>",
        "Tides\n\n| A | B |\n| --- | --- |\n| 1 |  |",
    ),
    spans=(
        '<table><tr><th>A<th>B<th>C<tr><td rowspan="2">x<td colspan="2">y<tr><td>1<td>2</table>',
        "| A | B | C |\n| --- | --- | --- |\n| x | y | y |\n| x | 1 | 2 |",
    ),
    stacked_header=(
        '<table><tr><th rowspan="2">Port<th colspan="2">Tide<tr><th>low<th>high'
        "<tr><td>Oban<td>1<td>4</table>",
        "| Port | Tide low | Tide high |\n| --- | --- | --- |\n| Oban | 1 | 4 |",
    ),
    names_and_values=(
        "<table><tr><th>Mass<td>2 kg<tr><th>Size<td>M</table>",
        "|  |  |\n| --- | --- |\n| Mass | 2 kg |\n| Size | M |",
    ),
    unseen_corner=(
        '<table><tr><th class="sr-only">Plan<th>Free<tr><td>Seats<td>1</table>',
        "|  | Free |\n| --- | --- |\n| Seats | 1 |",
    ),
    rich_cells=(
        '<table><tr><th>A<th>B<tr><td><pre>f()</pre><td><img alt="Yes"></table>',
        "| A | B |\n| --- | --- |\n| `f()` | ![Yes] |",
    ),
    icon_cells=(
        "<table><tr><th>A<th>B<tr><td>x<td><svg></svg>"
        '<span class="sr-only">Included</span></table>',
        "| A | B |\n| --- | --- |\n| x | Included |",
    ),
    layout=(
        "<table><tr><td>Menu<td><h1>Title</h1><p>Text</p><tr><td>a<td>b</table>",
        "Menu\n\n# Title\n\nText\n\na\n\nb",
    ),
    one_column=("<table><tr><td>a<tr><td>b</table>", "a\n\nb"),
    data_inside_layout=(
        "<table><tr><td>a<td><table><tr><th>A<th>B<tr><td>1<td>2</table><tr><td>b<td>c</table>",
        "a\n\n| A | B |\n| --- | --- |\n| 1 | 2 |\n\nb\n\nc",
    ),
)
def test_tables(html, expected):
    assert markdown(html) == expected


@cases(
    katex=(
        '<p>So <span class="katex"><span class="katex-mathml"><math><semantics><mi>x</mi>'
        '<annotation encoding="application/x-tex">x^2</annotation></semantics></math></span>'
        '<span class="katex-html" aria-hidden="true">x2</span></span>.</p>',
        "So $x^2$.",
    ),
    mathjax_script=(
        '<span class="MathJax_Preview">a</span><span class="MathJax">ab</span>'
        '<script type="math/tex; mode=display">a_b</script>',
        "$$a_b$$",
    ),
    wikipedia=(
        '<span class="mwe-math-element"><span style="display: none"><math alttext="{\\displaystyle '
        'E=mc^{2}}"></math></span><img alt="{\\displaystyle E=mc^{2}}"></span>',
        "$E=mc^{2}$",
    ),
    bare_mathml=(
        "<math><mfrac><mn>1</mn><msup><mi>x</mi><mn>2</mn></msup></mfrac></math>",
        "$\\frac{1}{x^{2}}$",
    ),
    image=('<img class="latex" alt="\\sqrt{2}">', "$\\sqrt{2}$"),
    source_in_text=("<p>\\(a_1 * b_2\\)</p>", "\\(a_1 * b_2\\)"),
)
def test_maths(html, expected):
    assert markdown(html) == expected


def test_a_table_built_of_roles_is_a_table():
    def row(role, *cells):
        return (
            '<div role="row">' + "".join(f'<div role="{role}">{c}</div>' for c in cells) + "</div>"
        )

    rows = row("columnheader", "Plan", "Seats", "Price") + row("cell", "Pro", "", "$5")
    wanted = "| Plan | Seats | Price |\n| --- | --- | --- |\n| Pro |  | $5 |"
    assert markdown(f'<div role="table">{rows}</div>') == wanted


def test_a_box_of_text_to_copy_is_a_listing():
    assert markdown("<textarea readonly>a &lt;b\n  c</textarea>") == "```\na <b\n  c\n```"


def test_a_masked_address_is_unmasked():
    masked = bytes([84, *(byte ^ 84 for byte in b"ann@example.com")]).hex()
    assert markdown(f'Ask <a data-cfemail="{masked}">[hidden]</a>.') == "Ask ann@example.com."
    assert markdown('Ask <a data-cfemail="zz">[hidden]</a>.') == "Ask [hidden]."


def test_a_custom_element_splits_no_sentence():
    assert markdown("<p><my-time>Today</my-time> it <x-b><b>rains</b></x-b>.") == "Today it rains."


def test_a_long_table_is_one_table_with_its_spans_links_and_anchors():
    def row(n):
        port = {999: '<td rowspan="3">Oban', 1000: "", 1001: ""}.get(n, "<td>Oban")
        return f'<tr id="r{n}"><td>{n}{port}<td>{"<a href=/late>late</a>" * (n == 2400)}'

    rows = "".join(map(row, range(2500)))
    document = read(f"<p>Before</p><table><tr><th>Day<th>Port<th>{rows}</table><p>After</p>")
    lines = [f"| {n} | Oban | {'late' * (n == 2400)} |" for n in range(2500)]
    table = "\n".join(["| Day | Port |  |", "| --- | --- | --- |", *lines])
    assert document.main.content == f"Before\n\n{table}\n\nAfter"
    assert document.main.anchors["r1500"] == len("Before\n\n")
    assert [offset for offset, _ in document.main.link_spots] == [
        document.main.content.index("late")
    ]


@cases(
    bare=("<tr><td> a\n b\u200b <th class=n>c|d<td>", "| a b | c\\|d |  |\n"),
    short=("<tr><td>a", "| a |  |  |\n"),
    blank=("<tr><td><td> <td>", ""),
    hidden_row=("<tr class=hidden><td>a<td>b<td>c", ""),
    hidden_cell=("<tr><td>a<td class=invisible>b<td>c", "| a |  | c |\n"),
    struck=("<tr><td>a<td class=old-price>b<td>c", "| a | ~~b~~ | c |\n"),
    icon=("<tr><td>a<td class=yes><td>c", "| a | ✓ | c |\n"),
    markup=("<tr><td>a<td>b<sup>2</sup><td>c", "| a | b^2 | c |\n"),
    span=("<tr><td rowspan=2>a<td>b<td>c<tr><td>d<td>e", "| a | b | c |\n| a | d | e |\n"),
)
def test_a_row_far_down_a_long_table_is_written_as_any_other(html, expected):
    row, line = "<tr><td>1<td>2<td>3", "| 1 | 2 | 3 |\n"
    written = markdown(f"<table><tr><th>A<th>B<th>C{row * 1005}{html}{row}</table>") + "\n"
    assert written == f"| A | B | C |\n| --- | --- | --- |\n{line * 1005}{expected}{line}"


def test_a_long_layout_table_stays_prose():
    rows = "".join(f"<tr><td>Post {n}" for n in range(2100))
    assert markdown(f"<table>{rows}</table>") == "\n\n".join(f"Post {n}" for n in range(2100))


def test_icons_in_a_comparison_become_ticks_and_crosses():
    table = (
        '<table><tr><th>Feature<th>Free<th>Pro<tr><td>Export<td><i class="fa fa-times"></i>'
        '<td><div><svg class="icon-check"><path/></svg></div><tr><td>Help'
        '<td><span class="check hidden"></span><td><div class="checkmark"></div></table>'
    )
    assert markdown(table).endswith("| Export | ✗ | ✓ |\n| Help |  | ✓ |")


def test_line_numbers_with_generated_classes_go_and_printed_numbers_stay():
    code = ["if a:", "", "    b()"]
    lines = "".join(
        f'<div><span class="css-1x">{n}</span><div class="css-2y">{line}</div></div>'
        for n, line in enumerate(code, 1)
    )
    assert markdown(f"<pre>{lines}</pre>") == "```\nif a:\n\n    b()\n```"
    styled = lines.replace("</span>", "</span><style>.css-2y{opacity:1}</style><!-- -->", 1)
    assert markdown(f"<pre>{styled}</pre>") == "```\nif a:\n\n    b()\n```"
    assert markdown("<pre>1\na\n2\nb</pre>") == "```\n1\na\n2\nb\n```"
    assert markdown("<pre><div>1</div><div>2</div></pre>") == "```\n1\n2\n```"
