"""arXiv's Atom API.

406 and 503 are its rate limit. Its terms allow one request in 3 s, and one at a time.
"""

import re

from odysseus_web_mcp.messages.search import Answer, Hit, ProviderReply, ProviderRequest, Vertical
from odysseus_web_mcp.providers import arxiv_query
from odysseus_web_mcp.providers.common import answers, requests
from odysseus_web_mcp.providers.common.dates import oldest_fresh
from odysseus_web_mcp.providers.common.languages import locale_of
from odysseus_web_mcp.providers.spec import Call, Pace, Provider
from odysseus_web_mcp.text.dates import iso_moment
from odysseus_web_mcp.text.tolerant import xml_of


def build(call: Call) -> ProviderRequest:
    query = call.query
    ids = arxiv_query.paper_ids(query.text)  # other words would only rule the paper out
    clauses = [] if ids else [arxiv_query.search_query(query.text) or 'all:""']
    if query.freshness:
        clauses = [f"({clause})" if " OR " in clause else clause for clause in clauses]
        since = oldest_fresh(query.freshness, call.now)
        until = re.sub(r"\D", "", iso_moment(call.now))[:12]
        clauses.append(f"submittedDate:[{since:%Y%m%d%H%M} TO {until}]")
    fields = {
        "search_query": " AND ".join(clauses),
        "id_list": ",".join(ids),
        "max_results": query.count,
        "sortBy": "relevance",
    }
    url = requests.endpoint(call, "https://export.arxiv.org", "/api/query")
    lost = requests.unapplied(
        query, Vertical.ACADEMIC, language=locale_of(query.language).language == "en"
    )
    return requests.get(url, fields, requests.api_headers(call, "application/atom+xml"), lost)


def parse(call: Call, reply: ProviderReply) -> Answer:
    if reply.status in (406, 503) or reply.body.lstrip().startswith(b"Rate exceeded"):
        return answers.rate_limited()
    if reply.status == 400:
        return answers.refused_query("HTTP 400")
    if reply.status != 200:
        return answers.failed(reply)
    hits = []
    for entry in xml_of(reply.body, "feed").iter("entry"):
        link, title, summary, published = (
            entry.findtext(name, "").strip() for name in ("id", "title", "summary", "published")
        )
        if "/api/errors" in link:  # an error comes as the feed's only entry
            return answers.refused_query(summary)
        # Without its version, the URL is the one that web engines list.
        url = re.sub(r"v\d+$", "", link).replace("http://", "https://", 1)
        hits.append(Hit(title, url, summary, published=published))
    return answers.found_on_one_site(call, hits)


PROVIDER = Provider(
    build=build,
    parse=parse,
    pace=Pace(3.0, 1, in_flight=1),
    specialty=Vertical.ACADEMIC,
    usual_s=3.0,
)
