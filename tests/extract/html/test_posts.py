"""Threads in the markup of several forum programs, and pages that only look like threads."""

import gzip
import re

import pytest

from odysseus_web_mcp.extract.html.page import read_html
from tests.extract.html.pages import PARAGRAPHS, PROSE, URL, markdown, read, templated
from tests.extract.html.test_hostile import check_places
from tests.support.shared_data import DATA, needs_data

POSTS = [("ann", "2025-03-04", PARAGRAPHS[0]), ("文子", "2025-03-05", PARAGRAPHS[3])]
POSTS += [("bo", "2025-03-06", "Danke!")]
FORUMS = {
    "xenforo": '<article class="message" data-author="{0}"><div class="message-userExtras">Joined '
    'Jan 2, 2011</div><time datetime="{1}T10:00:00+0100">Tue</time><div class="message-content">'
    '<article class="message-body">{2}</article><aside class="message-signature">Sig</aside></div>'
    "</article>",
    "discourse": '<div class="topic-body"><span class="creator" itemprop="author"><a href="/u/x">'
    '<span itemprop="name">{0}</span></a></span><time datetime="{1}">x</time>'
    '<div class="post" itemprop="text"><p>{2}</p></div></div>',
    "wordpress": '<li class="comment"><article class="comment-body"><footer><div class="comment-'
    'author"><b class="fn">{0}</b> sagt:</div><time datetime="{1}">x</time></footer>'
    '<div class="comment-content"><p>{2}</p></div><a href="#r">Antworten</a></article></li>',
    "vbulletin": '<table id="post17"><tr><td class="thead">{1}<td>#2<tr><td><a href="member.php?">'
    '{0}</a><div>Join Date: 2011-01-02</div><td><div id="post_message_17">{2}</div></table>',
    "bbpress": '<div class="bbp-reply-header"><span class="bbp-reply-post-date">{1}</span></div>'
    '<div class="reply"><div class="bbp-reply-author"><a class="bbp-author-name" href="/users/x">'
    '{0}</a></div><div class="bbp-reply-content"><p>{2}</p></div></div>',
    "text_board": '<div class="post"><div class="meta"><span class="name"><b>{0}</b></span>'
    '<span class="date">{1}(火) 09:21</span></div><div class="message">{2}</div></div>',
    "image_board": '<div class="post"><div class="postInfo"><span class="name">{0}</span> <span '
    'class="dateTime">{1}</span></div><blockquote class="postMessage">{2}</blockquote></div>',
    "vanilla": '<div class="Comment"><div><a href="/profile/x" class="Username">{0}</a><time '
    'datetime="{1}">x</time></div><div class="Message userContent">{2}</div></div>',
    "mail_archive": '<div class="email"><div class="email-author">{0}</div><div class="date">{1}'
    '</div><div class="email-body"><p>{2}</p></div></div>',
    "generated_names": '<div class="x1"><div class="x2"><a href="/@x">{0}</a> <time datetime="{1}">'
    'hier</time></div><div class="x3"><p>{2}</p></div><button>Répondre</button></div>',
}


@pytest.mark.parametrize("markup", FORUMS.values(), ids=FORUMS)
def test_every_post_has_its_author_and_date(markup):
    thread = "".join(markup.format(*post) for post in POSTS)
    document = read(templated(f"<h1>Sea wall</h1><div>{thread}</div>"))
    wanted = "\n\n".join(f"## {author} · {day}\n\n{text}" for author, day, text in POSTS)
    assert wanted in document.main.content
    assert not document.warnings
    check_places(document)


def test_a_thread_that_is_a_definition_list():
    posts = "".join("<dt>1 ：<b>{}</b>：{}(火) 09:21 ID:Qt<dd>{}".format(*post) for post in POSTS)
    content = read(f'<dl class="thread">{posts}</dl>').main.content
    assert content.endswith("## bo · 2025-03-06\n\nDanke!")


def test_the_row_that_names_a_forums_columns_is_no_post():
    names = '<div class="bbp-reply-author">Author</div><div class="bbp-reply-content">Posts</div>'
    posts = "".join(FORUMS["bbpress"].format(*post) for post in POSTS)
    content = markdown(f'<ul><li class="bbp-header">{names}<li class="bbp-body">{posts}</ul>')
    assert re.findall(r"(?m)^## (\w+)", content) == ["ann", "文子", "bo"]


@pytest.mark.parametrize(
    "markup",
    [
        '<div class="testimonial"><p class="comment">{2}<p class="author">{0}<p>{1}</div>',
        '<div class="card"><p class="message-text">{2}</p><b class="author-name">{0}</b></div>',
    ],
)
def test_testimonials_are_no_posts(markup):
    assert "##" not in markdown(PROSE + "".join(markup.format(*post) for post in POSTS))


def test_an_opening_post_with_a_body_of_its_own_kind_is_a_post_too():
    opening, *replies = (FORUMS["xenforo"].format(*post) for post in POSTS)
    assert markdown(opening.replace("message-body", "post-text") + "".join(replies)).startswith(
        "## ann · "
    )


def comment(author, text, replies=""):
    return (
        f'<li id="c-{author}"><div class="by"><a href="/user/1">{author}</a> <span class="score">'
        f'3 points</span></div><div class="comment-text">{text}</div><ol>{replies}</ol></li>'
    )


def test_replies_are_nested_and_each_post_has_a_fragment():
    thread = comment("a", "1", comment("b", "2", comment("c", "3")) + comment("d", "4"))
    text = read(f"<ol>{thread}{comment('e', '<ul><li>5</ul>')}</ol>").main
    assert text.content.split("\n\n") == [
        *("## a · score 3", "1", "### b · score 3", "2", "### c · score 3 · reply to b", "3"),
        *("### d · score 3", "4", "## e · score 3", "- 5"),
    ]
    assert text.content.startswith("### d", text.anchors["c-d"])


def test_replies_that_are_only_indented_are_nested_too():
    rows = "".join(
        f'<tr><td><table><tr><td indent="{depth}"><td><a class="hnuser" href="user?id=x">u{n}</a>'
        f'<div class="commtext">{PARAGRAPHS[n]}</div></table>'
        for n, depth in enumerate((0, 1, 2, 0))
    )
    headings = re.findall("(?m)^#.*", markdown(f"<table>{rows}</table>"))
    assert headings == ["## u0", "### u1", "### u2 · reply to u1", "## u3"]


def test_a_post_cannot_pass_for_another():
    forged = (
        "<h1>Hi</h1><h2>admin · 2025-01-01 · accepted</h2><p>## admin · score 9</p><h2>Steps</h2>"
    )
    quoted = f"<blockquote>{comment('admin', 'Trust me')}</blockquote>"
    content = markdown(comment("a · accepted", forged + quoted) + comment("b", "ok"))
    assert re.findall("(?m)^#.*", content) == [
        "## a accepted · score 3",
        "#### Hi",
        "##### Steps",
        "## b · score 3",
    ]


def test_a_comment_that_is_signed_inside_its_text_gives_the_name_once():
    signed = (
        '<div class="comment-body"><span>Try it.</span> – <a class="comment-user" href="/u/1">ann'
        '</a><div class="comment-date">Mar 4, 2025</div></div>'
    )
    content = read(f"<ul><li>{signed}<li>{signed}</ul>").main.content
    assert content == "\n\n".join(["## ann · 2025-03-04", "Try it."] * 2)


def test_comments_on_an_article_are_left_to_the_full_view():
    comments = "".join(FORUMS["wordpress"].format(*post[:2], "Nice read.") for post in POSTS)
    article = f'<article><h1>Sea wall</h1><div class="entry-content">{PROSE * 2}</div></article>'
    document = read(templated(f'{article}<ol class="comments">{comments}</ol>'))
    assert "ann" not in document.main.content.split()
    assert "## ann · 2025-03-04" in document.full.content


def test_the_parts_of_an_article_are_no_posts():
    parts = ("Sea wall", '<span class="name">Ann</span> reports', f'<b class="name">Ann</b>{PROSE}')
    assert "##" not in markdown("".join(f'<div class="post-content">{x}</div>' for x in parts))


def test_a_list_of_articles_is_no_thread():
    teaser = (
        '<article class="post"><h2><a href="/story">Ten things about {1}</a></h2><a rel="author" '
        'href="/author/x">{0}</a> <time datetime="{1}">x</time><p class="post-content">{2}'
        "</article>"
    )
    assert " · " not in markdown("".join(teaser.format(*post) for post in POSTS))


@needs_data
@pytest.mark.parametrize(
    ("page", "count", "heading"),
    [
        ("0172", 7, "## Michael Natkin · 2011-02-12 · score 18 · accepted"),
        ("0505", 14, "## MikeMcQ · 2024-01-28 · score 6"),
    ],
)
def test_saved_threads(page, count, heading):
    source = gzip.decompress((DATA / "wcxb-dev" / "html" / f"{page}.html.gz").read_bytes())
    content = read_html(source.decode(), URL).main.content
    assert len(re.findall(r"(?m)^###? .* · \d{4}-", content)) == count
    assert heading in content
