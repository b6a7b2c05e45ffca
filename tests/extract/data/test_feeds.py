import pytest

from odysseus_web_mcp.extract.data.feeds import read_feed
from odysseus_web_mcp.extract.reader import read_document
from odysseus_web_mcp.messages.documents import Kind, Link, Quality
from odysseus_web_mcp.text.dates import iso_date


def read(source):
    document = read_document(source.encode(), "application/xml", "https://example.com/feed")
    assert document.kind is Kind.FEED
    return document


def test_rss():
    document = read("""<rss version="2.0"><channel>
        <image><title>Logo</title></image><title>News &amp; views</title>
        <item><title><![CDATA[Vec<T> [new]]]></title><link>/a?x=1&amp;y=2</link>
          <pubDate>Tue, 05 Mar 2024 10:00:00 GMT</pubDate><dc:creator>Ann</dc:creator>
          <description>&lt;p&gt;It&amp;#8217;s &lt;b&gt;out&lt;/b&gt;.&lt;/p&gt;</description>
        </item>
        <item><title>Two</title><guid>https://example.com/b</guid></item>
        </channel></rss>""")
    assert document.main.content == (
        "# News & views\n\n"
        "- [Vec<T> [new]](https://example.com/a?x=1&y=2) (2024-03-05T10:00:00+00:00, Ann)\n"
        "  It’s out.\n\n"
        "- [Two](https://example.com/b)"
    )
    assert document.title == "News & views"
    assert document.links[1] == Link("https://example.com/b", "Two")
    assert document.main.link_spots[1] == (document.main.content.index("- [Two]"), 1)


def test_atom():
    document = read("""<feed xmlns="http://www.w3.org/2005/Atom" xml:base="/blog/">
        <title>Blog</title><entry><source><title>Elsewhere</title></source><title>One</title>
        <link rel="edit" href="edit"/><link href="one"/><id>urn:1</id>
        <author><email>a@example.com</email><name>Ann</name></author>
        <updated>2024-03-05T10:00:00Z</updated>
        <content type="xhtml"><div><p>First.</p><p>Second.</p><script>x()</script></div></content>
        </entry></feed>""")
    assert document.main.content == (
        "# Blog\n\n- [One](https://example.com/blog/one) (2024-03-05T10:00:00+00:00, Ann)\n"
        "  First. Second."
    )


def test_rdf():
    document = read("""<rdf:RDF xmlns="http://purl.org/rss/1.0/"><channel><title>Old</title>
        <image rdf:resource="x"/><items><rdf:Seq/></items></channel><item rdf:about="x">
        <title>One</title><link>https://example.com/1</link><dc:date>2004-01-02</dc:date></item>
        </rdf:RDF>""")
    assert document.main.content == "# Old\n\n- [One](https://example.com/1) (2004-01-02)"


def test_a_broken_feed_is_still_read():
    document = read("""\n <?xml version="1.0"?><rss><channel><title>Q&A&nbsp;1 < 2</title>
        <item><title>Unclosed<link>https://example.com/?a=1&copy=2</link>
        <item><title>Cut sho""")
    assert document.main.content == (
        "# Q&A 1 < 2\n\n- [Unclosed](https://example.com/?a=1&copy=2)\n\n- Cut sho…cut-short"
    )


def test_entities_are_never_expanded():
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    document = read(
        f'<!DOCTYPE rss [<!ENTITY e0 "ha">{entities}]>'
        "<rss><channel><item><title>&e9; &#xD800;</title></item></channel></rss>"
    )
    assert document.main.content == "- &e9; \ufffd"


def test_long_entries_are_whole_in_the_full_view():
    text = "word " * 300 + "end"
    document = read(f"<rss><item><title>T</title><description>{text}</description></item></rss>")
    assert document.main.content.endswith("word…")
    assert document.full.content.endswith(text)
    assert "full" in document.warnings[0]


def test_a_feed_with_no_entries_says_so():
    document = read("<rss><channel><title>Quiet</title></channel></rss>")
    assert (document.quality, document.warnings) == (Quality.THIN, ("The feed has no entries.",))


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("D:20220403193102+02'00'", "2022-04-03T19:31:02+02:00"),
        ("D:20220403193102Z00'00'", "2022-04-03T19:31:02+00:00"),
        ("D:20220403", "2022-04-03"),
        ("5 Mar 2024 10:00 EST", "2024-03-05T10:00:00-05:00"),
        ("2024-03-05 at noon", "2024-03-05"),
        ("2024-13-45", ""),
        ("yesterday", ""),
    ],
)
def test_dates(written, expected):
    assert iso_date(written) == expected


def test_hidden_html_in_a_summary_is_removed():
    summary = '<![CDATA[<p>Shown.</p><div style="display:none">secret</div><!-- secret -->]]>'
    document = read(f"<rss><item><title>A</title><description>{summary}</description></item></rss>")
    assert document.main.content == "- A\n  Shown."


def test_the_year_1_is_no_date():
    assert iso_date("Mon, 01 Jan 0001 00:00:00 +0000") == ""


def test_a_product_feed_shows_its_items():
    item = (
        "<item><g:id>K1</g:id><g:title>Kettle</g:title><g:link>https://shop.example/k</g:link>"
        "<g:description>Boils.</g:description><g:image_link>https://shop.example/k.jpg</g:image_link>"
        "<g:shipping><g:price>4 EUR</g:price></g:shipping><g:price>30 EUR</g:price></item>"
    )
    assert read(f"<rss><channel>{item}</channel></rss>").main.content.splitlines() == [
        "- [Kettle](https://shop.example/k)",
        "  id: K1; shipping price: 4 EUR; price: 30 EUR",
        "  Boils.",
    ]


def test_a_feed_root_with_other_items_is_shown_as_xml():
    source = "<feed><title>Shop</title><product><sku>K1</sku><price>30</price></product></feed>"
    document = read_document(source.encode(), "text/xml", "https://example.com/feed")
    assert (document.kind, document.main.content) == (Kind.XML, source)


@pytest.mark.parametrize(
    ("template", "shown"),
    [
        ("<feed><entry><title>{}</title></entry></feed>", "The <img> tag &amp; <b>us</b>"),
        (
            '<feed><entry><title type="text">{}</title></entry></feed>',
            "The <img> tag &amp; <b>us</b>",
        ),
        ('<feed><entry><title type="html">{}</title></entry></feed>', "The tag & us"),
    ],
)
def test_an_atom_title_is_plain_text_unless_it_says_otherwise(template, shown):
    title = "The &lt;img> tag &amp;amp; &lt;b>us&lt;/b>"
    assert read(template.format(title)).main.content == f"- {shown}"


def test_a_feeds_text_cannot_pass_for_a_link_a_strike_or_an_entry():
    item = r"<title>a\](http://b.example/)</title><link>http://a.example/</link>"
    item += "<description>- [Sale](http://b.example/) ~~5~~</description>"
    source = f"<rss><channel><description># Top</description><item>{item}</item></channel></rss>"
    assert read_feed(source, "http://a.example/").main.content.split("\n") == [
        r"\# Top",
        "",
        r"- [a\\\]\(http://b.example/)](http://a.example/)",
        r"  - [Sale]\(http://b.example/) \~\~5\~\~",
    ]


def test_a_summary_has_a_pages_marks():
    html = "10<sup>&minus;6</sup>m of H<sub>2</sub>O: <del>$12</del> $9, not ~~8~~"
    item = f"<item><title>A</title><description><![CDATA[{html}]]></description></item>"
    content = read_feed(f"<rss><channel>{item}</channel></rss>", "http://a.example/").main.content
    assert content.endswith(r"10^−6 m of H₂O: ~~$12~~ $9, not \~\~8\~\~")
