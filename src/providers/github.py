"""GitHub's repository search. Its code search needs a token."""

import re
from dataclasses import replace
from typing import Any

from odysseus_web_mcp.messages.search import Answer, Hit, ProviderReply, ProviderRequest, Vertical
from odysseus_web_mcp.providers.common import answers, query_text, requests
from odysseus_web_mcp.providers.common.bodies import json_of, list_at, string_at, value_at
from odysseus_web_mcp.providers.common.dates import oldest_fresh
from odysseus_web_mcp.providers.spec import Call, Pace, Provider
from odysseus_web_mcp.text.characters import one_line
from odysseus_web_mcp.text.clipping import cut

NAME = "github"
_QUALIFIER = re.compile(
    r"(?i)(?<!\S)-?(?:in|repo|user|org|size|followers|forks?|stars|created|pushed|language|topics?"
    r"|license|is|mirror|template|archived|has|good-first-issues|help-wanted-issues)"
    r':(?:"[^"]*"|[^\s"])+'
)


def build(call: Call) -> ProviderRequest:
    query = call.query
    text = query_text.without_operators(_QUALIFIER.sub(" ", query.text))
    terms = [cut(" ".join(query_text.keywords(text)), 256)]
    terms += _QUALIFIER.findall(one_line(query.text))
    has_own_period = any(term.lower().startswith("pushed:") for term in terms[1:])
    if query.freshness and not has_own_period:
        terms.append(f"pushed:>={oldest_fresh(query.freshness, call.now):%Y-%m-%d}")
    fields = {"q": " ".join(terms).strip(), "per_page": query.count}
    url = requests.endpoint(call, "https://api.github.com", "/search/repositories")
    headers = requests.api_headers(call, "application/vnd.github+json")
    lost = requests.unapplied(query, Vertical.CODE, language=False, freshness=not has_own_period)
    return requests.get(url, fields, headers, lost)


def parse(call: Call, reply: ProviderReply) -> Answer:
    data = json_of(reply.body)
    said, wait_s = string_at(data, "message"), _wait_s(reply, call.now)
    names_a_wait = "retry-after" in reply.headers or wait_s is not None
    is_spent = reply.headers.get("x-ratelimit-remaining") == "0" or "rate limit" in said.lower()
    if reply.status == 429 or (reply.status == 403 and (names_a_wait or is_spent)):
        return answers.rate_limited(wait_s=wait_s if names_a_wait else 60.0)
    if reply.status == 422:
        return answers.refused_query(string_at(data, "errors", 0, "message") or said)
    if reply.status != 200:
        return answers.failed(reply, said)
    hits = [_hit(repository) for repository in list_at(data, "items")]
    if not hits and data.get("incomplete_results"):
        return answers.query_failed("its search ran out of time", wait_s)
    return replace(answers.found_on_one_site(call, hits), wait_s=wait_s)


def _wait_s(reply: ProviderReply, now: float) -> float | None:
    reset = reply.headers.get("x-ratelimit-reset", "")
    if reply.headers.get("x-ratelimit-remaining") != "0" or not re.fullmatch(r"\d{1,12}", reset):
        return None
    return max(0.0, int(reset) - now)


def _hit(repository: Any) -> Hit:
    stars = value_at(repository, "stargazers_count")
    pushed = string_at(repository, "pushed_at")[:10]  # no date of publication, but worth knowing
    facts = (
        string_at(repository, "description"),
        string_at(repository, "language"),
        f"{stars} stars" if isinstance(stars, int) else "",
        pushed and f"last push {pushed}",
    )
    title, url = string_at(repository, "full_name"), string_at(repository, "html_url")
    return Hit(title, url, " · ".join(filter(None, facts)), NAME)


PROVIDER = Provider(
    name=NAME, build=build, parse=parse, pace=Pace(6.0, 10), specialty=Vertical.CODE
)
