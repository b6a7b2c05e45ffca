"""The arguments that each tool takes, as JSON Schema. Every byte is sent to every model."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Any

from odysseus_web_mcp.messages.excerpts import View
from odysseus_web_mcp.messages.requests import RenderMode
from odysseus_web_mcp.messages.search import Freshness, Vertical


class Mode(StrEnum):
    DISCOVERY = "discovery"
    GROUNDING = "grounding"


def _typed(kind: str, description: str) -> dict[str, Any]:
    return {"type": kind, "description": description}


def _choice(values: Iterable[StrEnum], description: str = "") -> dict[str, Any]:
    choice = {"type": "string", "enum": [value.value for value in values]}
    return choice | ({"description": description} if description else {})


def _strings(description: str) -> dict[str, Any]:
    return _typed("array", description) | {"items": {"type": "string"}}


SEARCH_PARAMETERS: dict[str, Any] = {
    "queries": _strings("1 to 3 queries, run together and merged into one ranking"),
    "mode": _choice(Mode, "grounding also reads the top 3 pages and adds best passages"),
    "vertical": _choice(Vertical),
    "freshness": _choice(Freshness, "Only results this recent"),
    "count": _typed("integer", "Sources, 1 to 20 (default 8)"),
    "include_domains": _strings("Only these domains, or paths such as github.com/python"),
    "exclude_domains": _strings("Never these domains"),
    "language": _typed("string", "BCP 47 tag, such as ja or pt-BR"),
}

FETCH_PARAMETERS: dict[str, Any] = {
    "url": _typed(
        "string",
        "A #fragment gives that section; #L10-L20 those lines; #/a/0 that JSON value; "
        "#path an archive's file",
    ),
    "urls": _strings("1 to 8 URLs, read side by side"),
    "focus": _typed(
        "string", "Your question, plus words likely to be in the answer, in the page's language"
    ),
    "find": _typed(
        "string",
        "A phrase, matched inside words too: counts it, shows each in context with its #place",
    ),
    "sql": _typed(
        "string",
        "One SQLite SELECT over the document's tables t1, t2… (view=outline lists their columns)",
    ),
    "since": _typed(
        "string",
        "An earlier evidence_id, of this url or another: gives only what differs. Works with find",
    ),
    "cursor": _typed("string", "A reply's next_cursor"),
    "evidence_id": _typed("string", "Reads the stored copy behind an earlier reply"),
    "view": _choice(
        View,
        "main (default); full: all visible text; linked: main with inline links; "
        "skim: each heading and its opening, to summarise; "
        "site: this site's best pages for focus; "
        "outline: headings, keys, tables; links: ranked by focus; raw: source; image: a PDF page",
    ),
    "pages": _typed("string", "PDF pages, such as 3 or 2,7-9"),
    "render": _choice(RenderMode, "Run JavaScript; auto (default) does so if needed"),
    "max_chars": _typed("integer", "200 to 80000 (default: an 8 KB reply)"),
    "fresh": _typed("boolean", "Skip the cache"),
}
