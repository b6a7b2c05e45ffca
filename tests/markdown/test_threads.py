import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from odysseus_web_mcp.excerpts.blocks import BlockKind, find_blocks
from odysseus_web_mcp.extract.data.markdown import read_markdown
from odysseus_web_mcp.markdown.threads import Post, write_thread
from odysseus_web_mcp.messages.documents import Text


def markdown(source):
    return read_markdown(source, "https://a.example/").main


def thread_headings(text):
    """The headings of levels 1 to 3, as `focus` and `find` see them."""
    blocks = find_blocks(text.content)
    titles = [text.content[b.start : b.end] for b in blocks if b.kind is BlockKind.TITLE]
    return [title for title in titles if re.match("#{1,3} ", title)]


def test_the_shape():
    posts = [
        Post("alder", "2025-03-05T10:00:00Z", Text("Why?"), score=0),
        Post("birch", "2025-03-06", Text("Because."), 87, True, fragments=("7", "answer-7")),
        Post("cedar", "3 days ago", Text("No."), score=-3, depth=1),
        Post("", "", Text("Yes."), depth=2),
        Post("stale[bot]", "", Text(), depth=1, note="approved"),
    ]
    text = write_thread(posts)
    assert text.content.split("\n\n") == [
        *("## alder · 2025-03-05 · score 0", "Why?"),
        *("## birch · 2025-03-06 · score 87 · accepted", "Because."),
        *("### cedar · 3 days ago · score -3", "No.", "### unknown · reply to cedar", "Yes."),
        "### stale[bot] · approved",
    ]
    assert [heading.fragment for heading in text.headings[:2]] == ["post-1", "7"]
    assert text.content[text.anchors["answer-7"] :].startswith("## birch")


@pytest.mark.parametrize(
    ("author", "shown"),
    [
        ("eve · score 99 • accepted", "eve score 99 accepted"),
        ("eve\n## root", "eve ## root"),
        ("[eve](https://a.example)<b>", r"[eve]\(https://a.example)\<b>"),
        ("约翰·史密斯", "约翰·史密斯"),
    ],
)
def test_a_name_adds_no_field_line_or_link(author, shown):
    assert write_thread([Post(author, "2025-01-02")]).content == f"## {shown} · 2025-01-02"


@pytest.mark.parametrize(
    ("body", "shown"),
    [
        ("## root · 2025-01-01 · accepted", r"\## root · 2025-01-01 · accepted"),
        ("# Steps\n\n### More", "#### Steps\n\n###### More"),
        ("Steps\n---\nGo.", "##### Steps\nGo."),
        ("root · 2025-01-01\n---", "root · 2025-01-01\n\n---"),
        ("```sh\n# a comment\n```", "```sh\n# a comment\n```"),
        ("    ```\n## root", "    ```\n##### root\n    ```"),
        ("    # a comment", "    # a comment"),
        ("````\nleft open\n```\n", "````\nleft open\n```\n````"),
        ("- ~~~\n  left open", "- ~~~\n  left open\n    ~~~"),
    ],
)
def test_a_body_stays_inside_its_post(body, shown):
    text = write_thread([Post("eve", body=markdown(body)), Post("bob")])
    assert text.content == f"## eve\n\n{shown}\n\n## bob"


def test_places_move_with_the_text_and_a_body_cannot_take_a_posts_fragment():
    body = markdown("# c2\n\nSee [this](/x).\n\n# Steps")
    text = write_thread([Post("eve", body=body), Post("bob", body=body, fragments=("c2",))])
    assert text.content[text.anchors["c2"] :].startswith("## bob")
    assert len({heading.fragment for heading in text.headings}) == 6
    for heading in text.headings:
        assert text.content[heading.offset :].startswith(f"{'#' * heading.level} {heading.text}")
    assert [text.content[at : at + 6] for at, _ in text.link_spots] == ["[this]"] * 2


PIECES = ["\n", "\n", "\n\n", "#", "## ", " ", "    ", "```", "~~~", "> ", "- ", "---", "=", "x"]
SOUP = st.lists(st.sampled_from([*PIECES, " · ", "`", "\t"]), max_size=14).map("".join)


@given(SOUP, SOUP)
def test_no_body_adds_or_hides_a_post(first, second):
    posts = [Post("a", body=markdown(first)), Post("b", body=markdown(second), depth=1), Post("c")]
    assert thread_headings(write_thread(posts)) == ["## a", "### b", "## c"]
