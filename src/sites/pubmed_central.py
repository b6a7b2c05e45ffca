"""PubMed Central: an article's full text, from NCBI's E-utilities, which send JATS."""

from html import escape
from typing import TYPE_CHECKING

from odysseus_web_mcp.sites.pubmed import API, author_line, doi_fact, some_authors
from odysseus_web_mcp.sites.replies import Replies, Unavailable
from odysseus_web_mcp.sites.spec import Address, Draft, Route, Section, labelled
from odysseus_web_mcp.text.dates import iso_date
from odysseus_web_mcp.text.urls import web_url

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

_DEEPEST = 80
_SAME_IN_HTML = "p sup sub table thead tbody tfoot tr th td"
_TAGS = {tag: tag for tag in _SAME_IN_HTML.split()} | {
    **dict.fromkeys(("sec", "app", "ack", "fn", "fig", "table-wrap", "caption"), "div"),
    **dict.fromkeys(("disp-formula", "supplementary-material", "def-item"), "div"),
    **dict.fromkeys(("disp-quote", "boxed-text"), "blockquote"),
    **dict.fromkeys(("preformat", "code"), "pre"),
    "list": "ul",
    "list-item": "li",
    "ref": "p",
    "monospace": "code",
    "strike": "del",
    "ext-link": "a",
    "uri": "a",
    "break": "br",
}
_LEFT_OUT = ("object-id", "alt-text", "processing-meta", "sec-meta")
_SECTIONS = {"abstract": "Abstract", "ack": "Acknowledgements", "ref-list": "References"}
_SECTIONS |= {"fn-group": "Notes", "floats-group": "Figures and tables", "glossary": "Glossary"}
_SECTIONS |= dict.fromkeys(("sec", "app", "notes", "trans-abstract"), "")
# These hold fields with nothing between them.
_SEPARATORS = {"element-citation": ". ", "nlm-citation": ". ", "person-group": ", ", "name": " "}
_CLOSED = "PMC gives programs only the abstract of this article. The page or the DOI may have more."


def _read(page: Address, replies: Replies) -> Draft:
    root = replies.xml(f"/entrez/eutils/efetch.fcgi?db=pmc&id={page['id']}&retmode=xml")
    article = next(root.iter("article"), root)
    about = article.find("front/article-meta")
    if about is None:
        raise Unavailable("it has no such article", not_found=True)
    authors = some_authors(
        [
            _name(each)
            for each in about.iterfind("contrib-group/contrib")
            if each.get("contrib-type", "author") == "author"
        ]
    )
    # Not the days on which PMC received it or ended its embargo.
    dates = (
        _date(each)
        for each in about.iterfind("pub-date")
        if not each.get("pub-type", each.get("date-type", "")).startswith(("pmc", "nihms"))
    )
    date = max(dates, key=len, default="")
    parts = [
        *about.iterfind("abstract"),
        *article.iterfind("body"),
        *article.iterfind("floats-group"),
    ]
    parts += article.iterfind("back/*")
    is_closed = not _text(article, "body")
    notices = {each.get("related-article-type", "") for each in about.iter("related-article")}
    return Draft(
        _text(about, "title-group/article-title"),
        facts=(
            "Retracted" if "retraction-forward" in notices else "",
            "Corrected later" if "correction-forward" in notices else "",
            labelled("Authors", *authors),
            labelled("In", _text(article, "front/journal-meta//journal-title"), date),
            f"PMC{page['id']}",
            doi_fact(_text(about, "article-id[@pub-id-type='doi']")),
        ),
        sections=[Section("".join(_html(part, 1, 0) for part in parts))],
        author=author_line(authors),
        published=date,
        warnings=[_CLOSED] if is_closed else [],
        is_partial=is_closed,
    )


def _text(element: "Element", path: str) -> str:
    found = ("".join(each.itertext()) for each in element.iterfind(path))
    return " ".join(next(found, "").split())


def _name(contributor: "Element") -> str:
    group = (contributor.findtext("collab") or "").strip()  # without the members inside it
    return (
        group
        or f"{_text(contributor, './/given-names')} {_text(contributor, './/surname')}".strip()
    )


def _date(element: "Element") -> str:
    year, month, day = (_text(element, part) for part in ("year", "month", "day"))
    whole = iso_date(f"{year}-{month or 1}-{day or 1}")
    return whole[: 10 if day else 7 if month else 4]


def _html(element: "Element", level: int, depth: int) -> str:
    """`level` is that of the section that the element is in."""
    name = element.tag.rpartition(":")[2]
    if name in _LEFT_OUT:
        return ""
    if depth > _DEEPEST:
        return escape("".join(element.itertext()))
    if name == "tex-math":  # often a whole LaTeX file around the formula
        tex = "".join(element.itertext()).rpartition(r"\begin{document}")[2]
        return escape("$" + tex.partition(r"\end{document}")[0].strip().strip("$") + "$")
    children, heading = list(element), ""
    if name.endswith("alternatives"):  # each child is the same formula, table or citation
        children = [each for each in children if "graphic" not in each.tag][:1]
    if name in _SECTIONS:
        title = " ".join(filter(None, (_text(element, "label"), _text(element, "title"))))
        children = [each for each in children if each.tag not in ("label", "title")]
        if title or _SECTIONS[name]:
            level = min(level + 1, 6)
            anchor, words = escape(element.get("id", "")), escape(title or _SECTIONS[name])
            heading = f'<h{level} id="{anchor}">{words}</h{level}>'
    pieces = [escape(element.text or "")]
    pieces += (_html(each, level, depth + 1) + escape(each.tail or "") for each in children)
    inner = "".join(pieces)
    if name in _SEPARATORS and not any((each.tail or "").strip() for each in children):
        return _SEPARATORS[name].join(filter(None, map(str.strip, pieces)))
    if name == "pub-id":  # they follow the page numbers and each other with no space
        return f" {escape(element.get('pub-id-type', 'id'))}:{inner}"
    if name in ("label", "title", "term"):
        return inner + " "
    if name == "table-wrap" and element.find(".//table") is None:
        inner += "<p>[This table is only a picture.]</p>"
    return heading + _wrapped(element, name, inner)


def _wrapped(element: "Element", name: str, inner: str) -> str:
    # MathML's own tags and attributes are HTML's too.
    is_math = ":" in element.tag or name == "math"
    tag = name if is_math else _TAGS.get(name, "")
    if element.get("list-type") == "order":
        tag = "ol"
    if not tag:
        return inner
    kept = {
        key: value
        for key, value in element.items()
        if is_math or key in ("id", "colspan", "rowspan")
    }
    if tag == "a":
        kept["href"] = web_url(element.get("xlink:href", ""))
    attributes = "".join(f' {key}="{escape(value)}"' for key, value in kept.items() if value)
    return "<br>" if tag == "br" else f"<{tag}{attributes}>{inner}</{tag}>"


_ARTICLE = (
    r"(?:pmc\.ncbi\.nlm\.nih\.gov|ncbi\.nlm\.nih\.gov(?:/labs)?/pmc)"
    r"/articles/(?i:PMC)?(?P<id>\d+)"
)

ROUTES = (Route("pubmed_central", API, _ARTICLE, _read),)
