import gzip

import pytest

from odysseus_web_mcp.extract.html.page import read_html
from odysseus_web_mcp.messages.documents import Quality
from odysseus_web_mcp.text.characters import is_clean, strip_invisible
from tests.extract.html.pages import FOOTER, NAV, PARAGRAPHS, PROSE, URL, markdown, read
from tests.support.shared_data import DATA, needs_data


@pytest.mark.parametrize(
    "html",
    [
        "<!-- secret -->",
        "<script>secret()</script>",
        "<style>.secret {}</style>",
        "<template><p>secret</p></template>",
        "<p hidden>secret</p>",
        '<p style="color: red; DISPLAY : none">secret</p>',
        '<p style="visibility:hidden">secret</p>',
        '<p style="font-size:0">secret</p>',
        '<p style="opacity: 0;">secret</p>',
        '<div style="opacity:0"><p>secret</p></div>',
        '<p style="position:absolute;left:-9999px">secret</p>',
        '<p style="height:0;overflow:hidden">secret</p>',
        '<p style="color:#fff;background:#fff">secret</p>',
        '<p style="position:absolute;left:-999px">secret</p>',
        '<p style="transform: scale(0)">secret</p>',
        '<p style="clip-path: inset(50%)">secret</p>',
        '<p style="font-size:0"><span>secret</span></p>',
        "<textarea>secret</textarea>",
        '<p class="sr-only">secret</p>',
        '<p class="d-none">secret</p>',
        '<style>.x, #y { display: none }</style><p class="a x">secret</p><p id="y">secret</p>',
        "<dialog>secret</dialog>",
        '<input type="hidden" value="secret">',
        "<pre><span hidden>secret</span></pre>",
        f"<div hidden>secret {' '.join(PARAGRAPHS)}</div><script>go()</script>",
    ],
)
def test_hidden_text_never_shows(html):
    assert markdown(f"<p>shown</p>{html}") == "shown"


@pytest.mark.parametrize(
    "html",
    [
        '<div role="tabpanel" hidden>kept</div>',
        '<div class="tab-pane" style="display:none">kept</div>',
        '<div hidden="until-found">kept</div>',
        '<button aria-controls="a"></button><p></p><div id="a" hidden>kept</div>',
        '<button aria-expanded="false"></button><div class="hidden">kept</div>',
        '<div data-part="collapsible-text" class="css-1k0" hidden>kept</div>',
        "<details>kept</details>",
        '<p class="hidden md:block">kept</p>',
        '<p aria-hidden="true">kept</p>',
        '<p style="opacity:0;transform:translateY(9px)">kept</p>',
        '<p style="opacity:0.9;font-size:0.8em">kept</p>',
        '<div style="font-size:0"><p style="font-size:1rem">kept</p></div>',
        '<style>@media print { .x { display: none } }</style><p class="x">kept</p>',
        '<style>.x { display: none } .x.on { display: block }</style><p class="x">kept</p>',
        '<my-card><template shadowrootmode="open"><p>kept</p></template></my-card>',
        "<noscript><p>kept</p></noscript>",
    ],
)
def test_what_a_reader_can_see_or_open_stays(html):
    assert markdown(html) == "kept"


@pytest.mark.parametrize(
    "toggle",
    [
        "<button><span>Is it safe?</span><svg></svg></button>",
        "<h3>Is it safe?</h3>",
        "<span>It is… <a>Read more</a></span>",
    ],
)
def test_what_a_question_or_read_more_opens_stays(toggle):
    assert "kept" in markdown(f'<div>{toggle}<div class="hidden"><p>kept</p></div></div>')


def test_a_question_in_running_text_opens_nothing():
    assert "secret" not in markdown("<h2>Why?</h2><p hidden>secret</p><p>Why?<p hidden>secret")


def test_a_hidden_page_is_read_even_beside_a_long_notice():
    notice = f"<div>{PROSE}</div>".replace("the", "our")
    page = f'<div style="display:none"><h1>Sea wall</h1>{PROSE * 2}</div><script>show()</script>'
    assert PARAGRAPHS[0] in markdown(notice + page)


def test_the_short_cut_for_clean_text_lets_nothing_invisible_through():
    clean = "".join(filter(is_clean, map(chr, range(0x110000))))
    assert strip_invisible(clean) == clean
    assert [character for character in clean if character.isspace()] == [" "]


def test_invisible_characters_go_and_joiners_that_spell_stay():
    smuggled = "a\u200bb\u202ec\x07d\U000e0041\ufeff\u200d"
    assert markdown(f"<p>{smuggled}</p><pre>{smuggled}</pre>") == "abcd\n\n```\nabcd\n```"
    assert read("", f"<title>{smuggled}</title>").title == "abcd"
    assert markdown("<p>می\u200cخواهم 👩\u200d🔬</p>") == "می\u200cخواهم 👩\u200d🔬"


def test_a_streamed_segment_takes_the_place_of_its_skeleton():
    document = read(
        f'{NAV}<main><h1>Tides</h1><!--$?--><template id="B:0"></template><p>Loading…</p><!--/$-->'
        f'<p>The end.</p></main>{FOOTER}<div hidden id="S:0">{PROSE}</div>'
        '<script>$RC("B:0","S:0")</script>'
    )
    assert document.main.content == "\n\n".join(["# Tides", *PARAGRAPHS, "The end."])
    assert document.quality is Quality.GOOD


@pytest.mark.parametrize(
    "hidden",
    [f'<div id="late" hidden>{PROSE}</div>', f"<div hidden><article>{PROSE}</article></div>"],
)
def test_an_article_hidden_behind_a_skeleton_is_content(hidden):
    document = read(f'{NAV}<div class="skeleton"></div>{hidden}<script>swap("late")</script>')
    assert document.main.content == "\n\n".join(PARAGRAPHS)
    assert document.quality is Quality.GOOD


def test_a_noscript_copy_is_content_and_its_nagging_is_not():
    document = read(
        '<div id="app"></div><noscript>Please enable JavaScript.</noscript>'
        f'<noscript>{PROSE}</noscript><script src="/app.js"></script>'
    )
    assert document.main.content == "\n\n".join(PARAGRAPHS)
    assert document.quality is Quality.GOOD


@needs_data
def test_the_posts_of_a_real_forum_are_read_from_noscript():
    source = gzip.decompress((DATA / "wcxb-dev" / "html" / "0557.html.gz").read_bytes()).decode()
    document = read_html(source, URL)
    assert document.quality is Quality.GOOD
    assert "What is a forum?" in document.main.content
    assert len(document.main.content) > 5000
