"""Each kind of page again, in the markup and languages of other generators."""

import json

import pytest

from odysseus_web_mcp.extract.html.page import read_html
from tests.extract.html.pages import FOOTER, NAV, PARAGRAPHS, SENTENCES, markdown, read

NAMES = ("anna", "boris", "chie")
OPENING = f"<h1>Wall</h1><p>{PARAGRAPHS[0]}</p><p>{PARAGRAPHS[1]}</p>"


def repeated(post):
    return markdown("".join(post.format(n=n, who=NAMES[n], text=SENTENCES[n]) for n in range(3)))


@pytest.mark.parametrize("day", ["3. Mär 2025", "03 мар 2025", "3 de enero de 2025"])
def test_a_post_has_its_own_date_and_not_the_day_of_joining(day):
    text = repeated(
        '<div class="post"><dl><dt><a class="username" href="/u/{who}">{who}</a><dd>Seit 01.01.2010'
        f'</dl><p>{day}, 10:15</p><div class="post-body">{{text}}</div></div>'
    )
    assert f"## boris · {day}\n" in text


def test_a_post_with_a_plainly_named_body():
    post = '<div class="post"><p><b class="author">{who}</b></p><div class="content">{text}</div>'
    assert "## chie\n" in repeated(post + "</div>")


def test_entries_with_their_own_headings_are_no_thread():
    text = repeated(
        '<section><h2>Version 2.{n}</h2><a href="/users/{who}">{who}</a>'
        '<div class="markdown-body">{text}</div></section>'
    )
    assert "## Version 2.1" in text
    assert "## boris" not in text


@pytest.mark.parametrize(
    ("price", "shown"), [("1'299.00", "1299.00"), (12.345, "12.345"), (0.004, "0.004")]
)
def test_a_price_is_neither_cut_nor_rounded(price, shown):
    data = json.dumps({"@type": "Product", "offers": {"price": price, "priceCurrency": "CHF"}})
    head = f'<script type="application/ld+json">//<![CDATA[\n{data}\n//]]></script>'
    assert f"Price: {shown} CHF." in markdown(OPENING, head)


@pytest.mark.parametrize(
    ("link", "target"),
    [('<a href="?page=4">Další</a>', "4"), ('<a href="?page=2">Next page</a>', "")],
)
def test_the_next_page_is_a_later_one_whatever_its_label(link, target):
    assert read_html(OPENING + link, "https://example.com/l?page=3").next_page[-1:] == target


@pytest.mark.parametrize(
    ("script", "redirects"),
    [
        ("setTimeout(\"location.href='/n'\", 1000)", True),
        ('(function(){location.replace(location.origin + "/n")})()', True),
        ('map.location = "/n"', False),
    ],
)
def test_script_redirects(script, redirects):
    assert read(f"<script>{script}</script>").refresh_url.endswith("/n") == redirects


@pytest.mark.parametrize(
    ("main", "quality"),
    [
        ("<h1>Hoppla! Diese Seite gibt es nicht mehr</h1>", "not_found"),
        ("<h1>Такой страницы не существует</h1>", "not_found"),
        (OPENING.replace("Wall", "Peugeot 404 - a classic"), "good"),
        (OPENING.replace("Wall", "Access denied") + f"<p>{PARAGRAPHS[2]}</p>", "good"),
        (f"{OPENING}<form><textarea></textarea>Confirm you are not a robot</form>", "good"),
        (f"{OPENING}<p>Sign in to see your price</p>", "good"),
        (f'{OPENING}<ul><li><a href="/x">新しい港</a> 有料記事</li></ul>', "good"),
        (f"{OPENING}<p>Para seguir leyendo, suscríbete</p>", "partial"),
        (f"{OPENING}<div>Daten werden geladen …</div>", "partial"),
        (f'{OPENING}<div hx-get="/rows" hx-trigger="load"></div>', "partial"),
    ],
)
def test_quality(main, quality):
    page = f'{NAV}<main>{main}</main>{FOOTER}<script src="/app.js"></script>'
    assert read(page).quality.value == quality


@pytest.mark.parametrize(
    ("body", "wanted"),
    [
        ('<pre><span class="r">a</span><span class="r">  b</span></pre>', "a\n  b"),
        (
            '<div class="fragment"><div class="line">a</div><div class="line">  b</div></div>',
            "a\n  b",
        ),
        ('<style>.p .o{text-decoration:line-through}</style><p class="p"><b class="o">9', "~~9~~"),
        ("<style>ol ol{list-style:lower-roman}</style><ol><li>a<ol><li>b", "i. b"),
        ('<p>x <i>1</i><span class="sr-only">/</span><i>2</i>', "1/2"),
        ('<pre class="linenos">tide --all</pre>', "tide --all"),
        ('<p>So <img class="equation" src="e.gif" alt="y=2x">', "$y=2x$"),
        ('<video controls><track src="a.vtt"><source src="/v.mp4"></video>', "/v.mp4"),
        ('<table><tr><th>A<th>B<tr><td>x<td><svg class="text-red-500"></svg></table>', "| x | ✗ |"),
        ('<p style="position:absolute;top:1200px">far down</p>', "far down"),
    ],
)
def test_meaning_in_markup(body, wanted):
    assert wanted in markdown(body)


@pytest.mark.parametrize("style", ["color:rgba(0,0,0,0)", "transform:translateX(-9999px)"])
def test_a_wrapper_hides_children_that_have_classes(style):
    assert "unseen" not in markdown(f'{OPENING}<div style="{style}"><p class="a">unseen</p></div>')
