"""PubMed: an article's citation and abstract, from NCBI's E-utilities."""

from html import escape
from typing import TYPE_CHECKING
from urllib.parse import quote

from odysseus_web_mcp.sites.replies import Replies, Unavailable
from odysseus_web_mcp.sites.spec import Address, Api, Draft, Route, Section, labelled, link
from odysseus_web_mcp.text.dates import iso_date

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

_MOST_AUTHORS = 30
_NOTICES = {
    "RetractionIn": "Retracted in",
    "ErratumIn": "Corrected in",
    "ExpressionOfConcernIn": "Expression of concern in",
}


def _read(page: Address, replies: Replies) -> Draft:
    root = replies.xml(f"/entrez/eutils/efetch.fcgi?db=pubmed&id={page['id']}&retmode=xml")

    def texts(path: str) -> list[str]:
        return ["".join(found.itertext()).strip() for found in root.iterfind(f".//{path}")]

    def first(*paths: str) -> str:
        return next((text for path in paths for text in texts(path) if text), "")

    title = first("ArticleTitle", "VernacularTitle", "BookTitle")
    if not title:
        raise Unavailable("it has no such article", not_found=True)
    authors = [
        " ".join(filter(None, map(author.findtext, ("ForeName", "LastName", "CollectiveName"))))
        for author in root.iterfind(".//Author")
    ]
    authors = some_authors(authors)
    year, month, day = (first(f"PubDate/{part}") for part in ("Year", "Month", "Day"))
    spelling = f"{year}-{month}-{day or 1}" if month.isdigit() else f"{day or 1} {month} {year}"
    date = iso_date(spelling)[: 10 if day else 7] or (year or first("MedlineDate"))[:4]
    # Not any ArticleId: the references have them too.
    own_id = "PubmedData/ArticleIdList/ArticleId[@IdType='{}']".format
    doi, pmc = first(own_id("doi"), "ELocationID[@EIdType='doi']"), first(own_id("pmc"))
    abstract = [
        Section(_inner_html(part), heading=part.get("Label", "" if number else "Abstract"))
        for number, part in enumerate(root.iterfind(".//Abstract/AbstractText"))
    ]
    keywords = texts("Keyword") or texts("DescriptorName")
    return Draft(
        title,
        facts=(
            *(
                labelled(words, *texts(f"CommentsCorrections[@RefType='{kind}']/RefSource"))
                for kind, words in _NOTICES.items()
            ),
            labelled("Authors", *authors),
            labelled("In", first("Journal/Title", "BookTitle"), date),
            labelled("Volume", first("JournalIssue/Volume")),
            labelled("Issue", first("JournalIssue/Issue")),
            labelled("Pages", first("MedlinePgn")),
            f"PMID: {page['id']}",
            doi_fact(doi),
            pmc and "Full text: " + link(f"https://pmc.ncbi.nlm.nih.gov/articles/{pmc}/", pmc),
        ),
        sections=(
            *(abstract or [Section("PubMed has no abstract for it.")]),
            Section(labelled("Keywords", *keywords)),
        ),
        author=author_line(authors),
        published=date if date[:4].isdigit() else "",
    )


def some_authors(names: list[str]) -> list[str]:
    more = len(names) - _MOST_AUTHORS
    return [*names[:_MOST_AUTHORS], f"and {more} more"] if more > 0 else names


def author_line(names: list[str]) -> str:
    return ", ".join(names[:3]) + (" and others" if names[3:] else "")


def doi_fact(doi: str) -> str:
    return doi and "DOI: " + link(f"https://doi.org/{quote(doi)}", doi)


def _inner_html(element: "Element") -> str:
    """Its inline tags, such as <sup> and MathML, are HTML's too once their prefix is gone."""
    html = escape(element.text or "")
    for child in element:
        tag = child.tag.rpartition(":")[2]
        html += f"<{tag}>{_inner_html(child)}</{tag}>{escape(child.tail or '')}"
    return html


# It allows three requests a second.
API = Api("pubmed", "https://eutils.ncbi.nlm.nih.gov", "application/xml", burst=1, interval_s=0.35)
_ARTICLE = r"(?:pubmed\.ncbi\.nlm\.nih\.gov|ncbi\.nlm\.nih\.gov(?:/m)?/pubmed)/(?P<id>\d+)"

ROUTES = (Route("pubmed", API, _ARTICLE, _read),)
