"""Checks the arguments of `web_fetch`."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

from odysseus_web_mcp.messages.excerpts import Reading, View
from odysseus_web_mcp.messages.limits import MAX_SQL_CHARS
from odysseus_web_mcp.messages.requests import RenderMode
from odysseus_web_mcp.tools.arguments import MAX_PHRASE_CHARS, Arguments, invalid
from odysseus_web_mcp.tools.fetch.cursors import decode_cursor, parse_evidence_id
from odysseus_web_mcp.tools.fetch.pdf.page_ranges import parse_ranges, spell_ranges
from odysseus_web_mcp.tools.parameters import FETCH_PARAMETERS

MAX_URLS = 8
MIN_CHARS, MAX_CHARS = 200, 80_000
# A comma alone may be part of a URL, and so may a space that no new URL follows.
# A URL that ends a Markdown link's text is no new one.
_BETWEEN_URLS = re.compile(r"(?i)[,;]?\s{1,20}(?=[`*<]{0,3}https?://(?![^\s\]]*\]\())")
_FENCE = re.compile(r"\A```\w{0,20}\r?\n|\r?\n```\s{0,20}\Z")
_MAX_START = 10**11
_ALIASES = {
    "prompt": "focus",
    "question": "focus",
    "query": "focus",
    "max_length": "max_chars",
    "start_index": "start_index",
}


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
    start_index: int = 0


def parse_fetch(raw: Mapping[str, object]) -> FetchCall:
    arguments = Arguments(raw, FETCH_PARAMETERS, _ALIASES)
    url, urls = _urls(arguments, "url"), _urls(arguments, "urls")
    if len(url) > 1:
        raise invalid(f"`url` takes one URL, not {len(url)}. Give several in `urls`.")
    evidence_id = arguments.text("evidence_id")
    reading = Reading(
        view=arguments.choice("view", View) or View.MAIN,
        pages=spell_ranges(parse_ranges(",".join(arguments.texts("pages")))),
        focus=arguments.text("focus", MAX_PHRASE_CHARS),
        find=arguments.text("find", MAX_PHRASE_CHARS),
        since=parse_evidence_id(arguments.text("since")),
        sql=arguments.text("sql", MAX_SQL_CHARS),
    )
    warnings = arguments.warnings
    if reading.sql and not arguments.given("cursor"):
        reading, unused = _only_sql(reading)
        warnings += unused
    if reading.view is View.SITE and not arguments.given("cursor"):
        _check_site(reading)
    start = arguments.integer("start_index", "a whole number from 0 up", 0, _MAX_START) or 0
    if start and (reading.is_search or arguments.given("cursor")):
        warnings += ("`start_index` was not used: `focus`, `find` and `cursor` choose the text.",)
        start = 0
    reading = replace(reading, resume=str(start or ""))
    cursor = arguments.text("cursor")
    if cursor:
        asked = reading
        evidence_id, reading = decode_cursor(cursor)
        warnings += _ignored_beside_cursor(asked, reading)
    elif sum(map(bool, (url, urls, evidence_id))) != 1:
        raise invalid("Give exactly one of `url`, `urls`, `cursor` and `evidence_id`.")
    elif evidence_id:
        evidence_id = parse_evidence_id(evidence_id)
    if reading.since and len(urls) > 1 and not cursor:
        raise invalid("`since` compares one page. Give it with `url`, not with `urls`.")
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
        fresh=arguments.boolean("fresh") or bool(reading.since),
        warnings=warnings,
        start_index=start,
    )


def _urls(arguments: Arguments, name: str) -> list[str]:
    texts = (_FENCE.sub("", text) for text in arguments.texts(name))
    return [url for text in texts for url in _BETWEEN_URLS.split(text) if url]


def _check_site(reading: Reading) -> None:
    if not reading.focus:
        raise invalid('View "site" needs a `focus`: say what the page should be about.')
    if reading.find or reading.since or reading.pages:
        raise invalid('View "site" takes `focus` alone, without `find`, `since` or `pages`.')


def _only_sql(reading: Reading) -> tuple[Reading, tuple[str, ...]]:
    """A query's result is the whole text, so nothing else can choose one."""
    if reading.since:
        raise invalid("Give `sql` or `since`, not both. To compare, run the query on each copy.")
    is_given = {
        "focus": reading.focus,
        "find": reading.find,
        "view": reading.view not in (View.MAIN, View.FULL),
    }
    unused = tuple(f"`{name}` was not used: `sql` wins." for name in is_given if is_given[name])
    return replace(reading, focus="", find="", view=View.MAIN), unused


def _ignored_beside_cursor(asked: Reading, cursor: Reading) -> tuple[str, ...]:
    """A warning, so that a new `find` beside an old cursor does not seem to have run."""
    is_new = {
        "find": asked.find not in ("", cursor.find),
        "focus": asked.focus not in ("", cursor.focus, cursor.links_by),
        "view": asked.view not in (View.MAIN, cursor.view),
        "pages": asked.pages not in ("", cursor.pages),
        "sql": asked.sql not in ("", cursor.sql),
        "since": asked.since not in ("", cursor.since),
    }
    names = " and ".join(f"`{name}`" for name, differs in is_new.items() if differs)
    way_out = "To start anew, give `evidence_id` in place of `cursor`."
    return (f"The cursor went on as it began, not with {names}. {way_out}",) if names else ()
