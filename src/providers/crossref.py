"""Crossref's index of works that have a DOI."""

import re
from typing import Any
from urllib.parse import quote

from odysseus_web_mcp.messages.search import Answer, Hit, ProviderReply, ProviderRequest, Vertical
from odysseus_web_mcp.providers import arxiv_query
from odysseus_web_mcp.providers.common import answers, query_text, requests
from odysseus_web_mcp.providers.common.bodies import json_of, list_at, string_at, value_at
from odysseus_web_mcp.providers.common.dates import oldest_fresh
from odysseus_web_mcp.providers.common.text import without_markup
from odysseus_web_mcp.providers.spec import Call, Pace, Provider
from odysseus_web_mcp.text.characters import one_line

NAME = "crossref"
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
    data = json_of(reply.body)
    if reply.status == 400:
        return answers.refused_query(string_at(data, "message", 0, "message"))
    if reply.status != 200:
        return answers.failed(reply)
    works = list_at(data, "message", "items")
    return answers.found_on_one_site(call, [_hit(work) for work in works if _is_paper(work)])


def _is_paper(work: Any) -> bool:
    untitled = string_at(work, "DOI") and not value_at(work, "title")
    return not untitled and string_at(work, "type") not in _NOT_PAPERS


def _hit(work: Any) -> Hit:
    doi = one_line(string_at(work, "DOI"))
    url = f"https://doi.org/{quote(doi, safe='/():;')}" if doi else string_at(work, "URL")
    abstract = _ABSTRACT_HEADING.sub("", string_at(work, "abstract"))
    parts = value_at(work, "published", "date-parts", 0) or []
    published = "-".join(f"{part:02}" for part in parts if isinstance(part, int))
    title = without_markup(string_at(work, "title", 0))
    return Hit(title, url, without_markup(abstract or _citation(work)), NAME, published)


def _citation(work: Any) -> str:
    """Many publishers deposit no abstract."""
    names = (string_at(work, "author", place, "family") for place in range(3))
    authors = ", ".join(filter(None, names)) + (" et al" if value_at(work, "author", 3) else "")
    return ". ".join(filter(None, (authors, string_at(work, "container-title", 0))))


PROVIDER = Provider(
    name=NAME,
    build=build,
    parse=parse,
    pace=Pace(1.0, 1, in_flight=1),
    pace_with_contact=Pace(0.35, 1, in_flight=3),
    contact_must_be_email=True,
    specialty=Vertical.ACADEMIC,
    usual_s=3.0,
)
