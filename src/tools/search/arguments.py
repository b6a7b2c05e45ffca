"""Checks the arguments of `web_search`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from odysseus_web_mcp.messages.limits import MAX_QUERY_CHARS
from odysseus_web_mcp.messages.search import Freshness, Query, Vertical
from odysseus_web_mcp.net.urls import parse_domain, parse_url
from odysseus_web_mcp.tools.arguments import Arguments, invalid
from odysseus_web_mcp.tools.parameters import SEARCH_PARAMETERS, Mode

MAX_QUERIES = 3
MAX_COUNT = 20
_MAX_DOMAINS = 100
_LANGUAGE = re.compile(r"[a-z]{2,3}(-[a-z0-9]{1,8}){0,4}")
_ALIASES = {
    **dict.fromkeys(("max_results", "num_results", "numResults", "limit"), "count"),
    "allowed_domains": "include_domains",
    "blocked_domains": "exclude_domains",
}


@dataclass(frozen=True, slots=True)
class SearchCall:
    queries: tuple[Query, ...]  # they differ only in their text
    mode: Mode
    warnings: tuple[str, ...] = ()


def parse_search(raw: Mapping[str, object]) -> SearchCall:
    arguments = Arguments(raw, [*SEARCH_PARAMETERS, "query"], _ALIASES)
    typed = arguments.texts("queries", MAX_QUERY_CHARS) + arguments.texts("query", MAX_QUERY_CHARS)
    texts = list(dict.fromkeys(" ".join(text.split()) for text in typed))
    if not 1 <= len(texts) <= MAX_QUERIES:
        raise invalid(f"`queries` takes 1 to {MAX_QUERIES} search queries, not {len(texts)}.")
    count = arguments.integer("count", f"a whole number from 1 to {MAX_COUNT}", 1, MAX_COUNT)
    shared = Query(
        text="",
        vertical=arguments.choice("vertical", Vertical) or Vertical.GENERAL,
        freshness=arguments.choice("freshness", Freshness),
        count=count or 8,
        include_domains=_domains(arguments, "include_domains"),
        exclude_domains=_domains(arguments, "exclude_domains"),
        language=_language(arguments.text("language")),
    )
    queries = tuple(replace(shared, text=text) for text in texts)
    mode = arguments.choice("mode", Mode) or Mode.DISCOVERY
    return SearchCall(queries, mode, arguments.warnings)


def _domains(arguments: Arguments, name: str) -> tuple[str, ...]:
    items = [item for text in arguments.texts(name) for item in re.split(r"[\s,]+", text) if item]
    if len(items) > _MAX_DOMAINS:
        raise invalid(f"{arguments.name(name)} takes at most {_MAX_DOMAINS} domains.")
    try:
        return tuple(sorted({_domain_and_path(item) for item in items}))
    except ValueError as error:
        raise invalid(f"{arguments.name(name)} takes domains: {error}.") from None


def _domain_and_path(text: str) -> str:
    """`host`, or `host/path` with no slash, wildcard or query at its end."""
    host = parse_domain(text)
    path = re.sub(r"^(?:site:)?(?:\w+://)?[^/?#]*", "", text)
    path = parse_url(f"https://host{path}").target.partition("?")[0]
    return host + path.rstrip("/*")


def _language(text: str) -> str:
    tag = text.lower().replace("_", "-")
    if tag and not _LANGUAGE.fullmatch(tag):
        raise invalid(f"`language` takes a BCP 47 tag such as ja or pt-BR, not {text[:40]!r}.")
    language, *rest = tag.split("-")
    cased = [{2: part.upper(), 4: part.title()}.get(len(part), part) for part in rest]
    return "-".join([language, *cased])
