import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from odysseus_web_mcp.extract.data.markdown import read_markdown
from odysseus_web_mcp.messages.documents import Link

URL = "https://example.com/docs/page.md"


def test_headings_get_github_fragments():
    source = (
        "# The *Big* `__init__` [Guide](x)!\n\n## Set-up & use ##\n\n```sh\n# comment\n```\n\n"
        "## Set-up & use\r\n\r\nC# über alles\r\n---\r\n\n"
        "text\n\n---\n\n### Named {#own}\n#hashtag\n"
    )
    document = read_markdown(source, URL)
    assert document.title == "The Big __init__ Guide!"
    assert [(each.level, each.fragment) for each in document.main.headings] == [
        (1, "the-big-__init__-guide"),
        (2, "set-up--use"),
        (2, "set-up--use-1"),
        (2, "c-über-alles"),
        (3, "own"),
    ]
    assert source[document.main.anchors["set-up--use-1"] :].startswith("## Set-up & use\r\n")


def test_html_anchors():
    assert read_markdown('Hi\n\n<a name="spot"></a>Here', URL).main.anchors == {"spot": 4}


def test_front_matter():
    source = '---\ntitle: "Hello"\nauthor: Ann\ndate: 2024-03-05\n---\n\n# Other\n'
    document = read_markdown(source, URL)
    assert (document.title, document.author, document.published) == ("Hello", "Ann", "2024-03-05")
    assert [each.text for each in document.main.headings] == ["Other"]


def test_links_are_absolute_unique_and_placed():
    source = (
        '[One](../one "Title"), [two][2], <https://three.example/>, [again](/one).\n'
        "![picture](p.png) [![badge](b.svg)](/ci) `[code](/no)` [mail](mailto:a@b.c) [up](#top)\n"
        "See https://four.example/a_(b). [ ] [Five]\n\n[2]: two.md\n[five]: /5\n"
    )
    document = read_markdown(source, URL)
    assert document.links == (
        Link("https://example.com/one", "One"),
        Link("https://example.com/docs/two.md", "two"),
        Link("https://three.example/", ""),
        Link("https://example.com/ci", "badge"),
        Link("https://four.example/a_(b)", ""),
        Link("https://example.com/5", "Five"),
    )
    assert (source.index("[again]"), 0) in document.main.link_spots


@pytest.mark.parametrize(
    "hidden",
    [
        "<!-- secret -->",
        "<!--\nsecret\n\n```\nsecret\n```\n-->",
        '<div style="display:none">\n\n# secret\n\n<div>secret</div>\n\n[secret](/a)\n\n</div>',
        "<DIV title='a>b' HIDDEN>secret</DIV>",
        "<div>\n<!-- secret\n\nsecret -->\n</div>",
        'A <span style="font-size:0">secret `secret`</span> word',
        '<p style="display&#58;none">secret',
        "<style>.x { display: none }</style>\n\n<p class=x>secret</p>",
        "<script>\nsecret()\n</script>",
        "[//]: # (secret)",
        '[secret]: https://example.com/secret\n  "secret"',
        "- item\n\n[note]: secret",
        "<div title=it's hidden>secret</div>",
        "A <?secret ?> <!SECRET secret> <iframe>secret</iframe>",
        "> é <!-- secret\n> secret --> b",
    ],
)
def test_what_the_rendered_page_hides_is_removed(hidden):
    source = f"Before é\n\n{hidden}\n\n## After\n"
    document = read_markdown(source, URL)
    content = document.main.content
    assert "secret" not in repr(document)
    assert content.startswith("Before é\n") and content.count("\n") == source.count("\n")
    assert content[document.main.anchors["after"] :] == "## After\n"


@pytest.mark.parametrize(
    "source",
    [
        "```html\n<!-- a\u200b -->\n<p hidden>b</p>\n[//]: # (c)\n```\n",
        "Write `<!-- a -->` or \\<!-- b -->.\n\n    <!-- indented -->\n",
        "- item\n\n  ~~~\n  <script>a</script>\n  ~~~\n",
        "See [the Docs] and ![a][b].\n\n[The docs]: /docs\n[b]: /b.png\n\n[Note]: it is shown\n",
        "An open <!-- mark, and the <script> tag.\r\n\r\nMore.",
        '<details><summary>More</summary>\n\nText\n\n</details>\n<img class="logo" src="a">',
    ],
)
def test_code_and_visible_html_stay(source):
    assert read_markdown(source, URL).main.content == source


PIECES = ["<!--", "-->", "<p hidden>", "</p>", "`", "```", "\n", "\r", "# ", "é", "[a](/b)", "> "]
PIECES += ["http://a.b/é", '<a id="é" href="/é">', "---", "a: b", "\0", "\t", "|", "&amp;", "\\"]


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_any_markdown_keeps_its_lines_and_has_places_inside_it(source):
    text = read_markdown(source, URL).main
    assert text.content.count("\n") == (source.count("\n") or source.count("\r"))
    offsets = [*text.anchors.values(), *(offset for offset, _ in text.link_spots)]
    assert all(0 <= offset < len(text.content) for offset in offsets)


def test_lines_that_end_in_a_carriage_return_alone():
    source = "---\nauthor: Ann\n---\n\n# Birds\n\n[//]: # (unseen)\n"
    old_mac = read_markdown(source.replace("\n", "\r"), URL)
    assert old_mac == read_markdown(source, URL) and old_mac.author == "Ann"
