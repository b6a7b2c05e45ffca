"""From finished races to one ranking, and a search reply inside its budget."""

from collections.abc import Sequence

from odysseus_web_mcp.actors.system import System, missing_setting
from odysseus_web_mcp.messages.failures import Code, Failure
from odysseus_web_mcp.messages.limits import DEFAULT_REPLY_BYTES
from odysseus_web_mcp.messages.search import Answer, Hit, Outcome
from odysseus_web_mcp.providers.registry import PROVIDERS
from odysseus_web_mcp.ranking.fusion import fuse
from odysseus_web_mcp.text.clipping import abridge, clip
from odysseus_web_mcp.text.urls import host_of
from odysseus_web_mcp.tools.replies import Reply, compact, error_fields, size_of
from odysseus_web_mcp.tools.search.race import Race, suits
from odysseus_web_mcp.tools.search.race_state import DOMAINS

_ANSWERED = (Outcome.OK, Outcome.EMPTY, Outcome.IRRELEVANT)
_SNIPPET_CHARS = 300
_LINE_TITLE_CHARS = 50
_BYTES_PER_EXTRA_SOURCE = 600
# `exit_code`, `evidence_id` and `cache`, or the store's warning in the id's place.
_LATE_FIELDS_BYTES = 300


def winning_answers(races: Sequence[Race]) -> list[tuple[str, Answer]]:
    """Unrelated results count only when no query has anything better."""
    for outcome in (Outcome.OK, Outcome.IRRELEVANT, Outcome.EMPTY):
        answers = [entry for race in races for entry in race.with_outcome(outcome)]
        if answers:
            return answers
    return []


def is_whole(races: Sequence[Race]) -> bool:
    """Whether the answers may be cached."""
    is_complete = all(race.with_outcome(Outcome.OK) and not race.cut_short for race in races)
    return is_complete and all(PROVIDERS[name].cacheable for name, _ in winning_answers(races))


def is_conclusive(races: Sequence[Race]) -> bool:
    """Whether these answers should replace an expired one from the cache."""
    return any(race.with_outcome(Outcome.OK) or race.found_there_is_nothing for race in races)


def ranking(races: Sequence[Race]) -> Reply:
    answers = winning_answers(races)
    fused = fuse([answer.hits for _, answer in answers])[: races[0].query.count]
    reply = {
        "status": "ok" if fused else "empty",
        **_queries(races),
        "provider_attempts": attempts(races),
        "warnings": _warnings(races, answers, {hit.provider for hit, _ in fused}),
        "sources": [_source(hit, score) for hit, score in fused],
    }
    return compact(reply)


def _source(hit: Hit, score: float) -> Reply:
    page = {"title": hit.title, "url": hit.url, "snippet": abridge(hit.snippet, _SNIPPET_CHARS)}
    rank = {"provider": hit.provider, "relevance_score": round(score, 2)}
    return compact({**page, **rank, "published": hit.published})


def attempts(races: Sequence[Race]) -> dict[str, Outcome]:
    """With several queries, each provider's best outcome."""
    best: dict[str, Outcome] = {}
    for name, answer in (entry for race in races for entry in race.answers.items()):
        best[name] = min(best.get(name, answer.outcome), answer.outcome, key=list(Outcome).index)
    return best


def search_failure(error: Exception) -> Reply:
    return compact({"exit_code": 1, "status": "error"} | error_fields(error) | {"sources": []})


def providers_failed(system: System, races: Sequence[Race]) -> Reply:
    answers = {name: answer for race in races for name, answer in race.answers.items()}
    suited = (config for config in system.settings.providers if suits(config.name, races[0].query))
    needed = {config.name: missing_setting(config) for config in suited}
    lacking = {name: setting for name, setting in needed.items() if setting}
    causes = [f"{name}: {a.outcome} ({clip(a.detail, 160)})" for name, a in answers.items()]
    if causes:
        message = f"No provider answered. {'; '.join(causes)}. Try again later"
    else:
        message = "No provider in WEB_MCP_SEARCH_PROVIDER_CHAIN can take this search. Add one"
    message += f", or have the user set {' or '.join(lacking.values())}." if lacking else "."
    code = Code.INTERNAL if any(race.found_bug for race in races) else Code.PROVIDERS_FAILED
    known = dict.fromkeys(lacking, Outcome.SKIPPED) | attempts(races)
    reply = search_failure(Failure(code, message)) | _queries(races) | {"provider_attempts": known}
    return compact(reply)


def fit(reply: Reply, count: int) -> Reply:
    extra_bytes = _BYTES_PER_EXTRA_SOURCE * max(0, count - 8)
    return fit_bytes(reply, DEFAULT_REPLY_BYTES + extra_bytes - _LATE_FIELDS_BYTES)


def fit_bytes(reply: Reply, limit: int) -> Reply:
    """Adds the plain-text view. Snippets give way first, then titles, then the last sources."""
    sources = reply["sources"]
    for longest in (None, 600, 450, 300, 220, 160, 100):
        if longest:
            sources = [_clipped(source, longest) for source in sources]
        fitted = _with_sources(reply, sources)
        if size_of(fitted) <= limit:
            return fitted
    warning = "Some sources were left out, to keep the reply small."
    others = [clip(text, 200) for text in reply.get("warnings", [])[:5] if text != warning]
    reply = reply | {"warnings": [*others, warning]}
    if "queries" in reply:
        reply["queries"] = [clip(text, 400) for text in reply["queries"]]
    while sources and size_of(_with_sources(reply, sources)) > limit:
        # One huge URL should not push out several ordinary sources.
        longest_url = max(sources, key=lambda source: len(source["url"]))
        dropped = longest_url if len(longest_url["url"]) > 1000 else sources[-1]
        sources = [source for source in sources if source is not dropped]
    return _with_sources(reply, sources)


def _with_sources(reply: Reply, sources: list[Reply]) -> Reply:
    lines = [
        f"{number}. {abridge(source['title'], _LINE_TITLE_CHARS)} ({host_of(source['url'])})"
        for number, source in enumerate(sources, 1)
    ]
    return compact(reply | {"sources": sources, "text": "\n".join(lines)})


def _clipped(source: Reply, longest: int) -> Reply:
    snippet, title = clip(source.get("snippet", ""), longest), clip(source["title"], longest)
    return compact(source | {"snippet": snippet, "title": title})


def _queries(races: Sequence[Race]) -> Reply:
    texts = [race.query.text for race in races]
    return {"query": texts[0], "queries": texts if len(texts) > 1 else None}


def _warnings(
    races: Sequence[Race], answers: Sequence[tuple[str, Answer]], ranked: set[str]
) -> list[str]:
    # A vertical is applied once one of its own sources is in the ranking.
    applied = {"vertical" for name in ranked if PROVIDERS[name].specialty}
    warnings = []
    for name, answer in answers:
        unapplied = [argument for argument in answer.unapplied if argument not in applied]
        if answer.hits and unapplied:
            warnings.append(f"{name} could not apply {' or '.join(unapplied)}.")
    best = answers[0][1].outcome
    if best is Outcome.IRRELEVANT:
        warnings.append("These results seem unrelated to the query. Try other words.")
    if best is Outcome.EMPTY:
        outside = [name for name, answer in answers if DOMAINS in answer.unapplied]
        if outside:
            warnings.append(
                f"{', '.join(dict.fromkeys(outside))} found only pages outside {DOMAINS}."
            )
        failed = [f"{n} ({o})" for n, o in attempts(races).items() if o not in _ANSWERED]
        if failed:
            warnings.append(f"There may be results: {', '.join(failed)} gave no answer.")
    for race in races:
        for name, answer in race.answers.items():
            if answer.unsourced:
                warnings.append(f'{name} gave an answer with no source: "{answer.unsourced}"')
        if not any(answer.outcome in _ANSWERED for answer in race.answers.values()):
            warnings.append(f'No provider answered "{abridge(race.query.text, 60)}".')
        elif best is Outcome.OK and not race.with_outcome(Outcome.OK):
            warnings.append(f'Nothing relevant for "{abridge(race.query.text, 60)}".')
    return list(dict.fromkeys(warnings))
