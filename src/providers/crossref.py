"""Crossref's index of works that have a DOI."""

import re
from urllib.parse import quote

from odysseus_web_mcp.messages.search import Answer, Hit, ProviderReply, ProviderRequest, Vertical
from odysseus_web_mcp.providers import arxiv_query
from odysseus_web_mcp.providers.common import answers, query_text, requests
from odysseus_web_mcp.providers.common.dates import oldest_fresh
from odysseus_web_mcp.providers.common.text import without_markup
from odysseus_web_mcp.providers.spec import Call, Pace, Provider
from odysseus_web_mcp.text.characters import one_line
from odysseus_web_mcp.text.tolerant import Json

_ABSTRACT_HEADING = re.compile(r"(?i)<jats:title>\s*(?:abstract|summary)\s*</jats:title>")
_NOT_PAPERS = ("component", "peer-review", "grant", "journal", "journal-issue", "journal-volume")


def build(call: Call) -> ProviderRequest:
    query = call.query
    since = query.freshness and oldest_fresh(query.freshness, call.now)
    fields = {
        "query": query_text.without_operators(arxiv_query.FIELD.sub(r"\1\3", query.text)),
        "rows": query.count + 3,  # some will be figures or reviews
        "select": "DOI,URL,type,title,abstract,author,container-title,published",
        "filter": since and f"from-pub-date:{since:%Y-%m-%d}",
        "mailto": call.config.contact,
    }
    url = requests.endpoint(call, "https://api.crossref.org", "/works")
    lost = requests.unapplied(query, Vertical.ACADEMIC, language=False)
    return requests.get(url, fields, requests.api_headers(call), lost)


def parse(call: Call, reply: ProviderReply) -> Answer:
    data = Json.parse(reply.body)
    if reply.status == 400:
        return answers.refused_query(data["message"][0]["message"].string)
    if reply.status != 200:
        return answers.failed(reply)
    works = data["message"].list_at("items")
    return answers.found_on_one_site(call, [_hit(work) for work in works if _is_paper(work)])


def _is_paper(work: Json) -> bool:
    untitled = work["DOI"].string and not work["title"]
    return not untitled and work["type"].string not in _NOT_PAPERS


def _hit(work: Json) -> Hit:
    doi = one_line(work["DOI"].string)
    url = f"https://doi.org/{quote(doi, safe='/():;')}" if doi else work["URL"].string
    abstract = _ABSTRACT_HEADING.sub("", work["abstract"].string)
    parts = work["published"]["date-parts"][0]
    published = "-".join(f"{part.number:02}" for part in parts if part.number)
    title = without_markup(work["title"][0].string)
    return Hit(title, url, without_markup(abstract or _citation(work)), published=published)


def _citation(work: Json) -> str:
    """Many publishers deposit no abstract."""
    names = (work["author"][place]["family"].string for place in range(3))
    authors = ", ".join(filter(None, names)) + (" et al" if work["author"][3] else "")
    return ". ".join(filter(None, (authors, work["container-title"][0].string)))


PROVIDER = Provider(
    build=build,
    parse=parse,
    pace=Pace(1.0, 1, in_flight=1),
    pace_with_contact=Pace(0.35, 1, in_flight=3),
    contact_must_be_email=True,
    specialty=Vertical.ACADEMIC,
    usual_s=3.0,
)
