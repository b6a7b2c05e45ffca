import pytest

from odysseus_web_mcp.messages.documents import Quality
from tests.extract.html.pages import FOOTER, NAV, PARAGRAPHS, PROSE, SENTENCES, read, templated

CLUTTER = ["We use cookies", "Weather", "Tweet", "Ten things", "inbox", "All rights reserved"]


def main_of(content, head="<title>Sea wall | Harbour Post</title>"):
    document = read(templated(content), head)
    assert [text for text in CLUTTER if text in document.main.content] == []
    assert all(text in document.full.content for text in CLUTTER)
    return document.main.content


def missing(content, wanted):
    return [text for text in wanted if text not in content]


def test_an_article_comes_without_its_surroundings_or_comments():
    comments = "".join(
        f'<li class="comment"><div class="comment-author">reader{n}</div><div class="comment-body">'
        f"<p>Opinion {n}: I have said for years that somebody ought to look at that wall.</p></div>"
        for n in range(5)
    )
    content = main_of(
        f'<article class="post"><h1>Sea wall</h1><div class="entry-content">{PROSE}</div></article>'
        f'<div id="comments"><h2>5 comments</h2><ol class="comment-list">{comments}</ol></div>'
    )
    assert missing(content, PARAGRAPHS) == []
    assert "Opinion" not in content


def test_documentation_keeps_its_headings_code_tables_and_short_lines():
    sections = "".join(
        f'<section id="s{n}"><h2>Step {n}</h2><p>{paragraph}</p><p>Run:</p>'
        f'<div class="highlight"><pre>tide --station {n}</pre></div>'
        f"<table><tr><th>Flag<th>Default<tr><td>-{n}<td>off</table>"
        f'<ul><li>note {n}<li><a href="/api/{n}">tide.api{n}</a></ul></section>'
        for n, paragraph in enumerate(PARAGRAPHS)
    )
    content = main_of(f'<main class="docs"><h1>Sea wall</h1>{sections}</main>')
    for n in range(len(PARAGRAPHS)):
        wanted = [f"## Step {n}", f"Run:\n\n```\ntide --station {n}\n```", f"| -{n} | off |"]
        assert missing(content, [*wanted, f"- note {n}\n- tide.api{n}"]) == []


def test_a_thread_keeps_every_post():
    posts = [*PARAGRAPHS[:3], "Thanks, that fixed it!", *PARAGRAPHS[3:]]
    thread = "".join(
        f'<div class="post"><div class="post-user"><a href="/u/{n}">sailor{n}</a></div>'
        f'<div class="post-body"><p>{post}</p></div></div>'
        for n, post in enumerate(posts)
    )
    assert missing(main_of(f'<h1>Sea wall</h1><div class="thread">{thread}</div>'), posts) == []


def test_a_product_keeps_its_price_and_specifications():
    content = main_of(
        '<div class="product"><h1>Tide clock</h1><div class="price">€49.00</div>'
        f'<button class="add">Add to cart</button><div class="description"><p>{PARAGRAPHS[0]}</p>'
        f'<p>{PARAGRAPHS[1]}</p></div><table class="specs"><tr><th>Width<td>21 cm'
        "<tr><th>Battery<td>AA</table></div>",
        '<title>Tide clock</title><meta property="og:type" content="product">',
    )
    assert missing(content, ["€49.00", PARAGRAPHS[0], "| Width | 21 cm |"]) == []


def test_an_event_keeps_its_date_and_place():
    content = main_of(
        '<div class="event"><h1>Sea wall</h1><div class="when">14 March 2031, 19:00</div>'
        f'<div class="where">Town hall, Oban</div><div class="text">{PROSE}</div></div>'
    )
    assert missing(content, ["14 March 2031, 19:00", "Town hall, Oban"]) == []


def test_a_described_figure_stays():
    alt = "Chart: the wall sank 4 cm between 2019 and 2030"
    content = main_of(
        f'<article><h1>Sea wall</h1>{PROSE}<figure><img alt="{alt}"></figure>'
        f"<p>{SENTENCES[3]} {SENTENCES[0]}</p></article>"
    )
    assert f"![{alt}]" in content


SCRIPTS = {
    "japanese": "港の管理局は冬の間、六つの観測所で潮位を測定しました。堤は沈んでいました。",
    "chinese": "港务局整个冬天都在六个站点测量潮位。工程师发现旧海堤下沉了四厘米。",
    "thai": "การท่าเรือวัดระดับน้ำที่สถานีหกแห่งตลอดฤดูหนาว วิศวกรพบว่ากำแพงกันคลื่นทรุดลงสี่เซนติเมตร",
    "arabic": "قاست هيئة الميناء المد في ست محطات طوال الشتاء، ووجدت أن الجدار قد هبط.",
    "russian": "Управление порта всю зиму измеряло прилив на шести станциях. Дамба осела.",
}


@pytest.mark.parametrize("sentence", SCRIPTS.values(), ids=SCRIPTS)
def test_an_article_in_any_script_comes_whole(sentence):
    paragraphs = [f"{n} {sentence * (1 + n % 3)}" for n in range(8)]
    body = "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs)
    content = main_of(f'<div class="a"><h1>{sentence[:12]}</h1><div class="b">{body}</div></div>')
    assert missing(content, paragraphs) == []


@pytest.mark.parametrize(
    "body",
    [
        "Hello",
        '<h1>Example</h1><p>For use in examples.</p><p><a href="/more">More information</a></p>',
        '<h1>Index</h1><ul><li><a href="a">a.txt</a><li><a href="b">b.txt</a></ul>',
        f"<h1>Log</h1><p>v2.1</p>{PROSE}<hr><address>Ann, Oban</address>",
        PROSE * 40,
        "<table><tr><th>Day<th>Tide" + "<tr><td>Monday<td>4 m" * 300 + "</table>",
        "".join(f'<h2 id="part-{n}">Part {n}</h2><p>Line {n}.</p>' for n in range(200)),
    ],
    ids=["word", "tiny", "index", "notes", "long", "table", "many_sections"],
)
def test_a_plain_page_comes_whole(body):
    document = read(body)
    assert document.full is None
    assert document.quality in (Quality.GOOD, Quality.THIN)


def test_a_plain_page_loses_only_its_menu_and_footer():
    document = read(f"{NAV}<h1>Log</h1><p>v2.1</p>{PROSE}<p>Ann</p>{FOOTER}")
    assert document.main.content == "\n\n".join(["# Log", "v2.1", *PARAGRAPHS, "Ann"])


@pytest.mark.parametrize(
    "part",
    [
        '<aside class="note warning"><p>wanted</p></aside>',
        '<footer class="footnotes"><ol><li>wanted</ol></footer>',
        "<blockquote>A quote<footer>wanted</footer></blockquote>",
        '<section id="cookies"><h2>Cookies</h2><p>wanted</p></section>',
        '<h2 id="share">wanted</h2><p>Short.</p>',
        '<div class="menu"><p>Soup €5</p><p>wanted</p></div>',
    ],
)
def test_content_that_is_named_like_furniture_stays(part):
    assert "wanted" in read(f"{NAV}<article>{PROSE}{part}</article>{FOOTER}").main.content


def test_the_line_under_a_title_in_a_header_stays():
    assert read(f"<header><h1>Tide</h1><p>Version 2.1</p></header>{PROSE}").full is None


def test_a_short_notice_is_not_padded_with_teasers():
    assert (
        main_of("<h1>Closed</h1><p>We are closed on 4 May.</p>")
        == "# Closed\n\nWe are closed on 4 May."
    )


def test_a_page_of_nothing_but_furniture_still_gives_it():
    assert "Weather" in read(NAV).main.content


STORY = '<title>Sea wall | Harbour Post</title><meta property="og:type" content="article">'


def story_with(line):
    body = "".join(f"<p>{text}</p>{line * (n == 2)}" for n, text in enumerate(PARAGRAPHS))
    return main_of(f'<article><h1>Sea wall</h1><div class="entry-content">{body}</div>', STORY)


@pytest.mark.parametrize(
    "line",
    [
        '<p><b>READ MORE:</b> <a href="/x">Ferry fares to rise again next year</a></p>',
        '<p>Lire aussi : <a href="/x">Le prix du ferry va encore augmenter</a></p>',
        "<p>Story continues below advertisement</p>",
        '<p>Love boats? Sign up for our daily newsletter <a href="/n">here</a>.</p>',
        "<p>Copyright 2030 Harbour Wire. All rights reserved. Not to be redistributed.</p>",
        "<figure><figcaption>Crews wait for the crane on Monday. (AP Photo/Jo Lee)</figure>",
    ],
)
def test_an_article_is_not_interrupted(line):
    assert f"{PARAGRAPHS[2]}\n\n{PARAGRAPHS[3]}" in story_with(line)


@pytest.mark.parametrize(
    "line",
    [
        'Residents who <a href="/n">sign up for the newsletter</a> get the tide tables too.',
        'See: the wall was already sinking in <a href="/r">the report</a> of nine years ago.',
        "The advertisement for a new harbour master ran for three weeks without an answer.",
    ],
)
def test_a_sentence_that_only_sounds_like_an_interruption_stays(line):
    assert line.rpartition(">")[2] in story_with(f"<p>{line}</p>")


def test_a_manual_keeps_short_lines_that_are_only_links():
    content = main_of(
        f'<main class="docs"><h1>tide.api</h1>{PROSE}<dl><dt>tide.level(x)<dd><p>{SENTENCES[0]}'
        '<dl><dt>Returns<dd><a href="/float">float</a></dl></dl><div class="admonition">'
        '<p>See also<p><a href="/other">tide.other</a></div><pre>tide.level(1)</pre>'
        f"<p>{SENTENCES[1]}</p></main>"
    )
    assert missing(content, ["Returns", ": float", "tide.other"]) == []


def test_a_manual_may_repeat_itself():
    entries = "".join(f"<h2>f{n}()</h2><p>{PARAGRAPHS[0]}</p><pre>f{n}()</pre>" for n in range(3))
    content = main_of(f'<main class="docs"><h1>Sea wall</h1>{PROSE}{entries}</main>')
    assert content.count(PARAGRAPHS[0]) == 4


def test_a_thread_gives_a_quoted_post_once():
    quote = f'<blockquote class="quote"><p>{PARAGRAPHS[0]}</p></blockquote>'
    thread = "".join(
        f'<div class="post"><div class="post-body">{quote * (n > 0)}<p>{post}</p></div></div>'
        for n, post in enumerate(PARAGRAPHS)
    )
    content = main_of(f'<h1>Sea wall</h1><div class="thread">{thread}</div>')
    assert [content.count(post) for post in PARAGRAPHS] == [1] * len(PARAGRAPHS)


def test_a_product_is_described_once_and_its_reviews_are_left_to_the_full_view():
    description = f"<p>{PARAGRAPHS[0]}</p><p>{PARAGRAPHS[1]}</p>"
    reviews = "".join(f'<div class="review"><p>{text}</p></div>' for text in PARAGRAPHS[2:])
    content = main_of(
        f'<main><h1>Tide clock</h1><div class="narrow description">{description}</div>'
        f'<div class="wide description">{description}</div><div>{reviews}</div></main>',
        '<title>Tide clock</title><meta property="og:type" content="product">',
    )
    assert [content.count(text) for text in PARAGRAPHS] == [1, 1, 0, 0, 0, 0]


def test_a_heading_that_the_title_lacks_stays():
    content = main_of(f"<article><h1>Engineers sound the alarm</h1>{PROSE}</article>", STORY)
    assert content.startswith("# Engineers sound the alarm")


def test_a_refrain_is_given_each_time():
    refrain = f"<blockquote><p>{SENTENCES[0]}</p></blockquote>"
    verses = "".join(f"<p>{n}. {PARAGRAPHS[1]}</p>{refrain}" for n in range(5))
    assert main_of(f'<h1>Sea song</h1><div class="song">{verses}</div>').count(SENTENCES[0]) == 5


def test_each_plan_keeps_its_price():
    plans = "".join(
        f'<div class="card plan"><h3>Plan {n}</h3><div class="price">${n}/mo</div><ul><li>{n} boats'
        '<li>Email support</ul><a class="btn" href="/start">Get started</a></div>'
        for n in (0, 9, 49)
    )
    content = main_of(f'<main><h1>Pricing</h1><div class="plans">{plans}</div>{PROSE}</main>')
    assert missing(content, ["$0/mo", "$9/mo", "$49/mo"]) == []


def test_a_job_keeps_its_place_and_pay():
    content = main_of(
        '<div class="job"><h1>Pilot</h1><div class="meta">Oban · Full time</div>'
        f'<div class="salary">£40,000 a year</div><div class="description">{PROSE}</div></div>'
    )
    assert missing(content, ["Oban · Full time", "£40,000 a year"]) == []


def test_an_article_keeps_a_table_whose_cells_are_links():
    rows = "".join(
        f'<tr><td><a href="/p/{n}">Port number {n}</a><td><a href="/c/{n}">Country {n}</a><td>{n}'
        for n in range(200)
    )
    content = story_with(f"<table><tr><th>Port<th>Country<th>Tide{rows}</table>")
    assert "| Port number 199 | Country 199 | 199 |" in content


@pytest.mark.parametrize(
    "wrapper",
    ['div class="h1-related"', 'div class="share-article"', 'div id="cookie-guide"', "header"],
)
@pytest.mark.parametrize("is_split", [False, True])
@pytest.mark.parametrize(
    "template", [templated, lambda text: NAV + text + FOOTER], ids=["cms", "plain"]
)
def test_no_name_removes_most_of_a_page(wrapper, is_split, template):
    parts = [f"<p>{paragraph}</p>" for paragraph in PARAGRAPHS] if is_split else [PROSE]
    body = "".join(f"<{wrapper}>{part}</{wrapper.split()[0]}>" for part in parts)
    document = read(template(f"<h1>Sea wall</h1><p>{SENTENCES[0]}</p>{body}"))
    assert missing(document.main.content, PARAGRAPHS) == []
    assert document.quality is Quality.GOOD


def test_a_section_for_another_screen_size_is_given_once():
    copies = "".join(f'<div class="v{n}"><h2>Repairs</h2>{PROSE}</div>' for n in range(2))
    content = main_of(f"<article><h1>Sea wall</h1>{copies}</article>")
    assert [content.count(text) for text in ("Repairs\n", *PARAGRAPHS)] == [1] * 7


def test_a_main_view_that_leaves_out_much_text_names_the_full_view():
    more = "".join(f"<p>{n}. {paragraph}</p>" for n in range(2) for paragraph in PARAGRAPHS)
    story = f"<article><h1>Sea wall</h1>{PROSE}</article>"
    assert read(templated(story)).warnings == ()
    document = read(f'{NAV}<main>{story}</main><div class="newsletter">{more}</div>{FOOTER}')
    assert more[3:40] not in document.main.content
    assert (document.quality, "view: full" in document.warnings[0]) == (Quality.GOOD, True)
