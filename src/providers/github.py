"""GitHub's repository search. Its code search needs a token."""

import re
from dataclasses import replace

from odysseus_web_mcp.messages.search import Answer, Hit, ProviderReply, ProviderRequest, Vertical
from odysseus_web_mcp.providers.common import answers, query_text, requests
from odysseus_web_mcp.providers.common.dates import oldest_fresh
from odysseus_web_mcp.providers.spec import Call, Pace, Provider
from odysseus_web_mcp.text.characters import one_line
from odysseus_web_mcp.text.clipping import cut
from odysseus_web_mcp.text.tolerant import Json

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
    data = Json.parse(reply.body)
    said, wait_s = data["message"].string, _wait_s(reply, call.now)
    names_a_wait = "retry-after" in reply.headers or wait_s is not None
    is_spent = reply.headers.get("x-ratelimit-remaining") == "0" or "rate limit" in said.lower()
    if reply.status == 429 or (reply.status == 403 and (names_a_wait or is_spent)):
        return answers.rate_limited(wait_s=wait_s if names_a_wait else 60.0)
    if reply.status == 422:
        return answers.refused_query(data["errors"][0]["message"].string or said)
    if reply.status != 200:
        return answers.failed(reply, said)
    hits = [_hit(repository) for repository in data.list_at("items")]
    if not hits and data["incomplete_results"]:
        return answers.query_failed("its search ran out of time", wait_s)
    return replace(answers.found_on_one_site(call, hits), wait_s=wait_s)


def _wait_s(reply: ProviderReply, now: float) -> float | None:
    reset = reply.headers.get("x-ratelimit-reset", "")
    if reply.headers.get("x-ratelimit-remaining") != "0" or not re.fullmatch(r"\d{1,12}", reset):
        return None
    return max(0.0, int(reset) - now)


def _hit(repository: Json) -> Hit:
    stars = repository["stargazers_count"].number
    pushed = repository["pushed_at"].string[:10]  # no date of publication, but worth knowing
    facts = (
        repository["description"].string,
        repository["language"].string,
        "" if stars is None else f"{stars} stars",
        pushed and f"last push {pushed}",
    )
    title, url = repository["full_name"].string, repository["html_url"].string
    return Hit(title, url, " · ".join(filter(None, facts)))


PROVIDER = Provider(build=build, parse=parse, pace=Pace(6.0, 10), specialty=Vertical.CODE)
