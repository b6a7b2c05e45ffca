"""What each tool was asked."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from odysseus_web_mcp.mcp_edge.cursors import Reading, decode_cursor, parse_evidence_id
from odysseus_web_mcp.mcp_edge.loose import Arguments, invalid
from odysseus_web_mcp.mcp_edge.page_ranges import parse_ranges, spell_ranges
from odysseus_web_mcp.mcp_edge.schemas import FETCH, SEARCH, Mode, View
from odysseus_web_mcp.messages.limits import MAX_QUERY_CHARS
from odysseus_web_mcp.messages.requests import RenderMode
from odysseus_web_mcp.messages.search import Freshness, Query, Vertical
from odysseus_web_mcp.net.urls import parse_domain

MAX_QUERIES = 3
MAX_COUNT = 20
MAX_URLS = 8
MIN_CHARS, MAX_CHARS = 200, 80_000
_MAX_PHRASE_CHARS = 1000
_MAX_DOMAINS = 100
# A comma alone may be part of a URL, and so may a space that no new URL follows.
_BETWEEN_URLS = re.compile(r"[,;]?\s{1,20}(?=https?://)", re.IGNORECASE)
_LANGUAGE = re.compile(r"[a-z]{2,3}(-[a-z0-9]{1,8}){0,4}")


@dataclass(frozen=True, slots=True)
class SearchCall:
    queries: tuple[Query, ...]  # alike but for their text
    mode: Mode


@dataclass(frozen=True, slots=True)
class FetchCall:
    urls: tuple[str, ...]  # as typed, so that a bad one in a batch fails alone
    is_batch: bool
    evidence_id: str
    reading: Reading
    render: RenderMode
    max_chars: int | None
    fresh: bool
    warnings: tuple[str, ...] = ()


def parse_search(raw: Mapping[str, object]) -> SearchCall:
    arguments = Arguments(raw, [*SEARCH["inputSchema"]["properties"], "query"])
    typed = arguments.texts("queries", MAX_QUERY_CHARS) + arguments.texts("query", MAX_QUERY_CHARS)
    texts = list(dict.fromkeys(" ".join(text.split()) for text in typed))
    if not 1 <= len(texts) <= MAX_QUERIES:
        raise invalid(f"`queries` takes 1 to {MAX_QUERIES} search queries, not {len(texts)}.")
    takes = f"a whole number from 1 to {MAX_COUNT}"
    count = arguments.integer("count", takes)
    if count is not None and not 1 <= count <= MAX_COUNT:
        raise invalid(f"`count` takes {takes}, not {count}.")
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
    return SearchCall(queries, arguments.choice("mode", Mode) or Mode.DISCOVERY)


def parse_fetch(raw: Mapping[str, object]) -> FetchCall:
    arguments = Arguments(raw, FETCH["inputSchema"]["properties"])
    url, urls = _urls(arguments, "url"), _urls(arguments, "urls")
    if len(url) > 1:
        raise invalid(f"`url` takes one URL, not {len(url)}. Give several in `urls`.")
    evidence_id = arguments.text("evidence_id")
    reading = Reading(
        view=arguments.choice("view", View) or View.MAIN,
        pages=spell_ranges(parse_ranges(",".join(arguments.texts("pages")))),
        focus=arguments.text("focus", _MAX_PHRASE_CHARS),
        find=arguments.text("find", _MAX_PHRASE_CHARS),
    )
    warnings: tuple[str, ...] = ()
    if cursor := arguments.text("cursor"):
        asked = reading
        evidence_id, reading = decode_cursor(cursor)
        warnings = _overruled(asked, reading)
    elif sum(map(bool, (url, urls, evidence_id))) != 1:
        raise invalid("Give exactly one of `url`, `urls`, `cursor` and `evidence_id`.")
    elif evidence_id:
        evidence_id = parse_evidence_id(evidence_id)
    if len(urls) > MAX_URLS:
        raise invalid(f"`urls` takes 1 to {MAX_URLS} URLs, not {len(urls)}. Split the list.")
    max_chars = arguments.integer("max_chars", f"a whole number from {MIN_CHARS} to {MAX_CHARS}")
    return FetchCall(
        urls=tuple(urls or url),
        is_batch=bool(urls) and not cursor,
        evidence_id=evidence_id,
        reading=reading,
        render=arguments.choice("render", RenderMode) or RenderMode.AUTO,
        max_chars=None if max_chars is None else max(MIN_CHARS, min(max_chars, MAX_CHARS)),
        fresh=arguments.boolean("fresh"),
        warnings=warnings,
    )


def _urls(arguments: Arguments, name: str) -> list[str]:
    return [url for text in arguments.texts(name) for url in _BETWEEN_URLS.split(text) if url]


def _overruled(asked: Reading, cursor: Reading) -> tuple[str, ...]:
    """Else a new `find` beside an old cursor would seem to have been run."""
    is_new = {
        "find": asked.find not in ("", cursor.find),
        "focus": asked.focus not in ("", cursor.focus),
        "view": asked.view not in (View.MAIN, cursor.view),
        "pages": asked.pages not in ("", cursor.pages),
    }
    names = " and ".join(f"`{name}`" for name, differs in is_new.items() if differs)
    way_out = "To start anew, give `evidence_id` in place of `cursor`."
    return (f"The cursor went on as it began, not with {names}. {way_out}",) if names else ()


def _domains(arguments: Arguments, name: str) -> tuple[str, ...]:
    items = [item for text in arguments.texts(name) for item in re.split(r"[\s,]+", text) if item]
    if len(items) > _MAX_DOMAINS:
        raise invalid(f"`{name}` takes at most {_MAX_DOMAINS} domains.")
    try:
        return tuple(sorted({parse_domain(item) for item in items}))
    except ValueError as error:
        raise invalid(f"`{name}` takes domains: {error}.") from None


def _language(text: str) -> str:
    tag = text.lower().replace("_", "-")
    if tag and not _LANGUAGE.fullmatch(tag):
        raise invalid(f"`language` takes a BCP 47 tag such as ja or pt-BR, not {text[:40]!r}.")
    language, *rest = tag.split("-")
    cased = [{2: part.upper(), 4: part.title()}.get(len(part), part) for part in rest]
    return "-".join([language, *cased])
