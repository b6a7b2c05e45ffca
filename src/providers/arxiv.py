"""arXiv's Atom API."""

import re

from odysseus_web_mcp.messages.search import Answer, Hit, ProviderReply, ProviderRequest, Vertical
from odysseus_web_mcp.providers import answers, query_text, requests
from odysseus_web_mcp.providers.bodies import xml_of
from odysseus_web_mcp.providers.dates import oldest_fresh
from odysseus_web_mcp.providers.languages import locale_of
from odysseus_web_mcp.providers.spec import Call, Pace, Provider
from odysseus_web_mcp.text.dates import iso_moment

NAME = "arxiv"
_MAX_WORDS = 12
_PAPER_ID = re.compile(r"(?:arxiv:\s*)?(\d{4}\.\d{4,5}(?:v\d+)?)", re.IGNORECASE)


def build(call: Call) -> ProviderRequest:
    query = call.query
    text = query_text.without_operators(query.text)
    words = query_text.keywords(text)[:_MAX_WORDS]
    search = " AND ".join(f"all:{word}" if word.isalnum() else f'all:"{word}"' for word in words)
    paper = _PAPER_ID.fullmatch(text)
    clauses = [] if paper else [search or 'all:""']
    if query.freshness:
        since = oldest_fresh(query.freshness, call.now)
        until = re.sub(r"\D", "", iso_moment(call.now))[:12]
        clauses.append(f"submittedDate:[{since:%Y%m%d%H%M} TO {until}]")
    fields = {
        "search_query": " AND ".join(clauses),
        "id_list": paper and paper[1],
        "max_results": query.count,
        "sortBy": "relevance",
    }
    url = requests.endpoint(call, "https://export.arxiv.org", "/api/query")
    lost = requests.unapplied(
        query, Vertical.ACADEMIC, language=locale_of(query.language).language == "en"
    )
    return requests.get(url, fields, requests.api_headers(call, "application/atom+xml"), lost)


def parse(call: Call, reply: ProviderReply) -> Answer:
    if reply.body.lstrip().startswith(b"Rate exceeded"):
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
        hits.append(Hit(title, url, summary, NAME, published))
    return answers.found_on_one_site(call, hits)


PROVIDER = Provider(
    name=NAME, build=build, parse=parse, pace=Pace(3.0, 1), specialty=Vertical.ACADEMIC, usual_s=3.0
)
