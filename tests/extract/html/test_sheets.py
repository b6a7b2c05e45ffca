"""A page's own style sheets: what they hide, and what the cascade shows again."""

import pytest

from tests.extract.html.pages import PARAGRAPHS, PROSE, markdown

PAGE = (
    '<article class="post"><p>shown</p><input type="checkbox"><p class="x md:y" id="n" lang="en">'
    'note</p></article><div class="side"></div>'
)
FRAMEWORK = "".join(f".c{n}{{display:none}}.d{n} a{{display:flex}}" for n in range(5000))


def styled(css, body=PAGE, attributes=""):
    return markdown(body, f"<style {attributes}>{css}</style>")


@pytest.mark.parametrize(
    "css",
    [
        "p.x{display:none}",
        "article .x { DISPLAY : none }",
        ".post > input + p{visibility:hidden}",
        "p ~ [lang=en]{font-size:0}",
        "p:nth-child(3){color:transparent}",
        "p:not(:first-child){opacity:0}",
        ":is(.x, .z){position:absolute;left:-9999px}",
        r".md\:y{height:0;overflow:hidden}",
        "#n{color:#123;background:#123}",
        ".x{color:white}",
        ".x{clip-path:inset(50%)}",
        ".x{dis/**/play:none}",
        'a::after{content:"}"} b{background:url(a/*b)} .x{display:none}',
        "@charset 'utf-8'; .x{display:none}",
        "@media screen and (min-width:48em){.x{display:none}}",
        "@media not print{@supports (display:grid){.x{display:none}}}",
        "@layer base{.x{display:none}}",
        ".post{color:red; & .x{display:none}}",
        ".x{display:block} .x{display:none}",
        "#n{display:none} .x{display:block}",
        ".x{display:none!important} #n{display:block}",
        ".x{display:none} .side .x{display:block}",
        ".x{display:none} .absent p, .open, p{display:block}",
        ".x{display:none} @media print{.x{display:block}}",
        ".x{display:none} .x::before{display:block}",
        ".x{display:none} @layer a{#n{display:block}}",
        "body, .x{display:none}",
        ":root{--ink:transparent} .x{color:var(--ink)}",
        ":root{--ink:#fff} body{background:var(--ink)} .x{color:var(--ink, red)}",
        ".x{--shown:none;display:var(--shown)}",
        ".post:has(> input + p, b) .x{display:none}",
        "body:not(:has(table)) .x{display:none}",
        ".x{display:none;transition:color .2s}",
        ".x{color:hsl(0, 0%, 100%)}",
        "<!-- .x{display:none} -->",
        ".x:not(.side .x){display:none}",
        ":is(.post > .x, .z){display:none}",
        ".x{display:var(--unset, none)}",
        ":root{--a:none;--b:var(--a)} .x{display:var(--b)}",
        ".x{left:calc(-1 * 9999px)}",
        ".x{text-indent:100%;overflow:hidden}",
        "body{background:#111;color:#eee} .side{background:red} .x{color:#111}",
        ":root{--ground:black} .post{background:var(--ground);color:red} .x{color:#000}",
        pytest.param(FRAMEWORK + ".x{display:none}", id="framework"),
    ],
)
def test_a_rule_that_hides(css):
    assert styled(css) == "shown"


@pytest.mark.parametrize(
    "css",
    [
        ".x{display:none} .x{display:block}",
        ".x{display:none;display:block}",
        "p.x{display:block} .x{display:none}",
        "#n{display:none} p{display:block!important}",
        ".x{display:none} @media (min-width:600px){.x{display:flex}}",
        ".x{display:none} @container (width > 1px){.x{display:flex}}",
        "@media (max-width:600px){.x{display:none}}",
        "@keyframes a{from{opacity:0}} @media print{p{display:none}}",
        ".x{display:none} .post:hover .x{display:block}",
        ".x{display:none} input:checked ~ p{display:block}",
        ".x{display:none} .x:target{display:block}",
        ".x{display:none} .post.offen .x{display:block}",
        ".x{display:none} .post[data-state=open] > .x{display:block}",
        ".x{display:none;max-height:0;transition:max-height 1s}",
        ".x:not(.active){display:none}",
        ".x:hover, .x::after, .side .x, .side + p, .x:nonsense{display:none}",
        ".x{opacity:0} p{animation:in 1s forwards}",
        ".x{color:transparent} .post .x{background-clip:text}",
        ".post{font-size:0} p{font-size:16px}",
        ".post{visibility:hidden} p{visibility:visible}",
        ".x{color:white} .post{background:navy}",
        "@import 'dark.css'; .x{color:white}",
        ":root{--shown:none} .post{--shown:block} .x{display:var(--shown)}",
        ".side{--ink:transparent} .x{color:var(--ink, red)}",
        ".post:has(table) .x, body:has(> p) .x, .post:not(:has(p)) .x{display:none}",
        ".x{display:none} .post:has(input:checked) .x{display:block}",
        ".x{display:none} .post:has(> :checked) .x{display:block}",
        ".x:not(.post .x){display:none}",
        ".x{display:none} .x:not(:where(.side, .side *)){display:block}",
        "@import 'more.css'; .x{display:var(--unset, none)}",
        ".x{position:absolute;left:-9999px} .post .x{position:static}",
        ".x{height:0;overflow:hidden} .post .x{min-height:2em}",
        ".post{text-indent:-9999px} p{text-indent:0}",
        "_:-ms-fullscreen, .x{display:none}",
        "@supports (-ms-ime-align:auto){.x{display:none}}",
        "body{background:#111;color:#eee} .post{background:#888} .x{color:#111}",
        ".post{background:#111} article.post{background:none} .x{color:#111}",
        ".dark .post{background:#111} .x{color:#111}",
        "body{background:#fff} .post{background:url(a.jpg);background-color:#fff} .x{color:#fff}",
        ".x{box-shadow:inset 0 0 0 99px navy;color:white}",
        ".post{border-image:linear-gradient(#000, #333) fill 1} .x{color:white}",
    ],
)
def test_a_rule_that_does_not_hold_or_is_undone(css):
    assert styled(css) == "shown\n\nnote"


def test_a_sheet_holds_only_for_its_media():
    assert styled(".x{display:none}", attributes="media=screen") == "shown"
    assert "note" in styled(".x{display:none}", attributes="media=print")


def test_an_inline_style_yields_only_to_important():
    body = '<p>shown</p><p class="x" style="display:block">note</p>'
    assert "note" in styled(".x{display:none}", body)
    assert "note" not in styled(".x{display:none !important}", body)


@pytest.mark.parametrize(
    "body",
    [
        '<div class="x" role="tabpanel">kept</div>',
        '<button aria-expanded="false"></button><div class="x">kept</div>',
        '<div class="x" id="a"><p>kept</p></div><script>$("#a").show()</script>',
        "<div x-cloak>kept</div>",
    ],
)
def test_tabs_folds_and_what_a_script_reveals_stay(body):
    assert styled(".x, [x-cloak]{display:none}", body) == "kept"


@pytest.mark.parametrize("css", ["main{opacity:0}", "main p{display:none}", "main{display:none}"])
def test_no_style_removes_most_of_a_page(css):
    text = styled(css + ".x{display:none}", f'<main>{PROSE}</main><div class="x">secret</div>')
    assert text == "\n\n".join(PARAGRAPHS)


@pytest.mark.parametrize(
    "white", ['<p style="color:#FFF">note</p>', '<font color="white">note</font>']
)
def test_white_text_is_hidden_only_where_the_ground_must_be_white(white):
    assert markdown(f"<p>shown</p>{white}") == "shown"
    assert "note" in markdown(white, '<link rel="stylesheet" href="a.css">')
    assert "note" in markdown(f'<table bgcolor="black"><td>{white}</table>')


@pytest.mark.parametrize("name", ["w3-hide", "uk-hidden", "tw-hidden"])
def test_utility_classes_hide_unless_a_wide_screen_shows_them(name):
    assert markdown(f'<p class="{name}">a</p><p class="tw-hidden md:tw-block">b</p>') == "b"


@pytest.mark.parametrize(
    "css",
    [
        "nav " + "div " * 60 + "{display:none}",
        ":is(nav " + "div " * 60 + "), div:has(div div nav){display:none}",
        "".join(f"div div:not(.a{n}){{font-size:0}}div{{font-size:{n}px}}" for n in range(3000)),
        "a{" * 20_000 + "(" * 20_000 + '"' + "[" * 20_000,
        "(," * 20_000 + "[" * 20_000 + "{display:none}",
    ],
    ids=["chain", "inner_chain", "many", "unclosed", "brackets"],
)
def test_a_costly_sheet_ends_and_loses_nothing(css):
    assert "shown" in styled(css, "<p>shown</p><nav></nav>" + "<div>x" * 2000)


@pytest.mark.parametrize(
    ("classes", "beside", "is_shown"),
    [
        ("ds-hidden ds-mt-2", "", False),
        ("ds-hidden", "ds-mt-2", False),
        ("ds-hidden ds-mt-2 md:ds-block", "", True),
        ("nav-hidden", "mt-2", True),
        ("tw-hidden", "", False),
        ("dn", "pa3", False),
        ("dn db-ns", "pa3", True),
        ("dn", "up", True),
        ("md:hidden", "", True),
        ("max-md:hidden md:hidden", "", False),
        ("elementor-hidden-desktop elementor-hidden-mobile", "", False),
        ("hidden lg:table-row", "", True),
        ("hidden md:list-item", "", True),
        ("hidden md:block lg:hidden", "", False),
        ("hidden lg:flex-row", "", False),
        ("sm:hidden lg:block", "", True),
        ("max-md:hidden md:max-lg:hidden 2xl:hidden print:hidden", "", True),
        ("hidden peer-checked:block", "", True),
        ("text-transparent", "", False),
        ("text-transparent bg-clip-text", "", True),
        ("text-transparent", "bg-clip-text", True),
    ],
)
def test_utility_classes_as_some_screen_shows_them(classes, beside, is_shown):
    text = markdown(f'<div class="{beside}"><p>shown</p><p class="{classes}">note</p></div>')
    assert ("note" in text) == is_shown


@pytest.mark.parametrize(
    "narrow", ["flex lg:flex-row lg:hidden", "d-block d-md-none", "visible-xs"]
)
def test_what_only_a_phone_shows_stays_unless_it_has_a_twin(narrow):
    alone = f'<p class="{narrow}">In stock</p>'
    assert markdown(f"<p>Kettle</p>{alone}{alone}") == "Kettle\n\nIn stock\n\nIn stock"
    assert markdown(f"{alone}<p>Kettle</p><div>In stock</div>") == "Kettle\n\nIn stock"
    assert markdown(f'{alone}<p class="hidden md:block">Ships today</p>') == "Ships today"


def test_cells_for_phones_leave_as_a_whole_column():
    rows = "".join(f'<tr><td class="md:hidden">{x}<td>a<td>1' for x in ("a", "other"))
    table = f'<table><tr><th class="md:hidden">Name<th>Name<th>Count{rows}</table>'
    assert markdown(table) == "| Name | Count |\n| --- | --- |\n| a | 1 |\n| a | 1 |"


@pytest.mark.parametrize("css", ["img, p{grid-area:1/1}", "p{margin-top:-60px}"])
def test_white_text_over_a_picture_stays(css):
    assert "note" in styled(css + "p{color:white}", '<div><img src="a.jpg"><p>note</p></div>')


def test_an_inline_colour_meets_the_ground_and_the_cascade():
    body = '<p>shown</p><div style="color:#111"><p>note</p></div>'
    assert styled("body{background:#111;color:#eee}", body) == "shown"
    assert "note" in styled("body{background:#111} p{color:#eee}", body)


def test_a_fold_that_a_button_switches_stays():
    fold = '<button @click="{}">Pumps</button><div x-show="o" style="display:none">kept</div>'
    assert "kept" in markdown(fold.format("o = !o"))
    assert "kept" not in markdown(fold.format("buy()"))


def test_a_name_that_only_a_phone_shows_still_names_a_post():
    post = (
        '<div class="comment"><p class="d-md-none"><a href="/users/{0}">{0}</a></p>'
        '<time datetime="2024-05-01">1 May</time><div class="comment-content">{1}</div></div>'
    )
    text = markdown("".join(map(post.format, ("ann", "bo", "cy"), PARAGRAPHS)))
    assert "## bo · 2024-05-01" in text
