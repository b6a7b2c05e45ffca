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
